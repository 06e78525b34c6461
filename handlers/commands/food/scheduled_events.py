"""Mirrors a listing in the platform's own event calendar."""

from dataclasses import replace

from common.errors import UserError
from handlers.commands.food.access import find_occurrence, list_duplicates, require_server
from handlers.commands.food.browse import build_personal_card
from handlers.core.cards import Card
from handlers.core.command import Access, define_command
from handlers.core.context import Context
from handlers.core.platform import Capability, EventScheduler, MessageNotFoundError, ScheduledEvent
from services.board.listing import Occurrence
from services.board.outbox import Delivery

_ALREADY_SCHEDULED_MESSAGE = "That is a server event already."


@define_command("food.schedule", access=Access.MANAGER, requires=Capability.SCHEDULED_EVENTS)
async def create_scheduled_event(context: Context, listing_id: str) -> Card:
    """Create a scheduled event that follows the listing."""
    context, occurrence = await find_occurrence(context, listing_id, for_change=True)
    server = require_server(context)
    assert server.event_scheduler
    if not occurrence.is_active:
        raise UserError("Confirm the event first.")
    if any(entry.listing.scheduled_id is not None for entry in await list_duplicates(context, occurrence)):
        raise UserError(_ALREADY_SCHEDULED_MESSAGE)
    if not await server.is_public_channel(occurrence.listing.origin.channel_id):
        raise UserError("Every member sees a server event, and this one's channel is not open to them all.")
    if (event_id := await _create_event(context, server.event_scheduler, occurrence)) is None:
        raise UserError(_ALREADY_SCHEDULED_MESSAGE)
    listing = replace(occurrence.listing, scheduled_id=event_id)
    return await build_personal_card(
        context, listing, "It is a server event now, which follows this listing."
    )


async def sync_scheduled_event(context: Context, delivery: Delivery) -> Delivery | None:
    """Update the scheduled event, or delete it if its listing is inactive, deleted or no longer public.

    A finished event cannot be edited, so a series gets a new one for each occurrence.
    """
    board, server, event_id = context.services.board, require_server(context), delivery.payload
    if (scheduler := server.event_scheduler) is None:
        return None
    listing = await board.get_listing(delivery.subject)
    occurrence = listing and listing.next_occurrence
    is_public = listing is not None and await server.is_public_channel(listing.origin.channel_id)
    if not (
        is_public and occurrence and occurrence.is_active and occurrence.listing.scheduled_id is not None
    ):
        if event_id:
            await scheduler.delete_event(event_id)
        if listing and listing.scheduled_id is not None:
            await board.replace_scheduled_id(listing, "" if is_public else None)
        return None
    event_id, day = occurrence.listing.scheduled_id, str(occurrence.day or "")
    if event_id and delivery.state in ("", day):
        try:
            await scheduler.save_event(_convert_occurrence(occurrence), event_id)
        except MessageNotFoundError:  # a manager deleted it
            await board.replace_scheduled_id(occurrence.listing, None)
            return None
    else:
        if event_id:
            await scheduler.delete_event(event_id)
        await _create_event(context, scheduler, occurrence)
    return replace(delivery, state=day, due_at=occurrence.details.end) if day else None


async def _create_event(context: Context, scheduler: EventScheduler, occurrence: Occurrence) -> str | None:
    """Return the new event's id, or None if the listing was concurrently deleted or linked to another."""
    event_id = await scheduler.save_event(_convert_occurrence(occurrence))
    is_linked = False
    try:
        is_linked = await context.services.board.replace_scheduled_id(occurrence.listing, event_id)
    finally:
        if not is_linked:
            await scheduler.delete_event(event_id)
    return event_id if is_linked else None


def _convert_occurrence(occurrence: Occurrence) -> ScheduledEvent:
    listing, _, details = occurrence
    return ScheduledEvent(
        details.full_title, details.location, details.start, details.end, listing.origin.link
    )


COMMANDS = (create_scheduled_event,)
