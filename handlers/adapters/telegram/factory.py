"""Telegram's entry in the list of adapters. A start-up boundary: aiogram is imported only when used."""

import re
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

from common.errors import UserError
from common.ids import qualify_id
from handlers.adapters.telegram import PLATFORM
from handlers.adapters.telegram.settings import TelegramSettings
from handlers.core.adapter import Adapter, AdapterFactory
from services.observability.results import DiagnosticResult

if TYPE_CHECKING:
    from handlers.core.runtime import Runtime

_MESSAGE_LINK = re.compile(r"https://t\.me/c/([0-9]{1,13})(?:/[0-9]+){0,2}/?")
SUPERGROUP_ID_OFFSET = -(10**12)  # a supergroup's id is this minus the number in its links


class TelegramFactory(AdapterFactory):
    """Creates the Telegram adapter when `TELEGRAM_TOKEN` is set."""

    platform = PLATFORM
    setup_hint = "Telegram: not connected. Send /newbot to @BotFather, and set TELEGRAM_TOKEN."

    def create_adapter(self, runtime: Runtime) -> Adapter | None:
        settings = TelegramSettings.from_environment()
        if settings.token is None:
            return None
        from handlers.adapters.telegram.adapter import TelegramAdapter

        return TelegramAdapter(runtime, settings)

    async def run_diagnostics(self) -> AsyncIterator[DiagnosticResult]:
        settings = TelegramSettings.from_environment()
        if settings.token is None:
            yield DiagnosticResult("Telegram token", "note", "Not set. Set TELEGRAM_TOKEN to join Telegram.")
            return
        from handlers.adapters.telegram.account import diagnose_account

        for result in await diagnose_account(settings):
            yield result

    async def build_invite(self, application_id: int | None) -> str:
        settings = TelegramSettings.from_environment()
        if settings.token is None:
            raise UserError("Set TELEGRAM_TOKEN, which @BotFather issues for /newbot.")
        from handlers.adapters.telegram.account import fetch_invite_link

        return await fetch_invite_link(settings)

    def parse_channel_link(self, link: str) -> tuple[str, str] | None:
        if not (match := _MESSAGE_LINK.fullmatch(link.strip())):
            return None
        chat_id = qualify_id(PLATFORM, SUPERGROUP_ID_OFFSET - int(match[1]))
        return chat_id, chat_id
