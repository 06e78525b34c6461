"""Resolves a temporal expression to a schedule, with an RFC 5545 rule if it has several occurrences."""

from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from itertools import islice
from zoneinfo import ZoneInfo

from dateutil.rrule import rrulestr

from nlp.temporal.expressions import TemporalExpression
from nlp.temporal.grouping import resolve_end_date
from nlp.temporal.schedule import get_local_now, resolve_occurrence
from nlp.temporal.types import ReferenceTime, Schedule
from nlp.temporal.values import (
    WEEKDAY_CODES,
    WORKING_DAYS,
    DateSpecificity,
    DateValue,
    DayPart,
    Frequency,
    Recurrence,
)

MAX_COUNTED_OCCURRENCES = 100
_DAILY = Recurrence(Frequency.DAILY)


@dataclass(frozen=True, slots=True)
class _Series:
    recurrence: Recurrence
    first_date: date
    last_date: date | None
    is_ambiguous: bool


def resolve_schedule(
    expression: TemporalExpression, reference: ReferenceTime, hint: DayPart | None = None
) -> Schedule:
    """Resolve `expression`. For a series, `start` is the first occurrence that is not yet over.

    `hint` selects between morning and evening for a time without am or pm.
    """
    now = get_local_now(expression, reference)
    series = _find_series(expression, now.date())
    if series is None:
        schedule = resolve_occurrence(expression, reference, hint)
        return (
            replace(schedule, is_ambiguous=True) if _has_imprecise_date(expression, now.date()) else schedule
        )
    day_part = (expression.date and expression.date.day_part) or series.recurrence.day_part
    end = replace(expression.end, date=None) if expression.end and expression.end.clock else None

    def resolve_date(day: date) -> Schedule:
        # Resolving from the previous day stops the time of sending from selecting am or pm.
        eve = replace(reference, now=datetime.combine(day - timedelta(days=1), time(), reference.now.tzinfo))
        value = DateValue(day, DateSpecificity.CALENDAR, day_part)
        return resolve_occurrence(replace(expression, date=value, end=end, instant=None), eve, hint)

    dates = _list_dates(series, now.date())
    schedule = resolve_date(dates[0] if dates else series.first_date)
    if len(dates) > 1 and _is_over(schedule, now):
        dates = dates[1:]
        schedule = resolve_date(dates[0])
    if series.recurrence.count:
        dates = dates[: series.recurrence.count]
        series = replace(series, last_date=dates[-1] if dates else None)
    schedule = replace(schedule, is_ambiguous=schedule.is_ambiguous or series.is_ambiguous or not dates)
    if len(dates) < 2:
        return schedule
    zone = now.tzinfo if isinstance(now.tzinfo, ZoneInfo) else reference.now.tzinfo
    start = schedule.start.astimezone(zone)
    return replace(
        schedule,
        start=start,
        end=schedule.end.astimezone(zone),
        rrule=_format_rrule(series, zone),
        time_zone=str(zone),
        # "Fridays at midnight" starts on a Saturday, which the rule's weekdays do not include.
        is_ambiguous=schedule.is_ambiguous or (start.date() != dates[0] and bool(series.recurrence.weekdays)),
    )


def _is_over(schedule: Schedule, now: datetime) -> bool:
    is_end_known = schedule.end_stated or schedule.start.time() == time()
    return (schedule.end if is_end_known else schedule.start) < now


def _has_imprecise_date(expression: TemporalExpression, today: date) -> bool:
    """Return whether `expression` has a time but names only a week or a month, or contradicts its period."""
    period, value = expression.period, expression.date
    if value is None:
        return not expression.instant and bool(period or expression.is_recurring)
    if period and value.specificity is DateSpecificity.WEEKDAY:
        return value.date < today or not period.first_date <= value.date <= period.last_date
    return False


