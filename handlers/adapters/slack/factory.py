"""Slack's entry in the list of adapters. A start-up boundary: slack-sdk is imported only when used."""

import re
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

from common.ids import qualify_id
from handlers.adapters.slack import PLATFORM
from handlers.adapters.slack.manifest import build_manifest
from handlers.adapters.slack.settings import SlackSettings
from handlers.core.adapter import Adapter, AdapterFactory
from services.observability.results import DiagnosticResult

if TYPE_CHECKING:
    from handlers.core.runtime import Runtime

_CHANNEL_LINK = re.compile(r"https://app\.slack\.com/client/(T[A-Z0-9]+)/([CG][A-Z0-9]+)/?")


class SlackFactory(AdapterFactory):
    """Creates the Slack adapter when `SLACK_BOT_TOKEN` or `SLACK_APP_TOKEN` is set."""

    platform = PLATFORM
    setup_hint = (
        "Slack: not connected. Create an app from the manifest that `pizzabot invite slack` prints, "
        "and set SLACK_BOT_TOKEN and SLACK_APP_TOKEN."
    )

    def create_adapter(self, runtime: Runtime) -> Adapter | None:
        settings = SlackSettings.from_environment()
        if not settings.is_configured:
            return None
        from handlers.adapters.slack.adapter import SlackAdapter

        return SlackAdapter(runtime, settings)

    async def run_diagnostics(self) -> AsyncIterator[DiagnosticResult]:
        settings = SlackSettings.from_environment()
        if not settings.is_configured:
            advice = "Not set. Set SLACK_BOT_TOKEN and SLACK_APP_TOKEN to join Slack."
            yield DiagnosticResult("Slack tokens", "note", advice)
            return
        from handlers.adapters.slack.installation import diagnose_installation

        for result in await diagnose_installation(settings):
            yield result

    async def build_invite(self, application_id: int | None) -> str:
        return build_manifest()

    def parse_channel_link(self, link: str) -> tuple[str, str] | None:
        match = _CHANNEL_LINK.fullmatch(link.strip())
        return (qualify_id(PLATFORM, match[1]), qualify_id(PLATFORM, match[2])) if match else None
