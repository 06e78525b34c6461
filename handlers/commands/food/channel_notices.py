"""Posts in a listing's channel: the role mention for a new event, and the notice that a series expires."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from common.errors import TransientError
from handlers.commands.food.access import is_board_enabled, list_duplicates, require_server
from handlers.commands.food.cards import (
    build_action_button,
    build_event_card,
    build_member_buttons,
    build_owner_buttons,
)
from handlers.commands.food.formatting import format_day, format_link
from handlers.core.cards import Card
from handlers.core.context import Context
from handlers.core.dispatch import remove_unsupported_controls
from handlers.core.platform import Capability
from services.board.fan_out import PINGS_PER_HOUR, get_hourly_limit
from services.board.listing import Status
from services.board.notices import Notice
from services.board.outbox import Delivery

RENEWAL_NOTICE_PERIOD = timedelta(weeks=1)


async def send_ping(context: Context, delivery: Delivery) -> None:
    """Mention the food role once per message, and once per event however often it is cross-posted."""
    services, server = context.services, require_server(context)
    role_id = (await context.get_server_settings()).food_role_id
    listing = await services.board.get_listing(delivery.subject) if role_id else None
    occurrence = listing and listing.next_occurrence
    if not (
        role_id
        and server.role_notifier
        and occurrence
        and occurrence.is_active
        and await is_board_enabled(context)
    ):
        return
    listing, origin = occurrence.listing, occurrence.listing.origin
    duplicates = [entry.listing for entry in await list_duplicates(context, occurrence)]
    # A post in a private channel does not replace the ping for a later post that more members can read.
    first_post = next(
        entry for entry in duplicates if entry.origin.public or entry.origin.channel_id == origin.channel_id
    )
    hourly_limit = get_hourly_limit(PINGS_PER_HOUR, occurrence.details)
    claim = (server.id, Notice.PING, first_post.message_hash)
    if not await services.notifications.claim_notice(*claim, occurrence.details.end, hourly_limit):
        return
    siblings = (
        await services.board.list_active_listings(
            server.id, channel_id=origin.channel_id, message_id=origin.message_id
        )
        if origin.message_id
        else []
    )
    footer = f"/food list has {len(siblings) - 1} more from this message." if len(siblings) > 1 else ""
    card = build_event_card(
        occurrence, [*build_member_buttons(listing), *build_owner_buttons(occurrence)], footer
    )
    try:
        await server.role_notifier.mention_role(
            role_id, origin.channel_id, remove_unsupported_controls(context, card)
        )
    except TransientError:
        await services.notifications.release_notice(*claim)
        raise


async def send_renewal_notice(context: Context, delivery: Delivery) -> Delivery | None:
    """Offer Renew once, `RENEWAL_NOTICE_PERIOD` before a series that could continue expires."""
    listing = await context.services.board.get_listing(delivery.subject)
    recurrence = listing and listing.status is Status.ACTIVE and listing.details.recurrence
    if not (listing and recurrence and recurrence.is_renewable(listing.details.start)):
        return None
    details, origin, expiry = listing.details, listing.origin, recurrence.expires_at.isoformat()
    if (due_at := details.final_end - RENEWAL_NOTICE_PERIOD) > datetime.now(UTC):
        return replace(delivery, due_at=due_at)
    if delivery.state != expiry and origin.owner_id and await is_board_enabled(context):
        card = Card(
            f"Is this continuing? {details.full_title}",
            [
                f"It leaves the board after {format_day(details.final_end.date())}, "
                "unless the poster or a moderator renews it. ",
                *format_link(origin.link),
            ],
            controls=[build_action_button("Renew", "renew", listing, "good")],
        )
        if not context.supports_capability(Capability.CHANNEL_POSTS):
            await context.adapter.send_direct_message(
                origin.owner_id, card, f"{delivery.idempotency_key}:{expiry}"
            )
        elif channel_context := await context.adapter.build_context(origin.server_id, origin.channel_id):
            await channel_context.channel.send_card(card)
    return replace(delivery, state=expiry, due_at=listing.retained_until)
