"""Discord's entry in the list of adapters. A start-up boundary: discord.py is imported only when used."""

import re
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

from common.errors import UserError
from common.ids import qualify_id
from handlers.adapters.discord import PLATFORM
from handlers.adapters.discord.settings import DiscordSettings
from handlers.core.adapter import Adapter, AdapterFactory
from services.observability.results import DiagnosticResult

if TYPE_CHECKING:
    from handlers.core.runtime import Runtime

_CHANNEL_LINK = re.compile(r"https://(?:\w+\.)?discord\.com/channels/([0-9]{15,20})/([0-9]{15,20})/?")


class DiscordFactory(AdapterFactory):
    """Creates the Discord adapter when `DISCORD_TOKEN` is set."""

    platform = PLATFORM
    setup_hint = (
        "Discord: not connected. Create an application at https://discord.com/developers/applications, "
        "copy the token from its Bot page, and set DISCORD_TOKEN (in the environment or in .env)."
    )

    def create_adapter(self, runtime: Runtime) -> Adapter | None:
        settings = DiscordSettings.from_environment()
        if settings.token is None:
            return None
        from handlers.adapters.discord.adapter import DiscordAdapter

        return DiscordAdapter(runtime, settings)

    async def run_diagnostics(self) -> AsyncIterator[DiagnosticResult]:
        token = DiscordSettings.from_environment().token
        if token is None:
            yield DiagnosticResult("Discord token", "note", "Not set. Set DISCORD_TOKEN to join Discord.")
            return
        from handlers.adapters.discord.application import diagnose_application

        async for result in diagnose_application(token.get_secret_value()):
            yield result

    async def build_invite(self, application_id: int | None) -> str:
        from handlers.adapters.discord.application import build_invite_link, fetch_application

        if application_id is None:
            token = DiscordSettings.from_environment().token
            if token is None:
                raise UserError("Set DISCORD_TOKEN, or give --application-id from the Developer Portal.")
            application_id = (await fetch_application(token.get_secret_value())).id
        return build_invite_link(application_id)

    def parse_channel_link(self, link: str) -> tuple[str, str] | None:
        match = _CHANNEL_LINK.fullmatch(link.strip())
        return (qualify_id(PLATFORM, match[1]), qualify_id(PLATFORM, match[2])) if match else None
