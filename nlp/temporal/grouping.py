"""Groups the mentions of one sentence into temporal expressions."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import timedelta
from itertools import pairwise

from dateutil.relativedelta import relativedelta

from nlp.temporal.expressions import TemporalExpression
from nlp.temporal.relative_date_rules import get_week
from nlp.temporal.rules import RANGE_SEPARATOR
from nlp.temporal.values import (
    DateSpecificity,
    DateValue,
    EndBound,
    Frequency,
    Instant,
    Mention,
    NonEventTime,
    Period,
    Recurrence,
    TimeRange,
)

_APPOSITION = re.compile(r"[ ,(:|-]{0,4}(?:on )?", re.IGNORECASE)
_DATE_TIME_SEPARATOR = re.compile(r",? {1,2}(?:at |on |@ ?)?", re.IGNORECASE)
_RANGE_SEPARATOR = re.compile(rf"\.?{RANGE_SEPARATOR}", re.IGNORECASE)
_CONJUNCTION = re.compile(r"[ ,]{0,3}(?:(?:and|&|or|/|\+) {0,2})?(?:on )?", re.IGNORECASE)
_AND = re.compile(r"\s+and\s+", re.IGNORECASE)
_BETWEEN = re.compile(r"\bbetween\s+\Z", re.IGNORECASE)
_MIN_YEAR_ROLLOVER = timedelta(weeks=2)  # An end that is less far before its start is more likely a typo.
_ON = re.compile(r" on ", re.IGNORECASE)
_WEEK_OFFSET = re.compile(r"weeks?|fortnight", re.IGNORECASE)
_MAX_ZONE_RESTATEMENT_GAP = 5  # Characters between the two times of "5pm EST / 2pm PST".


def group_mentions(text: str, mentions: Iterable[Mention]) -> list[TemporalExpression]:
    """Return the expressions of one sentence of `text`. A second date or time starts a new expression."""
    expressions: list[TemporalExpression] = []
    previous: Mention | None = None
    for mention in mentions:
        if isinstance(mention.value, NonEventTime):
            continue
        addition = TemporalExpression.from_mention(mention)
        if previous is None or not _extend_expression(expressions[-1], addition, text, previous, mention):
            expressions.append(addition)
        previous = mention
    _share_listed_values(text, expressions)
    period: Period | None = None
    for expression in expressions:  # A period also applies to the weekdays that follow it in the sentence.
        period = expression.period or period
        if period:
            expression.apply_period(period)
    return expressions


def resolve_end_date(start: DateValue, end: DateValue) -> DateValue:
    """Return `end`, moved past `start` if it is a bare weekday or a calendar date without a year."""
    is_months_earlier = end.date < start.date - _MIN_YEAR_ROLLOVER
    if is_months_earlier and end.specificity is DateSpecificity.CALENDAR and not end.has_year:
        return replace(end, date=end.date + relativedelta(years=1))
    if end.floats_within is not Frequency.WEEKLY:
        return end
    return replace(end, date=start.date + timedelta(days=(end.date - start.date).days % 7))


def _extend_expression(
    expression: TemporalExpression,
    addition: TemporalExpression,
    text: str,
    previous: Mention,
    mention: Mention,
) -> bool:
    """Add `mention` to `expression` and return True, or return False if it describes another event."""
    separator = text[previous.end : mention.start]
    if _AND.fullmatch(separator) and _BETWEEN.search(text, max(0, previous.start - 10), previous.start):
        separator = " to "
    if _extend_range(expression, previous, separator, mention):
        expression.spans += addition.spans
        return True
    recurrence, value = expression.recurrence, addition.date
    is_weekly = recurrence and expression.is_recurring and recurrence.frequency is Frequency.WEEKLY
    if (
        recurrence
        and value
        and is_weekly
        and value.floats_within is Frequency.WEEKLY
        and _ON.fullmatch(separator)
    ):
        weekdays = tuple(sorted({*recurrence.weekdays, value.date.weekday()}))  # "every 2 weeks on Monday"
        expression.recurrence, addition.date = replace(recurrence, weekdays=weekdays), None
    if expression.date and addition.date:
        is_adjacent = isinstance(previous.value, DateValue) and _APPOSITION.fullmatch(separator)
        if not is_adjacent or expression.date.specificity == addition.date.specificity:
            return False  # "Monday, Wednesday" are two dates; "tomorrow (March 4)" is one.
        weekday, other = sorted((expression.date, addition.date), key=lambda value: value.specificity)
        if weekday.floats_within is Frequency.WEEKLY and _WEEK_OFFSET.search(
            text, previous.start, mention.end
        ):
            expression.date, addition = weekday, replace(addition, date=None, period=get_week(other.date))
        else:
            expression.is_ambiguous |= not expression.has_same_date(addition)
    elif expression.time and addition.time:
        if not (expression.time.zone and addition.time.zone and len(separator) <= _MAX_ZONE_RESTATEMENT_GAP):
            return False
    elif _has_conflict(expression, addition):
        return False
    expression.merge_expression(addition)
    return True


def _has_conflict(expression: TemporalExpression, addition: TemporalExpression) -> bool:
    match expression, addition:
        case TemporalExpression(recurrence=Recurrence(weekdays=[_, *_])), TemporalExpression(
            recurrence=Recurrence(weekdays=[_, *_])
        ):
            return expression.has_time  # "Mondays at 5 and Thursdays at 6"
        case TemporalExpression(period=Period()), TemporalExpression(period=Period()):
            return True
    if expression.end and expression.end.clock and addition.time and not expression.has_time:
        return True  # "until 2, then a talk at 3"
    return bool((expression.instant and addition.instant) or (expression.end and addition.end))


def _extend_range(
    expression: TemporalExpression, previous: Mention, separator: str, mention: Mention
) -> bool:
    """Apply `mention` as the end of a range, or as the other half of that end. Return whether it applied."""
    end, value = expression.end, mention.value
    if end and not end.instant and _DATE_TIME_SEPARATOR.fullmatch(separator):
        if isinstance(value, DateValue) and not end.date and expression.date:
            expression.end = replace(end, date=value)
            return True
        if isinstance(value, TimeRange) and not (end.clock or value.end or expression.recurrence):
            expression.end = replace(end, clock=value.start, zone=value.zone)
            return True
    if not _RANGE_SEPARATOR.fullmatch(separator):
        return False
    last = value.date if isinstance(value, EndBound) else value
    if isinstance(last, DateValue) and expression.date:
        return _extend_date_range(expression, expression.date, last, previous, separator)
    match previous.value, value:
        case DateValue(), TimeRange(clock, None, zone) if expression.time and not expression.time.end:
            expression.end = EndBound(clock=clock, zone=zone)
        case Instant(start_time), Instant(end_time) if end_time > start_time:
            expression.end = EndBound(instant=end_time)
        case _:
            return False
    return True


def _extend_date_range(
    expression: TemporalExpression, first: DateValue, last: DateValue, previous: Mention, separator: str
) -> bool:
    last = resolve_end_date(first, last)
    is_restatement = (
        first.specificity is not DateSpecificity.CALENDAR is last.specificity and "-" in separator
    )
    if last.date < first.date or (is_restatement and not expression.has_time):  # "Friday - March 5"
        return False
    if isinstance(previous.value, DateValue):
        expression.date = replace(first, last_date=last.date if last.date > first.date else None)
    elif expression.time and expression.time.end and "-" in separator:
        return False  # "Monday 5-6pm - Tuesday 7-8pm" lists two events.
    else:
        expression.end = EndBound(date=last)
    return True


def _share_listed_values(text: str, expressions: list[TemporalExpression]) -> None:
    """Give each date of "Monday, Tuesday and Friday next week at 5" the time and the period of the list."""
    listed_pairs = [
        (left, right)
        for left, right in pairwise(expressions)
        if right.date and _CONJUNCTION.fullmatch(text, left.spans[-1].end, right.spans[0].start)
    ]
    for target, source in [*reversed(listed_pairs), *((right, left) for left, right in listed_pairs)]:
        target.period = target.period or source.period
        if not target.has_time:
            target.time = source.time
