"""Signs a browser in as the operator, and out."""

import logging

from aiohttp import hdrs, web

from handlers.adapters.web.errors import HttpError
from handlers.adapters.web.identity import AUTHENTICATOR, SESSION_COOKIE, SESSION_TTL_SECONDS, set_cookie
from handlers.adapters.web.routing import PublicRoutes
from handlers.adapters.web.serialization import Body, build_json_response, read_body

log = logging.getLogger(__name__)
routes = PublicRoutes()


class _Credentials(Body):
    token: str


@routes.get("/sign-in")
async def sign_in_with_code(request: web.Request) -> web.Response:
    """Serve the address printed at start-up. With an invalid `code`, the chat asks for the token instead."""
    if not request.app[AUTHENTICATOR].is_valid_code(request.query.get("code", "")):
        return web.Response(status=303, headers={hdrs.LOCATION: "/#sign-in"})
    return _start_session(request, web.Response(status=303, headers={hdrs.LOCATION: "/"}))


@routes.post("/api/session")
async def sign_in_with_token(request: web.Request) -> web.Response:
    """Exchange the admin token for a session cookie."""
    if not request.app[AUTHENTICATOR].is_valid_token((await read_body(request, _Credentials)).token):
        log.warning("Rejected an invalid admin token")
        raise HttpError(403, "That is not the admin token. Pizzabot prints it at start-up.")
    return _start_session(request, build_json_response({"operator": True}))


@routes.delete("/api/session")
async def sign_out(request: web.Request) -> web.Response:
    """Delete the session cookie."""
    response = build_json_response({"operator": False})
    response.del_cookie(SESSION_COOKIE)
    return response


def _start_session(request: web.Request, response: web.Response) -> web.Response:
    session = request.app[AUTHENTICATOR].create_session()
    set_cookie(request, response, SESSION_COOKIE, session, SESSION_TTL_SECONDS)
    return response
