"""The web chat's entry in the list of adapters. A start-up boundary: aiohttp is imported only when used."""

from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

from common.ids import WEB_PLATFORM
from handlers.core.adapter import Adapter, AdapterFactory
from services.observability.results import DiagnosticResult
from services.settings import read_settings

if TYPE_CHECKING:
    from handlers.core.runtime import Runtime


class WebFactory(AdapterFactory):
    """Creates the web adapter, which always runs."""

    platform = WEB_PLATFORM
    is_required = True

    def create_adapter(self, runtime: Runtime) -> Adapter:
        from handlers.adapters.web.adapter import WebAdapter

        return WebAdapter(runtime)

    async def run_diagnostics(self) -> AsyncIterator[DiagnosticResult]:
        settings = read_settings()
        yield DiagnosticResult("Web chat", "ok", f"Configured for {settings.host}, port {settings.port}.")
