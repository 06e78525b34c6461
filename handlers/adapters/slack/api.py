"""Calls the Web API within its rate limits, and translates failures into `UserError`s."""

import json
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse
from yarl import URL

from common.errors import TransientError, UserError
from handlers.adapters.slack.settings import SlackSettings
from handlers.core.cards import File
from handlers.core.flow_control import RateLimiter, RateLimitError
from handlers.core.platform import MessageNotFoundError

type Payload = dict[str, Any]

REQUEST_TIMEOUT_SECONDS = 20
MAX_WAIT_SECONDS = 30.0  # for a rate-limit slot
MAX_ATTEMPTS = 3  # of a call that is answered with 429
_CALLS_PER_MINUTE = {  # any other method is in tier 3
    **dict.fromkeys(("pins.add", "reactions.remove", "users.list"), 20),
    **dict.fromkeys(("chat.postEphemeral", "conversations.members", "users.info"), 100),
    **dict.fromkeys(("files.completeUploadExternal", "files.getUploadURLExternal"), 100),
    **dict.fromkeys(("views.open", "views.update"), 100),
}
_TIER_3_CALLS_PER_MINUTE = 50
_TOKEN_ERRORS = frozenset(
    {
        "account_inactive",
        "invalid_auth",
        "not_allowed_token_type",
        "not_authed",
        "token_expired",
        "token_revoked",
    }
)
_TRANSIENT_ERRORS = frozenset({"fatal_error", "internal_error", "request_timeout", "service_unavailable"})
_NOT_A_MEMBER = "the bot is not in this conversation. Add it to a channel with /invite @pizzabot"
_REASONS = {"not_in_channel": _NOT_A_MEMBER, "channel_not_found": _NOT_A_MEMBER}
_TOKEN_ADVICE = {
    "SLACK_BOT_TOKEN": "Install the app, and copy the xoxb- token from its OAuth & Permissions page.",
    "SLACK_APP_TOKEN": "Generate an xapp- token with connections:write on the app's Basic Information page.",
}


class RejectedError(UserError):
    """Slack answered `method` with the error `code`."""

    def __init__(self, method: str, code: str) -> None:
        super().__init__(f"Slack rejected {method}: {_REASONS.get(code, code)}.")
        self.code = code


class UninstalledError(UserError):
    """The token was valid, but its app has been uninstalled."""


