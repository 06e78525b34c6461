"""Selects the announced events that a reply identifies by date, time, name, food or location."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from dateutil.rrule import rrulestr

from nlp.food.location_boundaries import STOP_WORDS
from nlp.food.reply_statements import Statement
from nlp.temporal.expressions import TemporalExpression
from nlp.temporal.types import ReferenceTime, Schedule
from nlp.temporal.values import DateValue, Frequency


@dataclass(frozen=True, slots=True)
class ListedEvent:
    """An event that the replied-to message announced."""

    schedule: Schedule
    name: str | None = None
    location: str | None = None
    foods: tuple[str, ...] = ()


class ReplyTargets:
    """Matches statements against `events`. `vocabulary` has the singular words that describe any of them."""

    def __init__(self, events: Sequence[ListedEvent], reference: ReferenceTime) -> None:
        self._events, self._reference = events, reference
        self._words = [
            _normalize_words(" ".join([event.name or "", event.location or "", *event.foods]))
            for event in events
        ]
        self.vocabulary = frozenset().union(*self._words)

    def select_events(self, statement: Statement) -> tuple[int, ...] | None:
        """Return the indices of the events meant, () if that is ambiguous, or None if it is none of them."""
        indices = [
            index for index in range(len(self._events)) if self._matches_time(index, statement.subject_time)
        ]
        if not indices:
            return None
        subject_words = _normalize_words(" ".join(statement.subject_words))
        best_overlap = max(len(subject_words & self._words[index]) for index in indices)
        indices = [index for index in indices if len(subject_words & self._words[index]) == best_overlap]
        if len(indices) == 1 or (statement.is_whole_series and statement.kind in ("cancelled", "still-on")):
            return tuple(indices)
        schedules = {index: self._events[index].schedule for index in indices}
        if statement.kind == "gone":
            indices = [
                index
                for index in indices
                if schedules[index].start <= self._reference.now < schedules[index].end
            ]
        elif statement.kind == "location":
            indices = [index for index in indices if not self._events[index].location]
        else:
            indices = [
                index
                for index in indices
                if schedules[index].rrule or schedules[index].end > self._reference.now
            ]
        if len({self._words[index] for index in indices}) != 1:
            return ()
        # The remaining events are occurrences of one series, so the reply is about the next one.
        return (min(indices, key=lambda index: schedules[index].start),)

    def is_named(self, statement: Statement, indices: tuple[int, ...]) -> bool:
        """Return whether `statement` identifies the events at `indices` without the context of a reply."""
        subject_words = _normalize_words(" ".join(statement.subject_words))
        return bool(indices) and all(subject_words & self._words[index] for index in indices)

    def find_occurrence_date(self, statement: Statement, indices: tuple[int, ...]) -> date | None:
        """Return the date of the occurrence that `statement` names, if it names one of a single event."""
        expression = statement.subject_time
        return self._find_date(indices[0], expression) if expression and len(indices) == 1 else None

    def _matches_time(self, index: int, expression: TemporalExpression | None) -> bool:
        if expression is None:
            return True
        start = self._events[index].schedule.start.astimezone(self._reference.now.tzinfo)
        if expression.time and start.hour * 60 + start.minute not in expression.time.start.candidate_minutes:
            return False
        return not (expression.date or expression.period) or self._find_date(index, expression) is not None

    def _find_date(self, index: int, expression: TemporalExpression) -> date | None:
        if expression.date:
            first_date, last_date = _get_date_range(expression.date, self._reference.today)
        elif expression.period:
            first_date, last_date = expression.period.first_date, expression.period.last_date
        else:
            return None
        schedule, zone = self._events[index].schedule, self._reference.now.tzinfo
        start = schedule.start.astimezone(zone)
        bounds = datetime.combine(first_date, time.min, zone), datetime.combine(last_date, time.max, zone)
        starts = (
            rrulestr(schedule.rrule, dtstart=start).between(*bounds, inc=True) if schedule.rrule else [start]
        )
        dates = (value.date() for value in starts if bounds[0] <= value <= bounds[1])
        return next(
            (day for day in dates if not expression.date or _matches_date(expression.date, day)), None
        )


def _get_date_range(value: DateValue, today: date) -> tuple[date, date]:
    """A bare weekday or day number can denote any such date in the next weeks."""
    return (
        (today, value.date + timedelta(weeks=8))
        if value.floats_within
        else (value.date, value.last_date or value.date)
    )


def _matches_date(value: DateValue, day: date) -> bool:
    if value.floats_within is Frequency.WEEKLY:
        return day.weekday() == value.date.weekday()
    return value.floats_within is None or day.day == value.date.day


def _normalize_words(text: str) -> frozenset[str]:
    words = re.findall(r"\w{2,}", text.lower())
    return frozenset(word.removesuffix("s") for word in words if word not in STOP_WORDS)
