"""The web adapter in the test's own process, on a free loopback port."""

from contextlib import asynccontextmanager
from dataclasses import replace

from handlers.adapters.web.adapter import WebAdapter
from handlers.commands.registry import REGISTRY
from handlers.core.runtime import Runtime


def build_runtime(services, **settings):
    """Return a runtime whose services have `settings` overridden."""
    overridden = services.settings.model_copy(update={"port": 0} | settings)
    return Runtime(replace(services, settings=overridden), REGISTRY)


@asynccontextmanager
async def run_web_adapter(runtime):
    adapter = runtime.adapters["web"] = WebAdapter(runtime)
    try:
        await adapter.connect()
        yield adapter
    finally:
        await adapter.disconnect()
