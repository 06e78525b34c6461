"""Maps exceptions to HTTP statuses and JSON error bodies."""

import math

from aiohttp import hdrs, web
from aiohttp.typedefs import Handler

from common.errors import ConcurrencyLimitError, PermissionDeniedError, TransientError, UserError
from handlers.core.dispatch import format_error
from services.database.engine import translate_database_errors


class HttpError(UserError):
    """A `UserError` with an explicit HTTP status."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


@web.middleware
async def handle_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Convert an exception to a JSON response. Outside `/api/`, aiohttp's own errors pass through."""
    try:
        with translate_database_errors():
            return await handler(request)
    except web.HTTPClientError as error:
        if not request.path.startswith("/api/"):
            raise
        headers = {name: value for name, value in error.headers.items() if name == hdrs.ALLOW}
        return web.json_response({"error": f"{error.reason}."}, status=error.status, headers=headers)
    except web.HTTPException:
        raise
    except Exception as error:
        response = web.json_response({"error": format_error(error)}, status=get_status(error))
        if isinstance(error, TransientError):
            delay_seconds = error.retry_after if isinstance(error, ConcurrencyLimitError) else 1
            response.headers[hdrs.RETRY_AFTER] = str(max(1, math.ceil(delay_seconds)))
        return response


def get_status(error: Exception) -> int:
    """Return the HTTP status for `error`."""
    match error:
        case HttpError():
            return error.status
        case PermissionDeniedError():
            return 403
        case ConcurrencyLimitError():
            return 429
        case TransientError():
            return 503
        case UserError():
            return 400
        case _:
            return 500
