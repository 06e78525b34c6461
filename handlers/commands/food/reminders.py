"""Remind me, Add to calendar, and the direct messages for members who have a reminder."""

import logging
from dataclasses import replace
from datetime import UTC, datetime

from common.errors import TransientError, UserError
from handlers.commands.food.access import (
    build_user_context,
    filter_readable,
    find_occurrence,
    list_duplicates,
    require_server,
)
from handlers.commands.food.browse import build_personal_card
from handlers.commands.food.cards import UPDATE_LABELS, build_action_button, build_event_card
from handlers.commands.food.formatting import format_link, format_summary
from handlers.core.cards import Card, File, InlineElement, Time, join_lines
from handlers.core.command import define_command
from handlers.core.context import Context
from handlers.core.platform import Capability
from services.board.fan_out import EventUpdate
from services.board.listing import Status
from services.board.outbox import Delivery, DeliveryKind
from services.board.reminders import find_unreminded_occurrence, get_first_reminder

log = logging.getLogger(__name__)


@define_command("food.remind", requires=Capability.DIRECT_MESSAGES)
async def add_reminder(context: Context, listing_id: str) -> Card:
    """Remind the user of the event, or of each occurrence of the series."""
    is_in_server = context.server is not None
    context, occurrence = await find_occurrence(context, listing_id)
    notifications, listing = context.services.notifications, occurrence.listing
    if (reminder := get_first_reminder(listing, context.user.id)) is None:
        raise UserError("It's too late for a reminder: that event has begun.")
    for duplicate in await list_duplicates(context, occurrence):
        if duplicate.listing.id != listing.id and (occurrence.day or not duplicate.day):
            await notifications.cancel_delivery(
                reminder.server_id, reminder.kind, duplicate.listing.id, reminder.user_id
            )
    await notifications.schedule_delivery(reminder)
    text: list[InlineElement] = [
        "I'll send you a direct message ",
        Time(reminder.due_at, "relative"),
        " and before each later date" if occurrence.day else "",
        ". I'll also tell you if it moves or is cancelled.",
    ]
    return replace(
        await build_personal_card(context, listing, has_back_button=is_in_server), text=text, tone="good"
    )


@define_command("food.unremind")
async def cancel_reminder(context: Context, listing_id: str) -> Card:
    """Delete the user's reminder, even if they can no longer read the listing."""
    if listing := await context.services.board.get_listing(listing_id):
        await context.services.notifications.cancel_delivery(
            listing.origin.server_id, DeliveryKind.REMINDER, listing_id, context.user.id
        )
    if (
        listing
        and listing.origin.server_id == context.server_id
        and listing.status is Status.ACTIVE
        and await filter_readable(context, [listing])
    ):
        return await build_personal_card(context, listing, "I won't remind you.")
    return Card("I won't remind you", tone="good")


@define_command("food.calendar")
async def download_calendar(context: Context, listing_id: str) -> Card:
    """Return the event or series as an iCalendar file with an alarm."""
    from services.board.calendar import build_calendar  # start-up boundary: icalendar

    _, (listing, _, _) = await find_occurrence(context, listing_id)
    download = File("free-food.ics", build_calendar([listing]), "The event, as a calendar file")
    return Card(listing.details.full_title, "Open the file to add it to your calendar.", download=download)


async def send_reminder(context: Context, delivery: Delivery) -> Delivery | None:
    """Send the reminder if it is due, and return it rescheduled. It is kept for updates until the end."""
    if (listing := await context.services.board.get_listing(delivery.subject)) is None:
        return None
    occurrence = find_unreminded_occurrence(listing, delivery.state)
    if occurrence and occurrence.details.reminder_time <= datetime.now(UTC):
        delivery = replace(delivery, state=occurrence.details.start.isoformat())
        controls = (
            [build_action_button("Stop these reminders", "unremind", listing)] if occurrence.day else []
        )
        card = build_event_card(occurrence, controls, "You asked me to remind you of this.")
        card = replace(card, title=f"Reminder: {occurrence.details.full_title}")
        await _send_if_readable(context, delivery, listing.origin.channel_id, card, delivery.state)
        occurrence = find_unreminded_occurrence(listing, delivery.state)
    return replace(
        delivery, due_at=occurrence.details.reminder_time if occurrence else listing.retained_until
    )


async def send_update(context: Context, delivery: Delivery) -> None:
    """Tell a member with a reminder that the event has moved, is cancelled or is back on."""
    update = EventUpdate.model_validate_json(delivery.payload)
    if update.details.end > datetime.now(UTC):
        lines = [
            format_summary(update.details),
            "All later dates are cancelled too." if update.ends_series else "",
            format_link(update.link),
        ]
        card = Card(
            f"{UPDATE_LABELS[update.kind]}: {update.details.full_title}",
            join_lines(filter(None, lines)),
            "good" if update.kind == "restored" else "warning",
            footer="You asked me to remind you of this event.",
        )
        await _send_if_readable(context, delivery, update.channel_id, card, update.id)


async def _send_if_readable(
    context: Context, delivery: Delivery, channel_id: str, card: Card, version: str
) -> None:
    user_context = await build_user_context(context, delivery.user_id)
    if not (user_context and await require_server(user_context).can_read(channel_id)):
        return
    try:
        await context.adapter.send_direct_message(
            delivery.user_id, card, f"{delivery.idempotency_key}:{version}"
        )
    except TransientError:
        raise
    except UserError as error:
        log.info("A %s was not delivered: %s", delivery.kind, error)


COMMANDS = (add_reminder, cancel_reminder, download_calendar)
