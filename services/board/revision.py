"""Pure functions that compute a listing's new state from an edited message or a user's action."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date

from nlp.temporal.types import Schedule
from services.board.details import EventDetails, get_time_fields
from services.board.duplicates import is_same_event
from services.board.listing import Change, Listing, Origin, Status

# Tried in order. A listing keeps its id, and so its buttons and reminders, for its best-matching event.
_MATCHERS: tuple[Callable[[EventDetails, EventDetails], bool], ...] = (
    lambda old, new: old.fingerprint == new.fingerprint,
    is_same_event,
    lambda old, new: (old.location, old.foods) == (new.location, new.foods),
    lambda old, new: old.start == new.start,
    lambda old, new: bool(old.foods) and old.foods == new.foods,
)
# Fields that are taken from an edited message together, if any of them has changed in it.
_TIME_FIELDS = ("start", "end", "timing", "end_stated", "recurrence")
_FIELD_GROUPS = (
    _TIME_FIELDS,
    ("location",),
    ("foods",),
    ("name",),
    ("diet",),
    ("probability", "awkwardness", "awkward_words", "needs_confirmation"),
)


@dataclass(frozen=True)
class Correction:
    """New values for an event. A None field is unchanged."""

    schedule: Schedule | None = None
    location: str | None = None
    foods: tuple[str, ...] | None = None
    name: str | None = None
    diet: tuple[str, ...] | None = None


def match_events(origin: Origin, listings: Sequence[Listing], events: Sequence[EventDetails]) -> list[Change]:
    """Return the changes that make a message's `listings` agree with the `events` that it now announces."""
    unmatched_listings = list(listings)
    unmatched_events = list({event.fingerprint: event for event in events}.values())
    pairs: list[tuple[Listing, EventDetails]] = []
    for matches in _MATCHERS:
        for event in list(unmatched_events):
            candidates = (
                old for old in unmatched_listings if matches(old.source_details or old.details, event)
            )
            if listing := next(candidates, None):
                pairs.append((listing, event))
                unmatched_listings.remove(listing)
                unmatched_events.remove(event)
    if len(unmatched_listings) == len(unmatched_events) == 1:
        pairs.append((unmatched_listings.pop(), unmatched_events.pop()))
    return [
        *(Change(listing, None) for listing in unmatched_listings),
        *(Change(listing, _merge_event(listing, event)) for listing, event in pairs),
        *(
            Change(None, Listing.from_details(origin, event))
            for event in unmatched_events
            if event.is_listable
        ),
    ]


def end_event(listing: Listing, day: date | None, status: Status) -> Listing:
    """Skip the occurrence on `day`, or give the whole listing `status` if `day` is None."""
    if not listing.is_open:
        return listing
    return _override_occurrence(listing, day, is_skipped=True) if day else replace(listing, status=status)


def restore_event(listing: Listing, day: date | None) -> Listing:
    """Reverse `end_event`, except for a listing that was marked as not food."""
    if listing.status in (Status.GONE, Status.CANCELLED):
        listing = replace(listing, status=Status.ACTIVE)
    return _override_occurrence(listing, day, is_skipped=False) if day else listing


def correct_event(listing: Listing, day: date | None, correction: Correction) -> Listing:
    """Apply `correction` to the occurrence on `day`, or to the whole listing if `day` is None.

    A new time reopens an ended event. It also confirms the listing, unless it is ambiguous itself.
    """
    schedule = correction.schedule
    if schedule:
        listing = restore_event(listing, day)
    if day:
        location = {} if correction.location is None else {"location": correction.location}
        return _override_occurrence(
            listing, day, **location, **(get_time_fields(schedule) if schedule else {})
        )
    values = {name: getattr(correction, name) for name in ("location", "foods", "name", "diet")}
    details = replace(listing.details, **{name: value for name, value in values.items() if value is not None})
    if schedule is None:
        return replace(listing, details=details)
    status = Status.UNCONFIRMED if schedule.is_ambiguous else Status.ACTIVE
    return replace(listing, details=details.apply_schedule(schedule), status=status)


def _override_occurrence(listing: Listing, day: date, **values: object) -> Listing:
    recurrence = listing.details.recurrence
    if recurrence is None:  # a concurrent edit turned the series into a single event
        return listing
    override = replace(recurrence.get_override(day), **values)  # type: ignore[arg-type]
    return replace(listing, details=replace(listing.details, recurrence=recurrence.set_override(override)))


def _merge_event(listing: Listing, event: EventDetails) -> Listing:
    """Take from `event` the fields that changed in the message, so that corrections of the others remain."""
    merged = replace(listing, source_details=event, source_fingerprint=event.fingerprint)
    is_corrected = listing.details.fingerprint != listing.source_fingerprint
    if listing.source_details is None and (is_corrected or not listing.is_open):
        return merged  # the previous extraction is unknown, so no change can be attributed to the message
    source = listing.source_details or listing.details
    values = {
        name: getattr(event, name)
        for group in _FIELD_GROUPS
        if any(getattr(source, name) != getattr(event, name) for name in group)
        for name in group
    }
    old_recurrence, new_recurrence = listing.details.recurrence, event.recurrence
    if "recurrence" in values and old_recurrence and new_recurrence:
        expires_at = max(old_recurrence.expires_at, new_recurrence.expires_at)
        values["recurrence"] = replace(
            new_recurrence, expires_at=expires_at, overrides=old_recurrence.overrides
        )
    status = listing.status
    if status is not Status.NOT_FOOD and event.start != source.start:
        status = Status.UNCONFIRMED if event.needs_confirmation else Status.ACTIVE
    elif status is Status.UNCONFIRMED and source.needs_confirmation and not event.needs_confirmation:
        status = Status.ACTIVE
    details = replace(listing.details, **values)
    snapshot = listing.snapshot if details.fingerprint == listing.details.fingerprint else None
    return replace(merged, details=details, status=status, snapshot=snapshot)
