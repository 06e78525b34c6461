"""Translates discord.py exceptions into `UserError`s."""

from collections.abc import Iterator
from contextlib import contextmanager

import aiohttp
import discord

from common.errors import TransientError, UserError
from handlers.core.platform import MessageNotFoundError

UNKNOWN_SCHEDULED_EVENT = 10070
TOKEN_EXPIRED = 50027
_DIRECT_MESSAGES_TOO_FAST = 40003
_REASONS = {
    30003: "the channel has reached Discord's limit of pinned messages",
    30038: "this server has reached Discord's limit of 100 scheduled events",
    50007: "the member does not accept direct messages from this server",
    50083: "the thread is archived",
    160005: "the thread is locked",
    180000: "the event has already finished",
}
_NETWORK_ERRORS = (aiohttp.ClientError, OSError, discord.DiscordServerError, discord.GatewayNotFound)


@contextmanager
def translate_discord_errors(operation: str, required_permissions: str) -> Iterator[None]:
    """Raise `UserError` for an expected API failure of `operation`, and `TransientError` for an outage."""
    try:
        yield
    except _NETWORK_ERRORS:
        raise TransientError(f"Cannot {operation}: Discord is not responding. Try again.") from None
    except discord.HTTPException as error:
        if error.code == _DIRECT_MESSAGES_TOO_FAST or error.status == 429:
            raise TransientError(f"Cannot {operation}: Discord's rate limit is reached. Try again.") from None
        if error.code in _REASONS:
            raise UserError(f"Cannot {operation}: {_REASONS[error.code]}.") from None
        if isinstance(error, discord.Forbidden):
            message = f"Cannot {operation}: the bot must be in this server, with {required_permissions}."
            raise UserError(message) from None
        if isinstance(error, discord.NotFound):
            target = "the event" if error.code == UNKNOWN_SCHEDULED_EVENT else "the message or its channel"
            raise MessageNotFoundError(f"Cannot {operation}: {target} has been deleted.") from None
        raise


@contextmanager
def translate_login_errors() -> Iterator[None]:
    """Raise a one-line `UserError` for a failure to connect, or `TransientError` if it is an outage."""
    try:
        yield
    except _NETWORK_ERRORS:
        raise TransientError("Discord could not be reached. Check this machine's connection.") from None
    except discord.LoginFailure:
        raise UserError(
            "Discord rejected DISCORD_TOKEN. Reset the token on the Bot page of the Developer Portal, "
            "and set the new one."
        ) from None
    except discord.PrivilegedIntentsRequired:
        raise UserError("Message Content Intent was disabled during start-up. Restart the bot.") from None
    except discord.ConnectionClosed as error:
        raise UserError(f"Discord closed the connection permanently (code {error.code}).") from None
    except discord.HTTPException as error:
        raise UserError(f"Discord rejected the bot's start-up (HTTP {error.status}): {error.text}") from None
