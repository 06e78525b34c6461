"""/food pin and /food digest: the board as a message in a channel."""

import hashlib
import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, time, timedelta
from typing import Annotated

from common.errors import TransientError, UserError
from handlers.commands.food.access import is_board_enabled, require_bot_access, require_server
from handlers.commands.food.cards import WHOLE_BOARD_BUTTON, build_event_field
from handlers.commands.food.formatting import PIZZA_EMOJI
from handlers.commands.food.time_zone import require_time_zone
from handlers.core.cards import Button, Card, CommandInvocation, Time
from handlers.core.command import Access, Option, define_command
from handlers.core.context import Context
from handlers.core.platform import Capability, MessageNotFoundError
from services.board.duplicates import deduplicate_occurrences
from services.board.form_fields import parse_clock
from services.board.listing import Occurrence
from services.board.outbox import Delivery, DeliveryKind
from services.board.subscriptions import get_next_daily_time

MAX_SHOWN_EVENTS = 10
REFRESH_INTERVAL = timedelta(minutes=10)  # a change of listings refreshes a pinned board immediately
MAX_DIGEST_DELAY = timedelta(hours=3)

log = logging.getLogger(__name__)


@define_command(
    "food pin",
    "Pin a board message here that updates itself",
    example="/food pin",
    access=Access.MANAGER,
    requires=Capability.CHANNEL_POSTS,
)
async def pin_board(context: Context) -> Card:
    """Post and pin the board in this channel, replacing any earlier one."""
    card = _build_pinned_card(await _list_shareable_occurrences(context))
    message_id = await context.channel.send_card(card, pin=True)
    await _clear_pinned_board(context)
    delivery = Delivery(
        require_server(context).id,
        DeliveryKind.PINNED_BOARD,
        context.channel.id,
        "",
        message_id,
        _hash_card(card, message_id),
    )
    await context.services.notifications.schedule_delivery(delivery)
    return Card(
        "The board is posted",
        "It updates itself, and shows only what this channel's readers may see. "
        "If I lack the permission to pin it, pin it by hand.",
        "good",
        controls=[Button("Stop updating it", CommandInvocation("food.unpin"), replaces=True)],
    )


@define_command("food.unpin", access=Access.MANAGER, requires=Capability.CHANNEL_POSTS)
async def unpin_board(context: Context) -> Card:
    """Stop updating this channel's board message. Deleting the message does the same."""
    await _clear_pinned_board(context)
    return Card("The board message is no longer updated", "You can delete it.", "good")


@define_command(
    "food digest",
    "Post the day's free food here every morning",
    example="/food digest at: 8am",
    access=Access.MANAGER,
    requires=Capability.CHANNEL_POSTS,
)
async def schedule_digest(
    context: Context, at: Annotated[str, Option("The time of day, such as 8am, or off")] = "8am"
) -> Card:
    """Schedule this channel's daily digest, or cancel it if `at` is "off"."""
    notifications, server_id, channel_id = (
        context.services.notifications,
        require_server(context).id,
        context.channel.id,
    )
    if at.strip().lower() == "off":
        await notifications.cancel_delivery(server_id, DeliveryKind.DIGEST, channel_id)
        return Card("The digest is off in this channel", tone="good")
    await require_bot_access(context, channel_id)
    clock, time_zone = parse_clock(at, "at"), await require_time_zone(context)
    due_at = get_next_daily_time(clock, time_zone, datetime.now(UTC))
    await notifications.schedule_delivery(
        Delivery(server_id, DeliveryKind.DIGEST, channel_id, "", clock.isoformat(), due_at=due_at)
    )
    return Card(
        f"Digest at {clock:%H:%M} ({time_zone})",
        ["I'll post each day's free food here, starting ", Time(due_at), ". A day without any gets no post."],
        "good",
        controls=[Button("Turn it off", CommandInvocation("food digest", {"at": "off"}), replaces=True)],
    )


