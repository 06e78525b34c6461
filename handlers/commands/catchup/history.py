"""Fetches the messages that a member missed, from the channels that they can read."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from common.errors import UserError
from handlers.commands.catchup.sources import convert_messages
from handlers.core.context import Context
from handlers.core.messages import Message
from handlers.core.platform import Channel
from nlp.text.document import Document

MAX_MESSAGES = 2000
MAX_CHANNELS = 50  # Including threads.
FIRST_PAGE_SIZE = 100
MAX_CONCURRENT_FETCHES = 4
DEFAULT_PERIOD = timedelta(days=7)  # Before the newest message, if the member's last message is not found.
CONTEXT_PERIOD = timedelta(hours=1)  # Earlier messages help to link the first missed ones.
TIE_OFFSET = timedelta(microseconds=10)

type _Histories = dict[str, list[Message]]  # By channel id.


@dataclass(frozen=True)
class MissedMessages:
    """The messages after `since`, preceded by those of `CONTEXT_PERIOD`."""

    documents: list[Document]
    since: datetime | None  # None if there are no messages, or on a single user's own page.
    is_since_last_message: bool
    is_limit_reached: bool
    skipped_channel_count: int  # Past `MAX_CHANNELS`, or rejected by the platform.


async def fetch_missed_messages(
    context: Context, since: datetime | None, until: datetime, *, all_channels: bool
) -> MissedMessages:
    """Fetch up to `MAX_MESSAGES` between `since`, by default the member's last message, and `until`.

    Every channel gets one page first. The channels that have more then share the rest of the limit.
    """
    readable = await _list_channels(context, all_channels=all_channels)
    histories = await _fetch_histories(context, readable[:MAX_CHANNELS], FIRST_PAGE_SIZE, None)
    channels = [channel for channel in readable if channel.id in histories]
    start = since or _find_last_message_time(context, histories)
    unfinished = [
        channel for channel in channels if _is_truncated(histories[channel.id], FIRST_PAGE_SIZE, start)
    ]
    limit = max(FIRST_PAGE_SIZE, MAX_MESSAGES // max(len(unfinished), 1)) + 1
    histories |= await _fetch_histories(context, unfinished, limit, start and start - CONTEXT_PERIOD)

    entries = sorted(
        (
            (channel, message)
            for channel in channels
            for message in histories[channel.id]
            if message.sent_at <= until
        ),
        key=lambda entry: entry[1].sent_at,
    )
    last_message_time = None if since else _find_last_message_time(context, histories)
    start = since or last_message_time
    if start is None and entries and not context.is_single_user:
        start = entries[-1][1].sent_at - DEFAULT_PERIOD
    entries = [entry for entry in entries if start is None or entry[1].sent_at > start - CONTEXT_PERIOD]
    is_limit_reached = sum(
        start is None or message.sent_at > start for _, message in entries
    ) > MAX_MESSAGES or any(_is_truncated(histories[channel.id], limit, start) for channel in unfinished)
    documents = [
        _promote_addressed_message(document, context.user.id)
        for document in convert_messages(context, entries[-MAX_MESSAGES:])
    ]
    return MissedMessages(
        documents, start, bool(last_message_time), is_limit_reached, len(readable) - len(channels)
    )


async def _list_channels(context: Context, *, all_channels: bool) -> list[Channel]:
    """Return the invoking channel, then its readable threads or every other readable channel."""
    others = await context.server.list_readable_channels() if context.server else []
    return [context.channel] + [
        channel
        for channel in others
        if channel.id != context.channel.id
        and (all_channels or channel.parent_channel_id == context.channel.id)
    ]


async def _fetch_histories(
    context: Context, channels: Sequence[Channel], limit: int, after: datetime | None
) -> _Histories:
    """Fetch each channel's history. A `UserError` omits the channel, unless it is the invoking one."""
    semaphore = asyncio.Semaphore(MAX_CONCURRENT_FETCHES)
    histories = {}

    async def fetch_history(channel: Channel) -> None:
        async with semaphore:
            try:
                histories[channel.id] = _resolve_time_ties(await channel.fetch_history(limit, after))
            except UserError:
                if channel is context.channel:
                    raise

    if channels:
        await fetch_history(channels[0])
        await asyncio.gather(*map(fetch_history, channels[1:]))
    return histories


def _resolve_time_ties(history: Sequence[Message]) -> list[Message]:
    """Make times strictly increasing, so that a reply in the same second as `since` still counts as later."""
    messages = list(history[:1])
    for message in history[1:]:
        messages.append(replace(message, sent_at=max(message.sent_at, messages[-1].sent_at + TIE_OFFSET)))
    return messages


def _find_last_message_time(context: Context, histories: _Histories) -> datetime | None:
    if context.is_single_user:
        return None
    own_messages = (
        message
        for history in histories.values()
        for message in history
        if message.author_id == context.user.id
    )
    return max((message.sent_at for message in own_messages), default=None)


def _is_truncated(history: Sequence[Message], limit: int, start: datetime | None) -> bool:
    return len(history) >= limit and (start is None or history[0].sent_at > start)


def _promote_addressed_message(document: Document, member_id: str) -> Document:
    """Treat a bot's message as a person's if it mentions the member or everyone."""
    is_addressed = document.mentions_everyone or member_id in document.mentions
    return replace(document, is_automated=False) if is_addressed else document
