"""Resolves a temporal expression to the start and end of a single occurrence."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo

from nlp.temporal.expressions import TemporalExpression
from nlp.temporal.grouping import resolve_end_date
from nlp.temporal.types import DEFAULT_DURATION, ReferenceTime, Schedule, Timing
from nlp.temporal.values import (
    MINUTES_PER_DAY,
    NOON_MINUTES,
    ClockTime,
    DateSpecificity,
    DateValue,
    DayPart,
    EndBound,
    TimeRange,
)

LEFTOVERS_DURATION = timedelta(hours=1)
_MIN_MORNING_MINUTES = 9 * 60  # Without a hint, "at 8" is in the evening and "at 9" is in the morning.
_MIN_DAYTIME_MINUTES = 7 * 60


def get_local_now(expression: TemporalExpression, reference: ReferenceTime) -> datetime:
    """Return the reference time in the zone that `expression` names, or else in the reference zone."""
    zone = _get_named_zone(expression)
    return reference.now.astimezone(zone) if zone else reference.now


def resolve_occurrence(
    expression: TemporalExpression, reference: ReferenceTime, hint: DayPart | None = None
) -> Schedule:
    """Resolve `expression`, ignoring its recurrence. Without a date or a time it starts at `reference.now`.

    `hint` selects between morning and evening for a time without am or pm.
    """
    start, default_end, timing = _resolve_start(expression, get_local_now(expression, reference), hint)
    stated_end = _resolve_end(expression, start)
    is_local = (
        expression.instant.is_local
        if expression.instant
        else timing is not Timing.NOW or bool(expression.date)
    )
    is_local |= bool(expression.end and not expression.end.instant)
    # The conversion through UTC normalizes a local time that a daylight-saving transition skips.
    start, end = (
        value.astimezone(UTC).astimezone(reference.now.tzinfo) for value in (start, stated_end or default_end)
    )
    return Schedule(
        start,
        end,
        timing,
        end_stated=stated_end is not None,
        needs_time_zone=is_local and _get_named_zone(expression) is None,
        is_ambiguous=expression.is_ambiguous or bool(expression.date and expression.date.is_ambiguous),
    )


def combine_local_time(day: date, minutes: int, zone: tzinfo | None) -> datetime:
    """Return the local time `minutes` after the midnight that starts `day`, at that day's UTC offset."""
    return datetime.combine(day, time(), zone) + timedelta(minutes=minutes)


def _get_named_zone(expression: TemporalExpression) -> tzinfo | None:
    return (expression.time and expression.time.zone) or (expression.end and expression.end.zone) or None


def _resolve_start(
    expression: TemporalExpression, now: datetime, hint: DayPart | None
) -> tuple[datetime, datetime, Timing]:
    """Return the start, the default end and the timing."""
    value = expression.date
    if expression.instant:
        start = expression.instant.time.astimezone(now.tzinfo)
        return start, _add_elapsed_time(start, DEFAULT_DURATION), Timing.STATED
    if expression.time:
        start = _resolve_start_time(expression.time, value, now, hint)
        return start, _add_elapsed_time(start, DEFAULT_DURATION), Timing.STATED
    if value is None or (value.date == now.date() and (expression.end or expression.duration)):
        return now, _add_elapsed_time(now, LEFTOVERS_DURATION), Timing.NOW
    if value.day_part:
        start, end = (combine_local_time(value.date, 60 * hour, now.tzinfo) for hour in value.day_part.value)
        if value.date == now.date():
            start, end = max(start, now), max(end, _add_elapsed_time(now, LEFTOVERS_DURATION))
        return start, end, Timing.APPROXIMATE
    end = combine_local_time(value.last_date or value.date, MINUTES_PER_DAY, now.tzinfo)
    return combine_local_time(value.date, 0, now.tzinfo), end, Timing.ALL_DAY


def _resolve_start_time(
    time_range: TimeRange, value: DateValue | None, now: datetime, hint: DayPart | None
) -> datetime:
    day_part = value.day_part if value else None
    candidates = _rank_start_minutes(time_range, day_part or hint)
    if day_part is DayPart.EVENING and candidates[0] < 4 * 60:
        candidates = [candidates[0] + MINUTES_PER_DAY]  # "tonight at 1am"
    elif day_part or (hint and value) or candidates[0] % NOON_MINUTES < _MIN_DAYTIME_MINUTES:
        candidates = candidates[:1]
    day = value.date if value else now.date()
    starts = [combine_local_time(day, minutes, now.tzinfo) for minutes in candidates]
    if day != now.date():
        return starts[0]
    grace_period = timedelta(minutes=30) if len(starts) > 1 else DEFAULT_DURATION
    for start in starts:
        end = (
            _find_next_time(time_range.end, start)
            if time_range.end
            else _add_elapsed_time(start, grace_period)
        )
        if end > now:
            return start
    if value and value.specificity is not DateSpecificity.WEEKDAY:
        return max(starts)
    return combine_local_time(day + timedelta(days=7 if value else 1), candidates[0], now.tzinfo)


def _rank_start_minutes(time_range: TimeRange, day_part: DayPart | None) -> list[int]:
    """Return the possible start times in minutes after midnight, the most likely first."""
    start, end = time_range.start, time_range.end
    if start.has_meridiem:
        return [start.minutes]
    morning, evening = start.candidate_minutes
    if end and end.has_meridiem:
        return [min(morning, evening, key=lambda minutes: (end.minutes - minutes - 1) % MINUTES_PER_DAY)]
    if day_part is DayPart.EVENING and morning < 60:
        return [morning + MINUTES_PER_DAY]  # "tonight at 12"
    if day_part is DayPart.MORNING and morning >= 5 * 60:
        return [morning, evening]
    spans_noon = end and min(end.candidate_minutes) < morning and morning >= _MIN_DAYTIME_MINUTES
    is_morning = day_part is not DayPart.EVENING and (morning >= _MIN_MORNING_MINUTES or spans_noon)
    return [morning, evening] if is_morning else [evening, morning]


def _resolve_end(expression: TemporalExpression, start: datetime) -> datetime | None:
    """Return the stated end, or None if there is none or it is not after `start`."""
    bound = EndBound(expression.time.end) if expression.time and expression.time.end else expression.end
    end: datetime | None = None
    if bound and bound.date:
        end_date = resolve_end_date(DateValue(start.date(), DateSpecificity.CALENDAR), bound.date).date
        minutes = _rank_start_minutes(TimeRange(bound.clock), None)[0] if bound.clock else MINUTES_PER_DAY
        end = combine_local_time(end_date, minutes, start.tzinfo)
    elif bound and bound.clock:
        is_all_day = expression.date and not expression.has_time and not start.hour
        end = _find_next_time(bound.clock, start.replace(hour=6) if is_all_day else start)
    elif bound:
        end = bound.instant
    elif expression.duration and expression.duration.length <= timedelta(days=1):
        end = _add_elapsed_time(start, expression.duration.length)
    return end if end and end.timestamp() > start.timestamp() else None


def _find_next_time(clock: ClockTime, after: datetime) -> datetime:
    times = (
        combine_local_time(after.date(), minutes + day_count * MINUTES_PER_DAY, after.tzinfo)
        for minutes in clock.candidate_minutes
        for day_count in range(3)
    )
    return min(value for value in times if value > after)


def _add_elapsed_time(start: datetime, length: timedelta) -> datetime:
    return (start.astimezone(UTC) + length).astimezone(start.tzinfo)
