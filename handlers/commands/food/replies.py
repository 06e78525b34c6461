"""Applies replies, follow-up messages and postscripts that cancel, correct or end an event."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING

from handlers.commands.food.access import (
    build_user_context,
    can_change,
    list_change_targets,
    list_duplicates,
    require_server,
)
from handlers.commands.food.cards import build_ambiguity_card, build_change_card
from handlers.commands.food.feedback import send_reply_once, update_reactions
from handlers.commands.food.time_zone import build_zone_card, get_locale
from handlers.core.cards import CommandInvocation
from handlers.core.context import Context
from handlers.core.messages import Message, MessageKey
from handlers.core.platform import Capability
from services.board.details import MAX_LOCATION_LENGTH, normalize_line
from services.board.listing import Listing, Status, hash_message_key
from services.board.notices import Notice
from services.board.revision import Correction, correct_event, end_event, restore_event
from services.board.service import EventEdit

if TYPE_CHECKING:
    from services.board.updates import Update

FOLLOW_UP_WINDOW = timedelta(minutes=15)  # after a post, the poster need not name the event or reply to it
ZONE_REQUESTS_PER_HOUR = 3


async def apply_reply(context: Context, message: Message) -> bool:
    """Apply `message` to a listing that it replies to or follows. Returns whether it is about one."""
    board, server_id, channel_id = context.services.board, require_server(context).id, context.channel.id
    own_listings = await board.list_listings(server_id, channel_id=channel_id, author_id=message.author_id)
    if any(listing.origin.message_id == message.id for listing in own_listings):
        return False  # an announcement itself, so any "cancelled" in it is about its own events
    reply_key = MessageKey(channel_id, message.reply_to) if message.reply_to else None
    for key in filter(None, (reply_key, message.thread_root)):
        if listings := await board.list_listings(server_id, **key._asdict()):
            return await _apply_text(context, message, message.text, message.sent_at, listings)
    listings = [listing for listing in own_listings if listing.listed_at <= message.sent_at]
    return bool(listings) and await _apply_text(
        context, message, message.text, message.sent_at, listings, is_follow_up=True
    )


async def apply_postscript(
    context: Context, message: Message, text: str, listings: Sequence[Listing]
) -> None:
    """Apply `text`, which the author appended to `message`, to that message's `listings`."""
    await _apply_text(context, message, text, datetime.now(UTC), listings)


async def is_update(context: Context, text: str, listings: Sequence[Listing]) -> bool:
    """Return whether `text` cancels, corrects or ends one of `listings`."""
    sent_at = min([datetime.now(UTC), *(listing.details.start for listing in listings)])
    return await _parse_update(context, text, sent_at, listings) is not None


async def request_time_zone(context: Context, message: Message) -> None:
    """Ask once for the time zone that `message` depends on."""
    card = build_zone_card(CommandInvocation("food.list_with_zone", {"message_id": message.id}))
    if not context.supports_capability(Capability.MESSAGE_LOOKUP):
        footer = "Then edit the message or send it again."
        card = replace(build_zone_card(CommandInvocation("settings.ask_zone")), footer=footer)
    subject = hash_message_key(context.channel.id, message.id)
    await send_reply_once(
        context, message, card, subject, kind=Notice.ASK_TIME_ZONE, hourly_limit=ZONE_REQUESTS_PER_HOUR
    )


async def _parse_update(
    context: Context, text: str, sent_at: datetime, listings: Sequence[Listing]
) -> Update | None:
    from services.board.updates import parse_update  # compiles the grammar, which would slow start-up

    return parse_update(text, sent_at, listings, *get_locale(await context.get_server_settings()))


async def _apply_text(
    context: Context,
    message: Message,
    text: str,
    sent_at: datetime,
    listings: Sequence[Listing],
    *,
    is_follow_up: bool = False,
) -> bool:
    services, server_id = context.services, require_server(context).id
    change_id = hash_message_key(context.channel.id, message.id, text.strip())
    if not await services.notifications.get_claim_time(server_id, Notice.UPDATE, change_id):
        update = await _parse_update(context, text, sent_at, listings)
        if update and is_follow_up and not update.names_event:
            update = await _parse_unnamed_follow_up(context, message, listings)
        if update and is_follow_up and _is_second_location(update):
            return False
        if update is None or not await _apply_update(context, message, update, sent_at, change_id):
            return False
    for listing in listings:
        stored = await services.board.get_listing(listing.id)
        if (
            stored
            and stored.snapshot
            and stored.snapshot.change_id == change_id
            and (card := build_change_card(stored))
        ):
            await send_reply_once(
                context, message, card, change_id, kind=Notice.REPORT, until=stored.retained_until
            )
            break
    return True


async def _parse_unnamed_follow_up(
    context: Context, message: Message, listings: Sequence[Listing]
) -> Update | None:
    """A message that neither names an event nor replies to it can only be about the post just before it."""
    latest_post_time = max(listing.listed_at for listing in listings)
    if message.reply_to or message.sent_at - latest_post_time > FOLLOW_UP_WINDOW:
        return None
    latest_listings = [listing for listing in listings if listing.listed_at == latest_post_time]
    return await _parse_update(context, message.text, message.sent_at, latest_listings)


def _is_second_location(update: Update) -> bool:
    """Without a reply or a word such as "moved", another location announces another event."""
    return update.kind == "location" and any(entry.details.location for entry in update.occurrences)


async def _apply_update(
    context: Context, message: Message, update: Update, sent_at: datetime, change_id: str
) -> bool:
    """Return False if the author may not make the change."""
    author_context = await build_user_context(context, message.author_id)
    is_gone = update.kind == "gone" and not message.from_bot
    started = [entry for entry in update.occurrences if is_gone and entry.details.start <= sent_at]
    allowed = started or [
        entry
        for entry in update.occurrences
        if entry.listing.is_owned_by(message.author_id)
        or (author_context and await can_change(author_context, entry.listing))
    ]
    if not allowed:
        return False
    if update.is_ambiguous:
        until = max(entry.listing.retained_until for entry in allowed)
        await send_reply_once(
            context, message, build_ambiguity_card(allowed), change_id, kind=Notice.UPDATE, until=until
        )
        return True
    if (
        update.schedule
        and update.schedule.needs_time_zone
        and not (await context.get_server_settings()).time_zone
    ):
        await request_time_zone(context, message)
        return True
    targets = []
    for occurrence in allowed:
        if started:  # food that is gone is gone for every cross-post, whoever posted it
            targets += await list_duplicates(context, occurrence)
        else:
            targets.append(occurrence._replace(day=None) if update.is_whole_series else occurrence)
            if author_context:
                targets += await list_change_targets(
                    author_context, occurrence, whole_series=update.is_whole_series
                )
    edit = _select_edit(update, Status.GONE if started else Status.CANCELLED)
    changes = await context.services.board.edit_events(targets, edit, change_id=change_id, notify=not started)
    await update_reactions(context, changes)
    return True


def _select_edit(update: Update, end_status: Status) -> EventEdit:
    if update.kind in ("cancelled", "gone"):
        return partial(end_event, status=end_status)
    if update.kind == "still-on":
        return restore_event
    location = update.location and normalize_line(update.location, MAX_LOCATION_LENGTH)
    return partial(correct_event, correction=Correction(update.schedule, location))
