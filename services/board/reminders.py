"""Computes when a reminder is due. A reminder is a delivery that repeats for each occurrence."""

from datetime import UTC, datetime

from services.board.listing import Listing, Occurrence, Status
from services.board.outbox import Delivery, DeliveryKind


def get_first_reminder(listing: Listing, user_id: str) -> Delivery | None:
    """Return a reminder of the next occurrence that has not begun, or None if there is none.

    It is due at the occurrence's `reminder_time`, or at its start if that time has passed.
    """
    now, state = datetime.now(UTC), ""
    for _, _, details in listing.iter_occurrences():
        if due_at := next((time for time in (details.reminder_time, details.start) if time > now), None):
            return Delivery(
                listing.origin.server_id, DeliveryKind.REMINDER, listing.id, user_id, "", state, due_at
            )
        state = details.start.isoformat()
    return None


def find_unreminded_occurrence(listing: Listing, state: str) -> Occurrence | None:
    """Return the next active occurrence, other than the one that starts at `state` and those before it."""
    reminded_start = datetime.fromisoformat(state) if state else None
    for occurrence in listing.iter_occurrences() if listing.status is Status.ACTIVE else ():
        start = occurrence.details.start
        if reminded_start is None or (start > reminded_start if occurrence.day else start != reminded_start):
            return occurrence
    return None
