"""The bot's Telegram account: its command menu, its settings and their diagnostics."""

import logging
from contextlib import aclosing, suppress

from aiogram import methods, types

from common.errors import UserError
from handlers.adapters.telegram.api import TelegramApi
from handlers.adapters.telegram.settings import TelegramSettings
from handlers.core.command import Access
from handlers.core.platform import Capability
from handlers.core.registry import Registry
from handlers.core.utf16 import truncate_utf16
from services.observability.results import DiagnosticResult

PRIVACY_MODE_ADVICE = (
    "Privacy mode hides a group's messages from the bot. Make the bot an admin of the group; or its "
    "operator sends /setprivacy to @BotFather and chooses Disable, after which the bot must be added again."
)
_MAX_DESCRIPTION_LENGTH = 256

log = logging.getLogger(__name__)


def format_command_name(name: str) -> str:
    """Return the single word that invokes a command: Telegram has no subcommands."""
    return name.replace(" ", "_")


async def register_commands(api: TelegramApi, registry: Registry, capabilities: Capability) -> bool:
    """Set the command menu, and return whether the Bot API server supports ephemeral messages."""
    descriptions = {}
    for command in registry.commands.values():
        if command.is_listed and command.requires in capabilities:
            # A client hides a command from the group only if it is registered, so `/food list` needs `food`.
            descriptions[command.group_name] = f"List the {command.group_name} commands"
            if command.access is not Access.OPERATOR or command.name == command.group_name:
                descriptions[format_command_name(command.name)] = command.description
    descriptions["analyse"] = "Analyse the message that you reply to"
    commands = [
        types.BotCommand(
            command=name, description=truncate_utf16(description, _MAX_DESCRIPTION_LENGTH), is_ephemeral=True
        )
        for name, description in descriptions.items()
    ]
    await api.call_method(methods.SetMyCommands(commands=commands))
    # An older self-hosted server ignores unknown parameters, and would post private replies publicly.
    is_supported = all(command.is_ephemeral for command in await api.call_method(methods.GetMyCommands()))
    if not is_supported:
        log.warning("The Bot API server predates ephemeral messages, so replies go to private chats")
    return is_supported


async def enable_inline_mode(api: TelegramApi) -> None:
    """Enable `@bot text` queries. A failure is ignored, and `diagnose_account` reports it."""
    with suppress(UserError):
        await api.call_method(
            methods.SetMySettings(supports_inline_queries=True, inline_query_placeholder="Start a sentence…")
        )


async def fetch_invite_link(settings: TelegramSettings) -> str:
    """Return the link that adds the bot to a group. Raises `UserError` if the token is rejected."""
    async with aclosing(TelegramApi(settings)) as api:
        return f"https://t.me/{(await api.call_method(methods.GetMe())).username}?startgroup"


async def diagnose_account(settings: TelegramSettings) -> list[DiagnosticResult]:
    """Check the token, the webhook, privacy mode and inline mode, without disturbing a running bot."""
    try:
        async with aclosing(TelegramApi(settings)) as api:
            account = await api.call_method(methods.GetMe())
            webhook = await api.call_method(methods.GetWebhookInfo())
    except UserError as error:
        return [DiagnosticResult("Telegram token", "problem", str(error))]
    results = [DiagnosticResult("Telegram token", "ok", f"Belongs to @{account.username}.")]
    if webhook.url:
        advice = "A webhook is set, which blocks long polling. Call deleteWebhook, or use another token."
        results.append(DiagnosticResult("Telegram webhook", "problem", advice))
    if account.can_read_all_group_messages:
        results.append(DiagnosticResult("Privacy mode", "ok", "Off, so listeners work in every group."))
    else:
        results.append(DiagnosticResult("Privacy mode", "note", PRIVACY_MODE_ADVICE))
    if not account.supports_inline_queries:
        advice = "Off. The bot enables it at start-up; if that fails, send /setinline to @BotFather."
        results.append(DiagnosticResult("Inline mode", "note", advice))
    return results
