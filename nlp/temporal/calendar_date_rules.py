"""Rules for dates that name a month or a day of the month."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta

from common.dates import DateOrder
from nlp.temporal.rules import (
    MONTH_NAME,
    MONTHS,
    NUMBER_END,
    NUMBERS,
    OPTIONAL_DAY_PART,
    OPTIONAL_SPACE,
    RANGE_SEPARATOR,
    WEEKDAY_NAME,
    WEEKDAYS,
    Rule,
    compile_lookahead,
    compile_lookbehind,
    get_day_part,
    is_before_clock,
    is_before_count_unit,
    is_line_start,
    is_phrase_end,
    join_alternatives,
    parse_number,
    register_rule,
)
from nlp.temporal.types import ReferenceTime
from nlp.temporal.values import DateSpecificity, DateValue, Frequency

RULES: list[Rule] = []
MAX_DATE_AGE = timedelta(days=90)  # An older date without a year is resolved to the following year.

_ORDINAL_WORD = join_alternatives(word for word in NUMBERS if word.endswith(("st", "nd", "rd", "th")))
_ORDINAL = rf"(?:\d\d?(?:st|nd|rd|th)|(?:(?:twenty|thirty)[ -])?{_ORDINAL_WORD})"
_NOT_A_CLOCK = rf"(?!{OPTIONAL_SPACE}(?:[ap]\.?m\b|o'?clock))"
DAY_OF_MONTH = rf"(?:{_ORDINAL}|\d\d?{NUMBER_END}{_NOT_A_CLOCK})"
_MONTH = rf"(?P<month>{MONTH_NAME})"
_OPTIONAL_WEEKDAY = rf"(?:(?P<weekday>{WEEKDAY_NAME})\.?,?\s{{1,3}})?"
_OPTIONAL_YEAR = (
    rf"(?:,?{OPTIONAL_SPACE}(?P<year>(?:19|20)\d\d|'\d\d|(?<= )[89]\d){NUMBER_END}(?! ?(?:hrs|h)\b))?"
)
_MONTH_DAY = rf"{_OPTIONAL_WEEKDAY}{_MONTH}\.?\s{{0,3}}(?:the )?(?P<day>{DAY_OF_MONTH})"

_is_fraction = compile_lookahead(
    r"(?:of|an?|off|price|full|left|eaten|cups?|trays?|box|sheet|pizzas?|cakes?|dozen|hours?)\b"
)
_is_after_label = compile_lookbehind("room|rm|level|score|rated|chapter|page")
_is_before_time_range_end = compile_lookahead(rf"{RANGE_SEPARATOR}\d|to \d")


@register_rule(RULES, rf"{_OPTIONAL_WEEKDAY}(?P<year>\d{{4}})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)")
def parse_year_month_day(match: re.Match[str], reference: ReferenceTime) -> DateValue | None:
    """Parse "2027-03-08"."""
    return _resolve_date(match, reference, int(match["month"]), int(match["day"]))


@register_rule(RULES, rf"{_MONTH_DAY}{_OPTIONAL_YEAR}{OPTIONAL_DAY_PART}")
def parse_month_day(match: re.Match[str], reference: ReferenceTime) -> DateValue | None:
    """Parse "Friday, March 5th, 2027"."""
    if match["month"] in ("may", "march") and match["day"].isalpha() and not is_phrase_end(match):
        return None  # "you may first"
    return _resolve_date(match, reference, MONTHS[match["month"].lower()], parse_number(match["day"]))


@register_rule(RULES, rf"{_MONTH_DAY}{RANGE_SEPARATOR}(?:the )?(?P<last_day>{DAY_OF_MONTH}){_OPTIONAL_YEAR}")
def parse_month_day_range(match: re.Match[str], reference: ReferenceTime) -> DateValue | None:
    """Parse "March 3-5" or "March 3rd to 5th", but not "March 3 - 5 to 7pm"."""
    value = _resolve_date(match, reference, MONTHS[match["month"].lower()], parse_number(match["day"]))
    is_unspaced = match.string[match.start("last_day") - 2].isalnum() and "-" in match[0]
    is_delimited = is_unspaced or is_phrase_end(match) or is_before_clock(match)
    is_time_range = not is_unspaced and _is_before_time_range_end(match)
    return value if value and value.last_date and is_delimited and not is_time_range else None


@register_rule(
    RULES,
    rf"{_OPTIONAL_WEEKDAY}(?:the )?(?P<day>{DAY_OF_MONTH})(?:{RANGE_SEPARATOR}(?P<last_day>{DAY_OF_MONTH}))?"
    rf"(?: of |[ -]?){_MONTH}(?! \d\d?(?:st|nd|rd|th)\b)(?:-(?=\d))?{_OPTIONAL_YEAR}{OPTIONAL_DAY_PART}",
)
def parse_day_month(match: re.Match[str], reference: ReferenceTime) -> DateValue | None:
    """Parse "11 March", "the 3rd of May" or "21-23 June"."""
    is_modal_verb = match["month"] == "may" and not (is_phrase_end(match) or is_before_clock(match))
    if is_modal_verb or _is_after_label(match):
        return None
    return _resolve_date(match, reference, MONTHS[match["month"].lower()], parse_number(match["day"]))


@register_rule(
    RULES,
    rf"{_OPTIONAL_WEEKDAY}(?P<first>\d\d?)(?:/|[.-](?=\d\d?[.-](?:19|20)?\d\d\b(?![.:]\d)))(?P<second>\d\d?)"
    rf"(?:(?:/|(?<!/\d)(?<!/\d\d)[.-])(?P<year>\d{{4}}|\d\d))?{NUMBER_END}{_NOT_A_CLOCK}{OPTIONAL_DAY_PART}",
)
def parse_numeric_date(match: re.Match[str], reference: ReferenceTime) -> DateValue | None:
    """Parse "3/8" or "23.04.2027". A stated weekday overrides `reference.date_order`."""
    first, second = int(match["first"]), int(match["second"])
    if match[0] == "24/7" or _is_after_label(match):
        return None
    if first < second <= 4 and not (match["year"] or match["weekday"]) and _is_fraction(match):
        return None
    is_day_first = first > 12 or (reference.date_order is DateOrder.DAY_FIRST and second <= 12)
    month, day = (second, first) if is_day_first else (first, second)
    value = _resolve_date(match, reference, month, day)
    if value and value.is_ambiguous and (swapped := _resolve_date(match, reference, day, month)):
        return value if swapped.is_ambiguous else replace(swapped, is_ambiguous=True)
    return value


@register_rule(
    RULES,
    rf"(?P<prefix>(?P<weekday>{WEEKDAY_NAME}),? (?:the )?|the )?"
    rf"(?P<day>{_ORDINAL}|(?:1[3-9]|2\d|3[01])(?= at )){OPTIONAL_DAY_PART}",
)
def parse_day_of_month(match: re.Match[str], reference: ReferenceTime) -> DateValue | None:
    """Parse "Friday the 13th", "on the 9th", or "9th, 6pm" at the start of a line."""
    if not (match["prefix"] or (is_before_clock(match) and is_line_start(match))):
        return None
    is_date = match["weekday"] or (not match["day"].isalpha() and is_phrase_end(match))
    if not is_date or is_before_count_unit(match):
        return None  # "the 3rd floor"
    day = parse_number(match["day"])
    upcoming_dates = (reference.today + timedelta(days=offset) for offset in range(62))
    result = next((upcoming for upcoming in upcoming_dates if upcoming.day == day), None)
    if result is None:
        return None
    return DateValue(
        result,
        DateSpecificity.RELATIVE,
        get_day_part(match),
        floats_within=Frequency.MONTHLY,
        is_ambiguous=_has_weekday_conflict(match, result),
    )


def _resolve_date(match: re.Match[str], reference: ReferenceTime, month: int, day: int) -> DateValue | None:
    """Return None if the date does not exist, such as February 30."""
    groups, today = match.groupdict(), reference.today
    if year_text := groups.get("year"):
        year = int(year_text.lstrip("'"))
        years = [year if year > 99 else year + 100 * round((today.year - year) / 100)]
    else:
        years = [today.year - 1, today.year, today.year + 1]
    for year in years:
        with suppress(ValueError):
            result = date(year, month, day)
            if 1900 < year < 2200 and (year_text or result >= today - MAX_DATE_AGE):
                last_date = result.replace(day=parse_number(groups.get("last_day") or "1"))
                return DateValue(
                    result,
                    DateSpecificity.CALENDAR,
                    get_day_part(match),
                    last_date if last_date > result else None,
                    is_ambiguous=_has_weekday_conflict(match, result),
                    has_year=bool(year_text),
                )
    return None


def _has_weekday_conflict(match: re.Match[str], result: date) -> bool:
    return bool(match["weekday"]) and WEEKDAYS[match["weekday"].lower()] != result.weekday()
