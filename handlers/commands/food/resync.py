"""Reconciles the board with a server after its events may have been missed."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from common.errors import TransientError, UserError
from handlers.commands.food.access import require_server
from handlers.commands.food.announcements import handle_message
from handlers.core.context import Context
from handlers.core.messages import Message, MessageKey
from handlers.core.platform import Capability, Channel, MessageNotFoundError
from services.board.listing import Listing
from services.board.notices import HISTORY_WINDOW, Notice
from services.database.engine import translate_database_errors

MAX_CHANNELS = 100
FIRST_PAGE_SIZE = 100
MAX_MESSAGES_PER_CHANNEL, MAX_MESSAGES_PER_SERVER = 5000, 20_000
MAX_FILE_MESSAGES = 25  # per channel; recognizing an image takes seconds, while new events wait
_CLOCK_SKEW = timedelta(minutes=5)
_REQUIRED_CAPABILITIES = Capability.HISTORY | Capability.MESSAGE_LOOKUP | Capability.DELETION_EVENTS

log = logging.getLogger(__name__)


async def reconcile_server(context: Context) -> None:
    """Replay the recent history of watched channels, and look up each listed message that is not in it.

    A channel costs one request, unless it has more than `FIRST_PAGE_SIZE` messages since the last resync.
    """
    server_id, services = require_server(context).id, context.services
    settings = await context.get_server_settings()
    watched_ids = {
        channel_id
        for channel_id, names in settings.listeners.items()
        if "food" in names - settings.disabled_commands
    }
    listings = await services.board.list_listings(server_id)
    if not (context.supports_capability(_REQUIRED_CAPABILITIES) and (watched_ids or listings)):
        return
    if (bot_context := await context.adapter.build_context(server_id)) is None:
        return
    started_at = datetime.now(UTC)
    checkpoint = await services.notifications.get_claim_time(server_id, Notice.RESYNC, "")
    missed_since = checkpoint - _CLOCK_SKEW if checkpoint else started_at - HISTORY_WINDOW
    unverified: dict[MessageKey, list[Listing]] = {}
    for listing in listings:
        unverified.setdefault(MessageKey(listing.origin.channel_id, listing.origin.message_id), []).append(
            listing
        )
    remaining_count = MAX_MESSAGES_PER_SERVER
    for channel in await _list_watched_channels(bot_context, watched_ids):
        with _skip_failure(channel.id):
            messages = await _fetch_recent_messages(
                channel, missed_since, min(MAX_MESSAGES_PER_CHANNEL, remaining_count)
            )
            remaining_count -= len(messages)
            recent_file_ids = [message.id for message in messages if message.attachments][-MAX_FILE_MESSAGES:]
            for message in messages:
                message_listings = unverified.pop(MessageKey(channel.id, message.id), [])
                if not (message_listings or message.id in recent_file_ids):
                    message = replace(message, attachments=())
                await _replay_message(replace(bot_context, channel=channel), message, message_listings)
    for key, message_listings in unverified.items():
        with _skip_failure(key.channel_id):
            is_watched = message_listings[0].origin.parent_channel_id in watched_ids
            await _verify_message(context, message_listings, is_watched)
    await services.notifications.record_checkpoint(server_id, started_at)


async def _list_watched_channels(bot_context: Context, watched_ids: set[str]) -> list[Channel]:
    channels = await require_server(bot_context).list_readable_channels() if watched_ids else []
    channels = [channel for channel in channels if channel.parent_channel_id in watched_ids]
    # Parents precede threads, so that an announcement is listed before the replies in its thread are read.
    return sorted(channels, key=lambda channel: channel.id != channel.parent_channel_id)[:MAX_CHANNELS]


async def _fetch_recent_messages(channel: Channel, missed_since: datetime, max_count: int) -> list[Message]:
    cutoff = datetime.now(UTC) - HISTORY_WINDOW
    messages = await channel.fetch_history(FIRST_PAGE_SIZE, cutoff)
    if len(messages) == FIRST_PAGE_SIZE < max_count and messages[0].sent_at > missed_since:
        return await channel.fetch_history(max_count, max(cutoff, missed_since))
    return messages


async def _replay_message(context: Context, message: Message, listings: Sequence[Listing]) -> None:
    """History includes the bot's own cards, and cannot tell whether a listing without a hash was edited."""
    is_own = message.from_bot and not message.from_webhook and context.user.id in ("", message.author_id)
    if not is_own and all(listing.content_hash for listing in listings):
        with _skip_failure(context.channel.id):
            await handle_message(context, message, is_edit=True)


async def _verify_message(context: Context, listings: Sequence[Listing], is_watched: bool) -> None:
    """Remove `listings` if the platform confirms that their message, or else their channel, is deleted."""
    origin = listings[0].origin
    if (channel_context := await context.adapter.build_context(origin.server_id, origin.channel_id)) is None:
        return
    try:
        if not origin.message_id:
            await channel_context.channel.fetch_history(1)
            return
        message = await channel_context.channel.fetch_message(origin.message_id)
    except MessageNotFoundError:
        await context.services.board.remove_listings(
            origin.server_id, channel_id=origin.channel_id, message_id=origin.message_id
        )
        return
    if is_watched:
        channel_context.channel.require_message_content()  # without it, the text would appear to be erased
        await _replay_message(channel_context, message, listings)


@contextmanager
def _skip_failure(channel_id: str) -> Iterator[None]:
    """Only an outage interrupts the resync, because any other failure would recur at each attempt."""
    try:
        with translate_database_errors():
            yield
    except TransientError:
        raise
    except UserError as error:
        log.info("The food board's resync skipped a step in channel %s: %s", channel_id, error)
    except Exception:
        log.exception("The food board's resync failed at a step in channel %s", channel_id)