class SlackApi:
    """One app's HTTP session. Every method raises `UserError`, and `TransientError` for an outage."""

    def __init__(self, settings: SlackSettings) -> None:
        tokens = {"SLACK_BOT_TOKEN": settings.bot_token, "SLACK_APP_TOKEN": settings.app_token}
        if missing_name := next((name for name, token in tokens.items() if token is None), None):
            raise UserError(f"Slack also needs {missing_name}. {_TOKEN_ADVICE[missing_name]}")
        self._base_url, factor = URL(str(settings.slack_api_url)), settings.slack_rate_factor
        self.session = aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=REQUEST_TIMEOUT_SECONDS))
        self._clients = {
            name: AsyncWebClient(token.get_secret_value().strip(), str(self._base_url), session=self.session)
            for name, token in tokens.items()
            if token
        }
        counts = {_TIER_3_CALLS_PER_MINUTE, *_CALLS_PER_MINUTE.values()}
        self._tier_limiters = {count: RateLimiter(count * factor, 61) for count in counts}
        self._posting_limiter = RateLimiter(factor, 1.1)  # per channel

    async def call_method(self, method: str, **arguments: object) -> AsyncSlackResponse:
        """Call `method` without the arguments that are None, waiting for its limit and retrying a 429."""
        token_name = "SLACK_APP_TOKEN" if method == "apps.connections.open" else "SLACK_BOT_TOKEN"
        limiter = self._tier_limiters[_CALLS_PER_MINUTE.get(method, _TIER_3_CALLS_PER_MINUTE)]
        key: object = method
        if method == "chat.postMessage":
            limiter, key = self._posting_limiter, arguments["channel"]
        form = {
            name: value if isinstance(value, str) else json.dumps(value)
            for name, value in arguments.items()
            if value is not None
        }
        for _ in range(MAX_ATTEMPTS):
            await limiter.wait_for_slot(key, MAX_WAIT_SECONDS)
            try:
                with translate_network_errors():
                    return await self._clients[token_name].api_call(method, data=form)
            except SlackApiError as error:
                if getattr(error.response, "status_code", None) != HTTPStatus.TOO_MANY_REQUESTS:
                    raise _translate_api_error(method, token_name, error.response) from None
                retry_after = float(error.response.headers.get("Retry-After", 1))
                limiter.pause_key(key, retry_after)
        raise RateLimitError(retry_after)

    async def iter_pages(self, method: str, key: str, **arguments: object) -> AsyncIterator[list[Any]]:
        """Yield the list under `key` of each page of a paginated method."""
        cursor = None
        while True:
            response = await self.call_method(method, cursor=cursor, **arguments)
            yield response[key]
            if not (cursor := (response["response_metadata"] or {}).get("next_cursor")):
                return

    async def post_response(self, response_url: str, message: Payload) -> None:
        """Send `message` to the `response_url` of a command or an interaction."""
        with translate_network_errors():
            async with self.session.post(response_url, json=message) as response:
                body = await response.text()
        if not response.ok or '"error"' in body:
            raise RejectedError(
                "a response", "invalid_blocks" if "invalid_blocks" in body else str(response.status)
            )

    async def upload_file(
        self, file: File, channel_id: str | None = None, thread_ts: str | None = None
    ) -> str:
        """Upload `file` and return its id. Without `channel_id` it is listed in no conversation."""
        ticket = await self.call_method(
            "files.getUploadURLExternal", filename=file.name, length=len(file.content)
        )
        with translate_network_errors():
            async with self.session.post(ticket["upload_url"], data=file.content, raise_for_status=True):
                pass
        files = [{"id": ticket["file_id"], "title": file.name}]
        await self.call_method(
            "files.completeUploadExternal", files=files, channel_id=channel_id, thread_ts=thread_ts
        )
        return str(ticket["file_id"])

    def is_own_url(self, url: str) -> bool:
        """Return whether `url` is on the API's domain. An external file's URL must never get the token."""
        parsed, base = URL(url), self._base_url
        return (parsed.scheme, parsed.port) == (base.scheme, base.port) and f".{parsed.host}".endswith(
            f".{base.host}"
        )

    async def download_file(self, url: str) -> bytes:
        """Return the content at `url`, for which `is_own_url` holds."""
        headers = {"Authorization": f"Bearer {self._clients['SLACK_BOT_TOKEN'].token}"}
        with translate_network_errors():
            async with self.session.get(url, headers=headers) as response:
                if not response.ok:
                    raise RejectedError("a download", str(response.status))
                return await response.read()

    async def aclose(self) -> None:
        """Close the HTTP session."""
        await self.session.close()


@contextmanager
def translate_network_errors() -> Iterator[None]:
    """Raise `TransientError` for a failed connection or a timeout."""
    try:
        yield
    except aiohttp.ClientError, OSError:
        raise TransientError("Slack is not responding.") from None


def _translate_api_error(method: str, token_name: str, response: object) -> UserError:
    body = getattr(response, "data", None)
    code = body.get("error") if isinstance(body, dict) else None
    if code is None or code in _TRANSIENT_ERRORS:
        return TransientError("Slack is not responding.")
    if code in _TOKEN_ERRORS:
        error_type = UninstalledError if code in ("account_inactive", "token_revoked") else UserError
        return error_type(f"Slack rejected {token_name} ({code}). {_TOKEN_ADVICE[token_name]}")
    if code in ("message_not_found", "thread_not_found"):
        return MessageNotFoundError("That message has been deleted.")
    return RejectedError(method, code)
