"""Identifies the sender of a request: a visitor by a random cookie, the operator by a session or a token."""

import hashlib
import hmac
import logging
import secrets
import time
from dataclasses import dataclass
from functools import cached_property

from aiohttp import hdrs, web
from aiohttp.typedefs import Handler

from common.ids import LOCAL_ID, WEB_PLATFORM, qualify_id
from handlers.core.messages import User
from services.container import Services

VISITOR_COOKIE, SESSION_COOKIE = "pizzabot_visitor", "pizzabot_admin"
VISITOR_TTL_SECONDS = 400 * 86_400  # the longest lifetime that browsers accept
SESSION_TTL_SECONDS = 30 * 86_400
SIGN_IN_CODE_TTL_SECONDS = 600
SESSION_KEY_FILE = "web-session.key"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Identity:
    """The sender of a request."""

    channel_id: str  # one per browser, also after signing in; its message ids are scoped to it
    is_operator: bool

    @property
    def user(self) -> User:
        return User(LOCAL_ID, True, True) if self.is_operator else User(self.channel_id)

    @property
    def user_ids(self) -> set[str]:
        """The user id, and for the operator also the id that this browser had before signing in."""
        return {self.user.id, self.channel_id}


class Authenticator:
    """Verifies the operator's credentials: the admin token, the printed sign-in code and session cookies."""

    def __init__(self, services: Services) -> None:
        self._token, self._data_directory = services.admin_token, services.settings.data_dir
        self._is_token_configured = services.settings.admin_token is not None
        self._started_at = time.monotonic()
        self.sign_in_code = secrets.token_urlsafe(16)

    def is_valid_token(self, token: str) -> bool:
        """Return whether `token` is the admin token."""
        return _is_equal(token.strip(), self._token)

    def is_valid_code(self, code: str) -> bool:
        """Verify the sign-in code. It expires if the token is configured, so that logs hold no credential."""
        is_expired = time.monotonic() - self._started_at > SIGN_IN_CODE_TTL_SECONDS
        return _is_equal(code, self.sign_in_code) and not (self._is_token_configured and is_expired)

    def create_session(self) -> str:
        """Return a session cookie value that is valid for `SESSION_TTL_SECONDS`."""
        return self._sign_expiry(str(int(time.time()) + SESSION_TTL_SECONDS))

    def is_valid_session(self, session: str) -> bool:
        """Return whether `session` came from `create_session` and has not expired."""
        expiry = session.partition(".")[0]
        return _is_equal(session, self._sign_expiry(expiry)) and int(expiry) > time.time()

    def _sign_expiry(self, expiry: str) -> str:
        return (
            f"{expiry}.{hmac.new(self._session_key, expiry.encode(errors='replace'), 'sha256').hexdigest()}"
        )

    @cached_property
    def _session_key(self) -> bytes:
        """The configured token. A generated token changes at each start, so a stored key replaces it."""
        if self._is_token_configured:
            return self._token.encode()
        path = self._data_directory / SESSION_KEY_FILE
        try:
            if not (path.exists() and path.stat().st_size):
                path.touch(mode=0o600)
                path.write_bytes(secrets.token_bytes(32))
            return path.read_bytes()
        except OSError as error:
            log.warning("Cannot use %s (%s): web sessions end with this process", path, error.strerror)
            return self._token.encode()


AUTHENTICATOR = web.AppKey("authenticator", Authenticator)
IDENTITY = web.RequestKey("identity", Identity)


@web.middleware
async def identify_sender(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Set `request[IDENTITY]`, and issue a visitor cookie with the chat page or the first API response."""
    authenticator = request.app[AUTHENTICATOR]
    scheme, _, token = request.headers.get(hdrs.AUTHORIZATION, "").partition(" ")
    if scheme.lower() == "bearer" and authenticator.is_valid_token(token):
        request[IDENTITY] = Identity(LOCAL_ID, is_operator=True)
        return await handler(request)

    secret = request.cookies.get(VISITOR_COOKIE) or secrets.token_urlsafe(24)
    # Hashed, so that an id in the database or on a card does not reveal the cookie.
    visitor_id = f"visitor-{hashlib.sha256(secret.encode(errors='replace')).hexdigest()[:24]}"
    session = request.cookies.get(SESSION_COOKIE)
    is_operator = session is not None and authenticator.is_valid_session(session)
    request[IDENTITY] = Identity(qualify_id(WEB_PLATFORM, visitor_id), is_operator)
    response = await handler(request)
    if request.path == "/" or (request.path.startswith("/api/") and not request.cookies.get(VISITOR_COOKIE)):
        set_cookie(request, response, VISITOR_COOKIE, secret, VISITOR_TTL_SECONDS)
    return response


def set_cookie(
    request: web.Request, response: web.StreamResponse, name: str, value: str, ttl_seconds: int
) -> None:
    """Set an HttpOnly cookie. SameSite is Lax, or a link from another site would reset the identity."""
    # Behind a proxy that terminates TLS, only these headers show the browser's scheme.
    schemes = (request.headers.get(hdrs.ORIGIN, ""), request.headers.get(hdrs.X_FORWARDED_PROTO, ""))
    is_https = any(scheme.startswith("https") for scheme in schemes)
    response.set_cookie(name, value, max_age=ttl_seconds, httponly=True, samesite="Lax", secure=is_https)


def _is_equal(actual: str, expected: str) -> bool:
    return hmac.compare_digest(actual.encode(errors="replace"), expected.encode(errors="replace"))
