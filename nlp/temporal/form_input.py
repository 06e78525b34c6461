"""Parses a date and time that a user entered in a form field or in a correction."""

import re
from dataclasses import replace
from datetime import datetime

from common.dates import DateOrder
from nlp.temporal.ambiguity import is_partly_parsed, mask_mentions
from nlp.temporal.expressions import TemporalExpression
from nlp.temporal.grouping import group_mentions
from nlp.temporal.scanner import find_mentions
from nlp.temporal.series import resolve_schedule
from nlp.temporal.types import ReferenceTime, Schedule, Timing
from nlp.temporal.values import MINUTES_PER_DAY, ClockTime, DateSpecificity, DateValue, TimeRange
from nlp.text.tokenized_text import TokenizedText

_NOW = re.compile(r"\b(?:now|rn)\b", re.IGNORECASE)
_NOW_RANGE = re.compile(r"\bnow ?(?:-|to\b) ?", re.IGNORECASE)


def parse_schedule(
    text: str,
    now: datetime,
    time_zone: str = "UTC",
    date_order: DateOrder = DateOrder.MONTH_FIRST,
    current: Schedule | None = None,
) -> Schedule | None:
    """Parse a field such as "5", "friday 5-7pm", "every Monday at noon" or "now until 3".

    When editing, pass the event's `current` schedule: a time alone keeps its date, and a date alone keeps
    its time. Return None if `text` has no date or time.
    """
    reference = ReferenceTime.from_sent_at(now, time_zone, date_order)
    tokenized = TokenizedText("at " + _NOW_RANGE.sub("now until ", text))  # The prefix makes "5" a time.
    mentions = find_mentions(tokenized, reference)
    expressions = group_mentions(tokenized.text, mentions)
    if _NOW.search(text):
        current = None
    elif not expressions:
        return None
    expression = expressions[0] if expressions else TemporalExpression()
    masked_text = mask_mentions(tokenized.text, mentions)
    expression.is_ambiguous |= len(expressions) > 1 or is_partly_parsed(
        expression, masked_text, 0, len(masked_text)
    )
    return (
        update_schedule(current, expression, reference)
        if current
        else resolve_schedule(expression, reference)
    )


def update_schedule(current: Schedule, change: TemporalExpression, reference: ReferenceTime) -> Schedule:
    """Apply `change` to `current`. The date, time, duration and recurrence that it omits are preserved."""
    start, end = (value.astimezone(reference.now.tzinfo) for value in (current.start, current.end))
    start_minutes, expression = start.hour * 60 + start.minute, replace(change)
    keeps_date = not (change.has_date or change.instant or change.is_recurring)
    if keeps_date:
        expression.date = DateValue(start.date(), DateSpecificity.CALENDAR)
        if change.period:  # "postponed to next week" keeps the weekday.
            expression.date = replace(expression.date, floats_within=change.period.unit)
            expression.apply_period(change.period)
            expression.is_ambiguous = True
    if current.timing is Timing.STATED or (current.timing is Timing.NOW and keeps_date):
        if change.time and not (change.time.end or (change.date and change.date.day_part)):
            expression.time = replace(
                change.time, start=select_nearest_time(change.time.start, start_minutes)
            )
        elif not (change.has_time or (change.date and change.date.day_part)):
            expression.time = TimeRange(ClockTime(start_minutes, has_meridiem=True))
    schedule = resolve_schedule(expression, reference)
    if current.end_stated and not schedule.end_stated and schedule.timing is current.timing is Timing.STATED:
        schedule = replace(schedule, end=schedule.start + (end - start), end_stated=True)
    return (
        replace(schedule, rrule=current.rrule, time_zone=current.time_zone)
        if keeps_date and not change.period
        else schedule
    )


def select_nearest_time(clock: ClockTime, reference_minutes: int) -> ClockTime:
    """Resolve am or pm for `clock` by the distance to `reference_minutes` after midnight."""

    def get_distance(minutes: int) -> int:
        is_night = minutes < 6 * 60 and 6 * 60 <= reference_minutes < 21 * 60
        difference = abs(minutes - reference_minutes)
        return min(difference, MINUTES_PER_DAY - difference) + MINUTES_PER_DAY * is_night

    return ClockTime(min(clock.candidate_minutes, key=get_distance), has_meridiem=True)