def _find_series(expression: TemporalExpression, today: date) -> _Series | None:
    value, period = expression.date, expression.period
    recurrence = _find_recurrence(expression)
    if recurrence is None:
        return None
    first_date = value.date if value else max(today, period.first_date) if period else today
    last_date = _find_last_date(expression, first_date)
    is_ambiguous = bool(value and value.is_ambiguous)
    if value and value.last_date and value.floats_within is Frequency.WEEKLY:
        # On a Wednesday, "Monday to Friday" can be the current or the next week.
        is_ambiguous |= today + timedelta(weeks=1) < value.last_date
        if recurrence.frequency is Frequency.WEEKLY and not recurrence.weekdays:
            day_count = (value.last_date - value.date).days + 1
            weekdays = tuple(sorted((value.date.weekday() + offset) % 7 for offset in range(day_count)))
            return _Series(replace(recurrence, weekdays=weekdays), today, None, False)
    elif value and value.last_date and not expression.is_recurring:
        is_ambiguous |= (
            value.specificity is DateSpecificity.WEEKDAY and value.date.weekday() == 5
        )  # "weekend"
    if recurrence.frequency is not Frequency.DAILY and not recurrence.weekdays:
        if value is None:
            return None
        is_ambiguous |= recurrence.frequency is Frequency.MONTHLY and value.floats_within is Frequency.WEEKLY
    return _Series(recurrence, first_date, last_date, is_ambiguous)


def _find_recurrence(expression: TemporalExpression) -> Recurrence | None:
    """Return the stated recurrence, or the daily one that a time of day with a range of dates implies."""
    value, time_range, end = expression.date, expression.time, expression.end
    if expression.instant and not expression.is_recurring:
        return None
    if expression.is_recurring:
        return expression.recurrence
    if value and value.last_date:
        return _DAILY if time_range or value.day_part else None
    if time_range and end and end.date and not end.clock and (time_range.end or not value):
        return _DAILY  # "9-11am until Friday"
    if time_range and expression.duration and timedelta(days=1) < expression.duration.length:
        return _DAILY  # "at noon for three days"
    if expression.period and expression.period.is_every_day and not value:
        return Recurrence(Frequency.WEEKLY, weekdays=WORKING_DAYS)
    return None


def _find_last_date(expression: TemporalExpression, first_date: date) -> date | None:
    value, end, duration = expression.date, expression.end, expression.duration
    if end and end.date:
        return resolve_end_date(DateValue(first_date, DateSpecificity.CALENDAR), end.date).date
    if value and value.last_date:
        return value.last_date
    if duration and duration.length > timedelta(days=1):
        return first_date + duration.length - timedelta(days=1)
    return expression.period.last_date if expression.period and not expression.period.is_start else None


def _list_dates(series: _Series, today: date) -> list[date]:
    """Return the first occurrence dates from `today`."""
    recurrence, start = series.recurrence, datetime.combine(series.first_date, time())
    if recurrence.interval > 1:  # The interval counts from the first matching date, not from its week.
        start = rrulestr(_format_pattern(replace(recurrence, interval=1)), dtstart=start)[0]
    occurrences = rrulestr(_format_pattern(recurrence), dtstart=start).xafter(
        datetime.combine(today, time()), inc=True
    )
    limit = min((recurrence.count or 2) + 1, MAX_COUNTED_OCCURRENCES)
    return [
        value.date() for value in islice(occurrences, limit) if value.date() <= (series.last_date or date.max)
    ]


def _format_pattern(recurrence: Recurrence) -> str:
    fields = [f"FREQ={recurrence.frequency}"]
    if recurrence.interval > 1:
        fields.append(f"INTERVAL={recurrence.interval}")
    if recurrence.weekdays:
        codes = [WEEKDAY_CODES[weekday] for weekday in recurrence.weekdays]
        prefixes = [str(ordinal) for ordinal in recurrence.ordinals] or [""]
        fields.append("BYDAY=" + ",".join(prefix + code for prefix in prefixes for code in codes))
    return ";".join(fields)


def _format_rrule(series: _Series, zone: tzinfo | None) -> str:
    pattern = _format_pattern(series.recurrence)
    if series.last_date is None:
        return pattern
    until = datetime.combine(series.last_date, time(23, 59, 59), zone)
    return f"{pattern};UNTIL={until.astimezone(UTC):%Y%m%dT%H%M%SZ}"
