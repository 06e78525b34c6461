"""Access control by origin, host and credential, the in-flight limit, and security headers."""

import asyncio
from collections.abc import Container
from functools import lru_cache
from ipaddress import ip_address

from aiohttp import hdrs, web
from aiohttp.typedefs import Handler, Middleware
from yarl import URL

from common.errors import ConcurrencyLimitError
from handlers.adapters.web.errors import HttpError
from handlers.adapters.web.identity import IDENTITY
from handlers.adapters.web.pages import SIGN_IN_HTML
from services.settings import Settings

MAX_IN_FLIGHT = 64

_PROXY_HEADERS = (hdrs.FORWARDED, hdrs.X_FORWARDED_FOR, hdrs.X_FORWARDED_HOST, "X-Real-IP")
_CHALLENGE: dict[str, str] = {hdrs.WWW_AUTHENTICATE: "Bearer"}
_TOKEN_REQUIRED = "This route requires the admin token, which Pizzabot prints at start-up."
_CONTENT_SECURITY_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "connect-src 'self'",
    "img-src 'self' data:",  # charts are embedded in their cards
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",  # assigning a string to innerHTML throws
)
_SECURITY_HEADERS = {
    "Content-Security-Policy": "; ".join(_CONTENT_SECURITY_POLICY),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # the URL of a published board is a secret
    "X-Content-Type-Options": "nosniff",
}


def create_access_middleware(settings: Settings, public_handlers: Container[Handler]) -> Middleware:
    """Reject cross-origin requests. If the server is exposed, admit only the operator to private routes."""
    public_url = URL(settings.public_url) if settings.public_url else None
    # A public URL on a loopback server implies a reverse proxy, which may rewrite the Host header.
    is_exposed = not _is_loopback_host(settings.host) or bool(
        public_url and not _is_loopback_host(public_url.host or "")
    )

    @web.middleware
    async def check_access(request: web.Request, handler: Handler) -> web.StreamResponse:
        if _is_cross_origin(request, public_url):
            raise HttpError(403, "Cross-origin requests are not allowed.")
        if not (is_exposed or any(name in request.headers for name in _PROXY_HEADERS)):
            # After DNS rebinding a page is same-origin, but its Host header is not a loopback name.
            if not _is_loopback_authority(request.host):
                raise HttpError(403, "Open this server as localhost, or set PIZZABOT_PUBLIC_URL.")
        elif request.match_info.handler not in public_handlers and not request[IDENTITY].is_operator:
            if "text/html" in request.headers.get(hdrs.ACCEPT, ""):
                return web.Response(
                    status=401, text=SIGN_IN_HTML, content_type="text/html", headers=_CHALLENGE
                )
            return web.json_response({"error": _TOKEN_REQUIRED}, status=401, headers=_CHALLENGE)
        return await handler(request)

    return check_access


def create_limit_middleware(public_handlers: Container[Handler]) -> Middleware:
    """Bound the API requests in flight, and with them the memory that their bodies use."""
    semaphore = asyncio.Semaphore(MAX_IN_FLIGHT)

    @web.middleware
    async def limit_requests(request: web.Request, handler: Handler) -> web.StreamResponse:
        # Public routes are not counted, or unauthenticated clients could exhaust the limit.
        if request.match_info.handler in public_handlers or not request.path.startswith("/api/"):
            return await handler(request)
        if semaphore.locked():
            raise ConcurrencyLimitError(f"Limit of {MAX_IN_FLIGHT} concurrent requests reached. Retry later.")
        async with semaphore:
            return await handler(request)

    return limit_requests


async def add_security_headers(request: web.Request, response: web.StreamResponse) -> None:
    """Add the security and cache headers that `response` does not set itself."""
    for name, value in _SECURITY_HEADERS.items():
        response.headers.setdefault(name, value)
    is_file = isinstance(response, web.FileResponse)
    response.headers.setdefault("Cache-Control", "private, no-cache" if is_file else "no-store")


def _is_loopback_host(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


@lru_cache(maxsize=16)
def _is_loopback_authority(authority: str) -> bool:
    try:
        return _is_loopback_host(URL.build(authority=authority).host or "")
    except ValueError:
        return False


def _is_cross_origin(request: web.Request, public_url: URL | None) -> bool:
    """Browsers send `Origin` with every cross-origin request that can change state or read the response."""
    origin = request.headers.get(hdrs.ORIGIN)
    if origin is None or origin in (f"http://{request.host}", f"https://{request.host}"):
        return False
    return not (public_url and public_url.host and origin == str(public_url.origin()))
