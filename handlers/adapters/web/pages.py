"""Routes outside the API: the chat page, static files, health checks and metrics."""

from pathlib import Path

from aiohttp import hdrs, web
from prometheus_client import CONTENT_TYPE_LATEST

from handlers.adapters.web.routing import SERVICES, PublicRoutes

_CHAT_DIRECTORY = Path(__file__).with_name("chat")
_STATIC_DIRECTORY = Path(__file__).with_name("static")
SIGN_IN_HTML = (_STATIC_DIRECTORY / "sign-in.html").read_text(encoding="utf-8")

routes, public_routes = web.RouteTableDef(), PublicRoutes()
routes.static("/chat", _CHAT_DIRECTORY)
public_routes.static("/static", _STATIC_DIRECTORY)


@routes.get("/")
async def get_chat_page(request: web.Request) -> web.FileResponse:
    """Serve the single-page chat client."""
    return web.FileResponse(_CHAT_DIRECTORY / "index.html")


@public_routes.get("/healthz")
async def get_liveness(request: web.Request) -> web.Response:
    """Respond with 200 while the process runs."""
    return web.json_response({"alive": True})


@public_routes.get("/readyz")
async def get_readiness(request: web.Request) -> web.Response:
    """Respond with each health check's result, and with 503 if any fails."""
    checks = await request.app[SERVICES].health.run_checks()
    return web.json_response(checks, status=200 if all(checks.values()) else 503)


@routes.get("/metrics")
async def get_metrics(request: web.Request) -> web.Response:
    """Respond with the Prometheus exposition."""
    body = request.app[SERVICES].metrics.render_exposition()
    return web.Response(body=body, headers={hdrs.CONTENT_TYPE: CONTENT_TYPE_LATEST})
