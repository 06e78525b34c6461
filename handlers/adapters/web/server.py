"""Builds the aiohttp application from the list of route tables."""

from aiohttp import web
from aiohttp.typedefs import Handler

from handlers.adapters.web import board, pages
from handlers.adapters.web.api import analyses, catalog, commands, completions, messages, session
from handlers.adapters.web.errors import handle_errors
from handlers.adapters.web.identity import AUTHENTICATOR, Authenticator, identify_sender
from handlers.adapters.web.routing import ADAPTER, RUNTIME, SERVICES, PublicRoutes
from handlers.adapters.web.security import (
    add_security_headers,
    create_access_middleware,
    create_limit_middleware,
)
from handlers.core.adapter import Adapter
from handlers.core.runtime import Runtime

_ROUTE_TABLES = (
    analyses.routes,
    catalog.routes,
    commands.routes,
    completions.routes,
    messages.routes,
    session.routes,
    board.local,
    board.published,
    pages.routes,
    pages.public_routes,
)


def create_application(runtime: Runtime, adapter: Adapter) -> web.Application:
    """Return the application with all routes and middleware."""
    app = web.Application()
    app[RUNTIME], app[ADAPTER], app[SERVICES] = runtime, adapter, runtime.services
    app[AUTHENTICATOR] = Authenticator(runtime.services)
    public_handlers: set[Handler] = set()
    for table in _ROUTE_TABLES:
        routes = app.add_routes(table)
        if isinstance(table, PublicRoutes):
            public_handlers.update(route.handler for route in routes)
    check_access = create_access_middleware(runtime.services.settings, public_handlers)
    limit_requests = create_limit_middleware(public_handlers)
    app.middlewares.extend([identify_sender, handle_errors, check_access, limit_requests])
    app.on_response_prepare.append(add_security_headers)
    return app
