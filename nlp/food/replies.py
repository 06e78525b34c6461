"""Classifies a reply to an announcement, and identifies the events to which it applies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from enum import StrEnum

from common.dates import DateOrder
from nlp.food.entities import ExtractedEntities
from nlp.food.reply_statements import Statement, find_statement
from nlp.food.reply_targets import ListedEvent, ReplyTargets
from nlp.temporal.form_input import update_schedule
from nlp.temporal.types import ReferenceTime, Schedule

__all__ = ["MAX_REPLY_CHARACTERS", "ListedEvent", "Reply", "ReplyKind", "parse_reply"]

MAX_REPLY_CHARACTERS = 400  # A longer message is treated as unrelated.


class ReplyKind(StrEnum):
    """What a reply states about an event."""

    CANCELLED = "cancelled"  # Includes a postponement without a new date.
    GONE = "gone"
    STILL_ON = "still-on"
    CORRECTION = "correction"  # `schedule`, `location` or both are set.
    LOCATION = "location"  # The reply is only a location.
    UNRELATED = "unrelated"


@dataclass(frozen=True, slots=True)
class Reply:
    """The interpretation of a reply. The caller decides whether its author may make the change."""

    kind: ReplyKind
    event_indices: tuple[int, ...] = ()
    """Indices into `events`. Empty if several events match and the reply does not identify one."""
    schedule: Schedule | None = None
    """The corrected times. It is None if `event_indices` is empty."""
    location: str | None = None
    occurrence_date: date | None = None
    """The date by which the reply identifies the event, which selects one occurrence of a series."""
    is_whole_series: bool = False
    names_event: bool = False
    """Whether the reply has a word of the event's name, foods or location."""


def parse_reply(
    text: str,
    sent_at: datetime,
    events: Sequence[ListedEvent],
    time_zone: str = "UTC",
    date_order: DateOrder = DateOrder.MONTH_FIRST,
) -> Reply:
    """Interpret `text` as a reply to the message that announced `events`."""
    if len(text) > MAX_REPLY_CHARACTERS or not events:
        return Reply(ReplyKind.UNRELATED)
    entities = ExtractedEntities(text, ReferenceTime.from_sent_at(sent_at, time_zone, date_order))
    targets = ReplyTargets(events, entities.reference)
    statement = find_statement(entities, targets.vocabulary, is_starred=text.count("*") == 1)
    indices = targets.select_events(statement) if statement else None
    if statement is None or indices is None:
        return Reply(ReplyKind.UNRELATED)
    return Reply(
        ReplyKind(statement.kind),
        indices,
        _correct_schedule(statement, [events[index] for index in indices], entities.reference),
        " ".join(statement.new_location.extract_text(text).replace("*", "").split())
        if statement.new_location
        else None,
        targets.find_occurrence_date(statement, indices),
        statement.is_whole_series,
        targets.is_named(statement, indices),
    )


def _correct_schedule(
    statement: Statement, events: list[ListedEvent], reference: ReferenceTime
) -> Schedule | None:
    if len(events) != 1:
        return None
    current = events[0].schedule
    if statement.delay:
        return replace(current, start=current.start + statement.delay, end=current.end + statement.delay)
    return update_schedule(current, statement.new_time, reference) if statement.new_time else None
