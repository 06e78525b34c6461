"""Resolves a reply to the occurrences that it cancels, corrects or ends."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from common.dates import DateOrder
from nlp.food.replies import ListedEvent, Reply, ReplyKind, parse_reply
from nlp.temporal.types import Schedule
from services.board.listing import Listing, Occurrence, Status


@dataclass(frozen=True)
class Update:
    """What a reply states. If `is_ambiguous`, it is about an unidentified one of `occurrences`."""

    kind: ReplyKind
    occurrences: Sequence[Occurrence]
    is_ambiguous: bool = False
    is_whole_series: bool = False
    names_event: bool = False
    schedule: Schedule | None = None
    location: str | None = None


def parse_update(
    text: str, sent_at: datetime, listings: Sequence[Listing], time_zone: str, date_order: DateOrder
) -> Update | None:
    """Interpret `text` as a reply to the message of `listings`. Returns None if it is about none of them."""

    def parse_against(occurrences: Sequence[Occurrence]) -> Reply:
        events = [
            ListedEvent(
                entry.to_schedule(),
                entry.details.name or None,
                entry.details.location or None,
                entry.details.foods,
            )
            for entry in occurrences
        ]
        return parse_reply(text, sent_at, events, time_zone, date_order)

    candidates = [
        occurrence
        for listing in listings
        if listing.status is not Status.NOT_FOOD
        and (occurrence := next(listing.iter_occurrences(sent_at, include_skipped=True), None))
    ]
    reply = parse_against(candidates)
    if reply.kind is ReplyKind.UNRELATED:
        return None
    if not reply.event_indices:
        # Only an ended event can be "still on", and only an open one can be ended or moved.
        is_restore = reply.kind is ReplyKind.STILL_ON
        candidates = [
            entry for entry in candidates if (not entry.is_active if is_restore else entry.listing.is_open)
        ]
        if not (narrowed := parse_against(candidates)).event_indices:
            return Update(reply.kind, candidates, is_ambiguous=True) if len(candidates) > 1 else None
        reply = narrowed
    selected = (
        _select_occurrence(candidates[index].listing, reply, sent_at) for index in reply.event_indices
    )
    occurrences = [occurrence for occurrence in selected if occurrence]
    if not occurrences:
        return None
    # A corrected time is relative to the selected occurrence, which may not be the series' next one.
    schedule = reply.schedule and (parse_against(occurrences).schedule or reply.schedule)
    is_whole_series = reply.is_whole_series and reply.kind is not ReplyKind.GONE
    if schedule and occurrences[0].day:
        has_new_rule = schedule.rrule not in (None, occurrences[0].to_schedule().rrule)
        is_whole_series = has_new_rule or (is_whole_series and schedule.rrule is not None)
    elif reply.location and not occurrences[0].listing.details.location:
        is_whole_series = reply.occurrence_date is None
    return Update(
        reply.kind, occurrences, False, is_whole_series, reply.names_event, schedule, reply.location
    )


def _select_occurrence(listing: Listing, reply: Reply, sent_at: datetime) -> Occurrence | None:
    """Return the occurrence on the date that `reply` names, or else the next one, even if it is skipped.

    A second "cancelled" or "all gone" therefore refers to the same occurrence as the first.
    """
    for occurrence in listing.iter_occurrences(sent_at, include_skipped=True):
        dates = (None, occurrence.day, occurrence.details.start.date())
        if occurrence.day is None or reply.occurrence_date in dates:
            return occurrence
    return None
