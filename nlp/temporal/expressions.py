"""The set of temporal values that describe one event."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta

from nlp.temporal.values import (
    DateSpecificity,
    DateValue,
    Duration,
    EndBound,
    Frequency,
    Instant,
    Mention,
    Period,
    Recurrence,
    TimeRange,
)
from nlp.text.span import Span


@dataclass(slots=True)
class TemporalExpression:
    """The values that together state when one event occurs, and the `spans` of their mentions."""

    date: DateValue | None = None
    time: TimeRange | None = None
    instant: Instant | None = None
    end: EndBound | None = None
    duration: Duration | None = None
    period: Period | None = None
    recurrence: Recurrence | None = None
    spans: list[Span] = field(default_factory=list)
    is_ambiguous: bool = False
    is_immediate: bool = False
    """Whether the text says that the event is in progress."""

    @classmethod
    def from_mention(cls, mention: Mention) -> TemporalExpression:
        """Return an expression with the single value of `mention`. A non-event time sets no field."""
        expression = cls(spans=[Span(mention.start, mention.end)])
        match mention.value:
            case DateValue():
                expression.date = mention.value
            case TimeRange():
                expression.time = mention.value
            case Instant():
                expression.instant = mention.value
            case EndBound():
                expression.end = mention.value
            case Duration():
                expression.duration = mention.value
            case Period():
                expression.period = mention.value
            case Recurrence():
                expression.recurrence = mention.value
        return expression

    @property
    def has_time(self) -> bool:
        return bool(self.time or self.instant)

    @property
    def is_recurring(self) -> bool:
        return bool(self.recurrence and not self.recurrence.is_adjective)

    @property
    def has_date(self) -> bool:
        return bool(self.date or (self.recurrence and self.recurrence.weekdays))

    def merge_expression(self, other: TemporalExpression) -> None:
        """Fill the missing values from `other`. Of two dates, the more specific one is kept."""
        previous_values = self._get_values()
        self.is_immediate |= other.is_immediate
        if self.date and other.date:
            preferred = max(self.date, other.date, key=lambda value: value.specificity)
            day_part = self.date.day_part or (None if self.has_time else other.date.day_part)
            self.date = replace(preferred, day_part=day_part)
        if self.time and other.time and self.has_same_time(other):
            start = self.time.start if self.time.start.has_meridiem else other.time.start
            self.time = TimeRange(start, self.time.end or other.time.end, self.time.zone or other.time.zone)
        if self.recurrence and other.recurrence:
            self.recurrence = _merge_recurrences(self.recurrence, other.recurrence)
        self.date, self.time = self.date or other.date, self.time or other.time
        self.instant, self.end = self.instant or other.instant, self.end or other.end
        self.duration, self.period = self.duration or other.duration, self.period or other.period
        self.recurrence = self.recurrence or other.recurrence
        if self.period:
            self.apply_period(self.period)
        if previous_values != self._get_values():
            self.spans += other.spans
            self.is_ambiguous |= other.is_ambiguous

    def has_same_date(self, other: TemporalExpression) -> bool:
        """Return whether the dates agree. "This Friday" agrees with any date that is a Friday."""
        if not (self.date and other.date):
            return not self._get_weekdays().isdisjoint(other._get_weekdays())
        lower, higher = sorted((self.date.specificity, other.date.specificity))
        if lower is DateSpecificity.WEEKDAY != higher:
            return self.date.date.weekday() == other.date.date.weekday()
        return self.date.date == other.date.date

    def has_same_time(self, other: TemporalExpression) -> bool:
        """Return False only if both expressions have a start time and the times differ."""
        if self.time and other.time:
            return not set(self.time.start.candidate_minutes).isdisjoint(other.time.start.candidate_minutes)
        return not (self.instant and other.instant) or self.instant == other.instant

    def apply_period(self, period: Period) -> None:
        """Move a bare weekday into the week `period`, or a bare day number into the month `period`."""
        value = self.date
        if value is None or value.floats_within is not period.unit:
            return
        with suppress(ValueError):  # The month does not have that day.
            if period.unit is Frequency.WEEKLY:
                moved_date = period.first_date + timedelta(days=(value.date - period.first_date).days % 7)
            else:
                moved_date = period.first_date.replace(day=value.date.day)
            last_date = value.last_date and value.last_date + (moved_date - value.date)
            self.date = replace(value, date=moved_date, last_date=last_date, floats_within=None)

    def _get_weekdays(self) -> set[int]:
        return (
            {self.date.date.weekday()}
            if self.date
            else set(self.recurrence.weekdays if self.recurrence else ())
        )

    def _get_values(self) -> tuple[object, ...]:
        return self.date, self.time, self.instant, self.end, self.duration, self.period, self.recurrence


def _merge_recurrences(first: Recurrence, second: Recurrence) -> Recurrence:
    """Combine "biweekly" with "on Thursdays": the pattern that names weekdays takes the larger interval."""
    preferred, other = sorted((first, second), key=lambda value: (not value.weekdays, value.is_adjective))
    interval = max(preferred.interval, other.interval if other.frequency is preferred.frequency else 1)
    return replace(preferred, interval=interval, day_part=preferred.day_part or other.day_part)
