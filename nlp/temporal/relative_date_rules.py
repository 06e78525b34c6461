"""Rules for dates and periods that are relative to the reference date."""

import re
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta, weekday

from nlp.temporal.rules import (
    DAY_PARTS,
    LIST_SEPARATOR,
    MONTH_NAME,
    MONTHS,
    NAMED_DAYS,
    NUMBERS,
    OPTIONAL_DAY_PART,
    RANGE_SEPARATOR,
    SPACE,
    WEEKDAY_NAME,
    WEEKDAYS,
    Rule,
    compile_lookahead,
    compile_lookbehind,
    get_day_part,
    is_before_clock,
    is_line_start,
    is_phrase_end,
    join_alternatives,
    parse_number,
    register_rule,
)
from nlp.temporal.types import ReferenceTime
from nlp.temporal.values import DateSpecificity, DateValue, DayPart, Frequency, Period

RULES: list[Rule] = []
WEEKDAY_ORDINAL = "(?:first|second|third|fourth|fifth|last|final|1st|2nd|3rd|4th|5th)"
SMALL_COUNT = rf"(?:\d\d?|an?|{join_alternatives(list(NUMBERS)[:12])})"
_MONTH_REFERENCE = rf"(?:(?P<month>{MONTH_NAME})(?: (?P<year>20\d\d))?|(?P<which>this|next|the) month)"
_SEPARATOR = rf"\.?(?:{RANGE_SEPARATOR}|{LIST_SEPARATOR})"

_is_after_date_marker = compile_lookbehind(
    rf"on|this|next|until|till?|thru|through|by|from|date|when|noon|\d ?[ap]m,?|{WEEKDAY_NAME}{_SEPARATOR}"
)
_is_before_date_marker = compile_lookahead(rf"(?:{_SEPARATOR}|to |and ){WEEKDAY_NAME}\b|(?:next|this) week|:")
_is_before_heading_end = compile_lookahead(r"(?:(?:events|schedule|calendar|lineup|meetings)\b|[:\n])")


def get_week(day: date, *, is_every_day: bool = False) -> Period:
    """Return the week from Monday to Sunday that contains `day`."""
    monday = day - timedelta(days=day.weekday())
    return Period(monday, monday + timedelta(days=6), Frequency.WEEKLY, is_every_day)


def parse_count(text: str) -> int:
    """Parse a `SMALL_COUNT`."""
    return 1 if text.lower() in ("a", "an") else parse_number(text)


def parse_weekday_ordinal(text: str) -> int:
    """Parse a `WEEKDAY_ORDINAL`. "Last" is -1."""
    return -1 if text.lower() in ("last", "final") else parse_number(text)


@register_rule(
    RULES,
    rf"(?:(?:the )?(?P<which>this coming|this past|this|next|last|previous|coming){SPACE})?"
    rf"(?P<weekday>{WEEKDAY_NAME})(?:'s)?(?P<suffix> after next| week(?! of| after))?{OPTIONAL_DAY_PART}",
)
def parse_weekday(match: re.Match[str], reference: ReferenceTime) -> DateValue | None:
    """Parse "Friday" as the first Friday from today, and "next Friday" as the Friday of next week."""
    name, qualifier = match["weekday"].lower(), (match["suffix"] or match["which"] or "").strip().lower()
    if name in ("sat", "sun", "wed", "mon") and not (
        qualifier or match["day_part"] or _has_date_context(match)
    ):
        return None
    offset = WEEKDAYS[name] - reference.today.weekday()
    if qualifier in ("next", "after next"):
        offset += 7 if qualifier == "next" else 14
    elif qualifier in ("last", "previous", "this past"):
        offset = offset % 7 - 7
    else:
        offset = offset % 7 + 7 * (qualifier == "week")  # British "Friday week" is a week after Friday.
    return DateValue(
        reference.today + timedelta(days=offset),
        DateSpecificity.WEEKDAY,
        get_day_part(match),
        floats_within=None if qualifier else Frequency.WEEKLY,
    )


@register_rule(RULES, rf"(?:in )?(?P<count>{SMALL_COUNT}) (?P<weekday>{WEEKDAY_NAME})s? from (?:now|today)")
def parse_counted_weekday(match: re.Match[str], reference: ReferenceTime) -> DateValue:
    """Parse "two Fridays from now"."""
    nth_weekday = weekday(WEEKDAYS[match["weekday"].lower()], max(1, parse_count(match["count"])))
    return DateValue(reference.today + relativedelta(days=1, weekday=nth_weekday), DateSpecificity.RELATIVE)


@register_rule(RULES, rf"(?P<name>{join_alternatives(NAMED_DAYS)})(?:'s)?{OPTIONAL_DAY_PART}")
def parse_named_day(match: re.Match[str], reference: ReferenceTime) -> DateValue:
    """Parse "today" or "tmrw night"."""
    offset = timedelta(days=NAMED_DAYS[match["name"].lower().replace("-", " ")])
    return DateValue(reference.today + offset, DateSpecificity.RELATIVE, get_day_part(match))