async def refresh_pinned_board(context: Context, delivery: Delivery) -> Delivery | None:
    """Edit the board message if its content has changed, and return the next refresh."""
    due_at = datetime.now(UTC) + REFRESH_INTERVAL
    if (channel_context := await context.adapter.build_context(delivery.server_id, delivery.subject)) is None:
        return replace(delivery, due_at=due_at)
    occurrences = await _list_shareable_occurrences(channel_context)
    card = _build_pinned_card(occurrences)
    if (card_hash := _hash_card(card, delivery.payload)) != delivery.state:
        try:
            await channel_context.channel.edit_card(delivery.payload, card)
            delivery = replace(delivery, state=card_hash)
        except MessageNotFoundError:
            return None
    return replace(delivery, due_at=min([due_at, *(entry.details.end for entry in occurrences)]))


async def send_digest(context: Context, delivery: Delivery) -> Delivery | None:
    """Post the rest of the day's events, unless the post is more than `MAX_DIGEST_DELAY` late."""
    now, time_zone = datetime.now(UTC), await require_time_zone(context)
    channel_context = await context.adapter.build_context(delivery.server_id, delivery.subject)
    if channel_context and now - delivery.due_at <= MAX_DIGEST_DELAY:
        midnight = get_next_daily_time(time(), time_zone, now)
        occurrences = [
            entry
            for entry in await _list_shareable_occurrences(channel_context)
            if entry.details.start < midnight
        ]
        try:
            if occurrences:
                await channel_context.channel.send_card(_build_list_card("Free food today", occurrences))
        except MessageNotFoundError:
            return None
        except TransientError:
            raise
        except UserError as error:
            log.info("A digest was not posted: %s", error)
    return replace(delivery, due_at=get_next_daily_time(time.fromisoformat(delivery.payload), time_zone, now))


async def _list_shareable_occurrences(context: Context) -> list[Occurrence]:
    """Return the next occurrences that every reader of `context.channel` may see."""
    server, channel = require_server(context), context.channel
    listings = (
        await context.services.board.list_active_listings(server.id)
        if await is_board_enabled(context)
        else []
    )
    shareable_ids = {
        channel_id
        for channel_id in {listing.origin.channel_id for listing in listings}
        if channel_id in (channel.id, channel.parent_channel_id)
        or await server.can_repost(channel_id, channel.id)
    }
    occurrences = (
        listing.next_occurrence for listing in listings if listing.origin.channel_id in shareable_ids
    )
    return deduplicate_occurrences(filter(None, occurrences))


async def _clear_pinned_board(context: Context) -> None:
    """Blank the message, because a board that is no longer updated would become wrong."""
    notifications, server_id = context.services.notifications, require_server(context).id
    for delivery in await notifications.list_deliveries(
        server_id, DeliveryKind.PINNED_BOARD, subject=context.channel.id
    ):
        await notifications.cancel_delivery(server_id, delivery.kind, delivery.subject)
        with suppress(UserError):
            await context.channel.edit_card(
                delivery.payload, Card("This board is no longer updated", controls=[WHOLE_BOARD_BUTTON])
            )


def _build_pinned_card(occurrences: Sequence[Occurrence]) -> Card:
    card = _build_list_card("Free food, now and next", occurrences)
    return replace(
        card,
        text="" if occurrences else "Nothing right now.",
        footer=f"{card.footer} This message updates itself.".strip(),
    )


def _build_list_card(title: str, occurrences: Sequence[Occurrence]) -> Card:
    hidden_count = len(occurrences) - MAX_SHOWN_EVENTS
    return Card(
        f"{PIZZA_EMOJI} {title}",
        fields=[build_event_field(entry, relative=False) for entry in occurrences[:MAX_SHOWN_EVENTS]],
        controls=[WHOLE_BOARD_BUTTON],
        footer=f"And {hidden_count} more." if hidden_count > 0 else "",
    )


def _hash_card(card: Card, message_id: str) -> str:
    return hashlib.blake2b(ascii((message_id, card)).encode(), digest_size=8).hexdigest()


COMMANDS = (pin_board, unpin_board, schedule_digest)
