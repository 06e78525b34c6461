"""The application keys, route table type and cancellation helper that route modules use."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from aiohttp import web

from handlers.core.adapter import Adapter
from handlers.core.runtime import Runtime
from services.container import Services

SERVICES = web.AppKey("services", Services)
RUNTIME = web.AppKey("runtime", Runtime)
ADAPTER = web.AppKey[Adapter]("adapter")


class PublicRoutes(web.RouteTableDef):
    """Routes that need no credential on an exposed server, unlike those of a plain `RouteTableDef`."""


async def run_to_completion[Result](coroutine: Coroutine[Any, Any, Result]) -> Result:
    """Await `coroutine`, even if the client disconnects, which cancels the request's handler."""
    task = asyncio.create_task(coroutine)
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        # The request still counts as in flight. A second cancellation, at shutdown, stops the task.
        await asyncio.gather(task, return_exceptions=True)
        raise