@register_rule(
    RULES,
    rf"(?:(?:to|2)ni(?:ght|te)|(?P<last>last) night"
    rf"|this (?P<day_part>{join_alternatives(DAY_PARTS)}))(?:'s)?",
)
def parse_part_of_today(match: re.Match[str], reference: ReferenceTime) -> DateValue:
    """Parse "tonight", "this morning" or "last night"."""
    result = reference.today - timedelta(days=bool(match["last"]))
    return DateValue(result, DateSpecificity.RELATIVE, get_day_part(match) or DayPart.EVENING)


@register_rule(RULES, "(?P<which>this|next) weekend")
def parse_weekend(match: re.Match[str], reference: ReferenceTime) -> DateValue:
    """Parse "this weekend" as a range that ends on Sunday."""
    sunday = get_week(reference.today).last_date + timedelta(weeks=match["which"].lower() == "next")
    first_date = max(reference.today, sunday - timedelta(days=1))
    return DateValue(first_date, DateSpecificity.WEEKDAY, last_date=sunday)


@register_rule(
    RULES,
    rf"(?:the )?(?P<ordinal>{WEEKDAY_ORDINAL}) (?:(?P<weekday>{WEEKDAY_NAME})|day) "
    rf"(?:(?:of|in) |(?=this|next)){_MONTH_REFERENCE}(?! \d\d?(?:st|nd|rd|th)\b)",
)
def parse_nth_weekday(match: re.Match[str], reference: ReferenceTime) -> DateValue | None:
    """Parse "the second Tuesday in April" or "the last day of the month"."""
    ordinal, month = parse_weekday_ordinal(match["ordinal"]), _resolve_month(match, reference)

    def find_date(first_date: date) -> date:
        if not match["weekday"]:
            return first_date + relativedelta(day=31 if ordinal < 0 else ordinal)
        nth_weekday = weekday(WEEKDAYS[match["weekday"].lower()], ordinal)
        return first_date + relativedelta(day=31 if ordinal < 0 else 1, weekday=nth_weekday)

    first_date = month.first_date
    if (match["which"] or "").lower() == "the" and find_date(first_date) < reference.today:
        first_date += relativedelta(months=1)
    result = find_date(first_date)
    return DateValue(result, DateSpecificity.CALENDAR, is_ambiguous=result.month != first_date.month)


@register_rule(
    RULES,
    r"(?P<all>all (?:of )?)?(?:(?:the )?(?P<after_next>week after next)"
    r"|(?:(?P<next>next|(?:this|the) (?:up)?coming)|this) week|(?(all)week|(?!)))(?:'s| long)?",
)
def parse_week(match: re.Match[str], reference: ReferenceTime) -> Period:
    """Parse "this week", "all next week" or "the week after next"."""
    week_count = 2 if match["after_next"] else int(bool(match["next"]))
    if reference.today.weekday() == 6 and not week_count:  # On a Sunday, "this week" is the one that starts.
        week_count = 1
    return get_week(reference.today + timedelta(weeks=week_count), is_every_day=bool(match["all"]))


@register_rule(RULES, rf"(?:the )?(?P<ordinal>{WEEKDAY_ORDINAL}) week (?:of|in) {_MONTH_REFERENCE}")
def parse_week_of_month(match: re.Match[str], reference: ReferenceTime) -> Period:
    """Parse "the second week of May" as its 8th to 14th day, and "the last week" as its last seven days."""
    ordinal, month = parse_weekday_ordinal(match["ordinal"]), _resolve_month(match, reference)
    first_date = (
        month.last_date - timedelta(days=6)
        if ordinal < 0
        else month.first_date + timedelta(weeks=ordinal - 1)
    )
    return Period(first_date, first_date + timedelta(days=6), Frequency.WEEKLY)


@register_rule(RULES, rf"(?P<preposition>in )?{_MONTH_REFERENCE}(?![ .]{{0,2}}\d)")
def parse_month(match: re.Match[str], reference: ReferenceTime) -> Period | None:
    """Parse "in October", "next month", or a heading such as "October events"."""
    if match["which"]:
        is_month = match["which"].lower() != "the"
    elif match["preposition"]:
        is_month = is_phrase_end(match)
    else:
        is_month = _is_before_heading_end(match) and is_line_start(match)
    return _resolve_month(match, reference) if is_month else None


def _resolve_month(match: re.Match[str], reference: ReferenceTime) -> Period:
    first_date = reference.today.replace(day=1)
    if match["year"]:
        first_date = date(int(match["year"]), MONTHS[match["month"].lower()], 1)
    elif match["month"]:
        first_date += relativedelta(months=(MONTHS[match["month"].lower()] - first_date.month) % 12)
    elif match["which"].lower() == "next":
        first_date += relativedelta(months=1)
    return Period(first_date, first_date + relativedelta(day=31), Frequency.MONTHLY)


def _has_date_context(match: re.Match[str]) -> bool:
    return (
        is_before_clock(match)
        or (is_line_start(match) and is_phrase_end(match))
        or _is_after_date_marker(match)
        or _is_before_date_marker(match)
    )
