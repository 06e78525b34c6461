"""Enqueues the deliveries that a change of listings causes."""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from pydantic import BaseModel, Field
from sqlalchemy.ext.asyncio import AsyncConnection

from nlp.temporal.types import Timing
from services.board import outbox
from services.board.details import EventDetails
from services.board.duplicates import find_duplicates
from services.board.listing import Change, Listing, Occurrence, Status, UpdateKind
from services.board.listing_repository import find_listings
from services.board.notices import Notice, claim_notice
from services.board.outbox import Delivery, DeliveryKind
from services.board.subscriptions import find_subscriptions

PINGS_PER_HOUR = 3
ALERTS_PER_HOUR = 20


class EventUpdate(BaseModel):
    """What the members with a reminder are told. It is self-contained, because the listing may be deleted."""

    kind: UpdateKind
    details: EventDetails
    ends_series: bool
    channel_id: str
    link: str
    id: str = Field(default_factory=lambda: secrets.token_hex(8))


def get_hourly_limit(base_limit: int, details: EventDetails) -> int:
    """Return twice `base_limit` for leftovers, so that later events cannot exhaust their allowance."""
    return base_limit * (2 if details.timing is Timing.NOW else 1)


async def enqueue_effects(connection: AsyncConnection, changes: Sequence[Change], *, notify: bool) -> None:
    """Enqueue the effects of `changes`, which are in one server and already written.

    Without `notify`, nobody gets a message, but scheduled events and pinned boards are still updated.
    """
    server_id, now = changes[0].listing.origin.server_id, datetime.now(UTC)
    deliveries = []
    for change in changes:
        listing = change.listing
        if listing.scheduled_id is not None:
            deliveries.append(
                Delivery(server_id, DeliveryKind.SCHEDULED_EVENT, listing.id, "", listing.scheduled_id)
            )
        if listing.details.recurrence:
            deliveries.append(Delivery(server_id, DeliveryKind.RENEWAL, listing.id))
        if change.old:
            deliveries += await _update_reminders(connection, change, notify=notify)
    published = [occurrence for change in changes if (occurrence := _find_published_occurrence(change))]
    if notify and published:
        published.sort(key=lambda occurrence: occurrence.details.start)
        if published[0].listing.origin.owner_id:  # an import from a file pings nobody
            deliveries.append(Delivery(server_id, DeliveryKind.PING, published[0].listing.id))
        deliveries += await _build_alerts(connection, published)
    await outbox.enqueue_deliveries(connection, deliveries)
    await outbox.update_deliveries(
        connection, {"due_at": now}, server_id=server_id, kind=DeliveryKind.PINNED_BOARD
    )


def _find_published_occurrence(change: Change) -> Occurrence | None:
    """Return the next occurrence of a listing that is new or has just been confirmed."""
    old, new = change
    was_unpublished = old is None or old.status is Status.UNCONFIRMED
    return new.next_occurrence if new and new.status is Status.ACTIVE and was_unpublished else None


async def _build_alerts(connection: AsyncConnection, published: Sequence[Occurrence]) -> list[Delivery]:
    first, alerts = published[0], []
    server_id = first.listing.origin.server_id
    for user_id, subscription in (await find_subscriptions(connection, server_id)).items():
        matches = [entry for entry in published if subscription.event_filter.matches_event(entry.details)]
        if matches and not first.listing.is_owned_by(user_id):
            alerts.append(
                Delivery(server_id, DeliveryKind.ALERT, matches[0].listing.id, user_id, str(len(matches) - 1))
            )
    hourly_limit = get_hourly_limit(ALERTS_PER_HOUR, first.details)
    if alerts and await claim_notice(
        connection, server_id, Notice.ALERT, first.listing.id, None, hourly_limit
    ):
        return alerts
    return []


async def _update_reminders(connection: AsyncConnection, change: Change, *, notify: bool) -> list[Delivery]:
    """Make the listing's reminders due, so that each is rescheduled, and return the updates to send."""
    listing, now = change.listing, datetime.now(UTC)
    key = {"server_id": listing.origin.server_id, "kind": DeliveryKind.REMINDER, "subject": listing.id}
    reminders = await outbox.find_deliveries(connection, **key)
    if not reminders:
        return []
    await outbox.update_deliveries(connection, {"due_at": now}, **key)
    if change.new is None and (duplicate := await _find_identical_listing(connection, listing)):
        return [replace(reminder, subject=duplicate.id, due_at=now) for reminder in reminders]
    if not (notify and (difference := _find_update(change))):
        return []
    kind, occurrence = difference
    is_whole_series = kind == "cancelled" and not (change.new and change.new.is_open)
    update = EventUpdate(
        kind=kind,
        details=occurrence.details,
        ends_series=is_whole_series and occurrence.day is not None,
        channel_id=listing.origin.channel_id,
        link=listing.origin.link if change.new else "",
    )
    if kind != "cancelled" and occurrence.details.reminder_time <= now:
        # The update serves as the reminder, which would otherwise follow it immediately.
        await outbox.update_deliveries(connection, {"state": occurrence.details.start.isoformat()}, **key)
    subject, payload = f"{listing.id}:{occurrence.day or ''}", update.model_dump_json()
    return [
        Delivery(entry.server_id, DeliveryKind.UPDATE, subject, entry.user_id, payload) for entry in reminders
    ]


async def _find_identical_listing(connection: AsyncConnection, listing: Listing) -> Listing | None:
    """Return a cross-post that inherits the reminders: a public one, which their users can also read."""
    if (occurrence := listing.next_occurrence) is None:
        return None
    listings = await find_listings(connection, server_id=listing.origin.server_id, status=Status.ACTIVE)
    for duplicate, _, _ in find_duplicates(occurrence, listings):
        is_readable = duplicate.origin.public or duplicate.origin.channel_id == listing.origin.channel_id
        if duplicate.id != listing.id and is_readable:
            return duplicate
    return None


def _find_update(change: Change) -> tuple[UpdateKind, Occurrence] | None:
    """A listing that awaits confirmation is announced once it is confirmed."""
    if change.new and change.new.status is Status.UNCONFIRMED:
        return None
    if occurrence := _find_published_occurrence(change):
        return "moved", occurrence
    return change.compare_occurrences()
