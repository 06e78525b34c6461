"""Rules for repetition, such as "every other Friday"."""

import re

from nlp.temporal.relative_date_rules import SMALL_COUNT, WEEKDAY_ORDINAL, parse_count, parse_weekday_ordinal
from nlp.temporal.rules import (
    DAY_PARTS,
    LIST_SEPARATOR,
    OPTIONAL_DAY_PART,
    RANGE_SEPARATOR,
    WEEKDAY_NAME,
    WEEKDAYS,
    Rule,
    compile_lookahead,
    get_day_part,
    is_before_clock,
    is_phrase_end,
    join_alternatives,
    register_rule,
)
from nlp.temporal.types import ReferenceTime
from nlp.temporal.values import WORKING_DAYS, Frequency, Recurrence

RULES: list[Rule] = []

_FULL_WEEKDAY_NAME = join_alternatives(name for name in WEEKDAYS if name.endswith("day"))
_MORE_WEEKDAYS = rf"(?:(?:{LIST_SEPARATOR}|{RANGE_SEPARATOR}){WEEKDAY_NAME}s?\b){{0,6}}"
_WEEKDAY_ITEM = re.compile(rf"(?P<range>{RANGE_SEPARATOR})?\b(?P<name>{WEEKDAY_NAME})", re.IGNORECASE)
_ORDINALS = rf"(?P<ordinals>{WEEKDAY_ORDINAL}(?:{LIST_SEPARATOR}{WEEKDAY_ORDINAL}){{0,3}})"
_ADVERBS = {
    "daily": Recurrence(Frequency.DAILY),
    "everyday": Recurrence(Frequency.DAILY),
    "nightly": Recurrence(Frequency.DAILY, day_part=DAY_PARTS["night"]),
    "weekly": Recurrence(Frequency.WEEKLY),
    "biweekly": Recurrence(Frequency.WEEKLY, 2),
    "fortnightly": Recurrence(Frequency.WEEKLY, 2),
    "monthly": Recurrence(Frequency.MONTHLY),
    "weekdays": Recurrence(Frequency.WEEKLY, weekdays=WORKING_DAYS),
    "weeknights": Recurrence(Frequency.WEEKLY, weekdays=WORKING_DAYS, day_part=DAY_PARTS["night"]),
    "weekends": Recurrence(Frequency.WEEKLY, weekdays=(5, 6)),
    "mf": Recurrence(Frequency.WEEKLY, weekdays=WORKING_DAYS),
    "mwf": Recurrence(Frequency.WEEKLY, weekdays=(0, 2, 4)),
}
_UNIT_ADVERBS = {"day": "daily", "week": "weekly", "month": "monthly", "fortnight": "fortnightly"}
_is_before_bound = compile_lookahead(r"(?:from|starting|beginning|through|thru|between|during)\b")


@register_rule(
    RULES,
    rf"(?:(?:every|each)(?: single| (?P<other>other))?|(?P<alternate>alternat(?:e|ing))) "
    rf"(?P<weekdays>{WEEKDAY_NAME}s?{_MORE_WEEKDAYS}){OPTIONAL_DAY_PART}",
)
def parse_every_weekday(match: re.Match[str], reference: ReferenceTime) -> Recurrence:
    """Parse "every Tuesday and Thursday", "every Mon-Fri" or "every other Saturday"."""
    interval = 2 if match["other"] or match["alternate"] else 1
    return Recurrence(Frequency.WEEKLY, interval, _parse_weekdays(match), day_part=get_day_part(match))


@register_rule(
    RULES,
    rf"(?:(?:for )?(?:the )?next (?P<count>{SMALL_COUNT}) )?"
    rf"(?P<weekdays>{_FULL_WEEKDAY_NAME}(?:s|(?= (?:morning|afternoon|evening|night)s)){_MORE_WEEKDAYS})"
    rf"{OPTIONAL_DAY_PART}",
)
def parse_plural_weekday(match: re.Match[str], reference: ReferenceTime) -> Recurrence:
    """Parse "Mondays and Wednesdays", "Friday nights" or "the next three Fridays"."""
    weekdays = _parse_weekdays(match)
    count = parse_count(match["count"]) * len(weekdays) if match["count"] else None
    return Recurrence(Frequency.WEEKLY, 1, weekdays, count=count or None, day_part=get_day_part(match))


@register_rule(
    RULES,
    rf"(?:(?P<every>every|each) |the )?{_ORDINALS} (?P<weekdays>{WEEKDAY_NAME})(?P<plural>s)?"
    r"(?: (?:of |in )?(?:(?P<every_month>every|each)|the) month)?",
)
def parse_monthly_weekday(match: re.Match[str], reference: ReferenceTime) -> Recurrence | None:
    """Parse "the first Friday of every month" or "every 2nd and 4th Tuesday"."""
    if not (match["every"] or match["every_month"] or match["plural"]):
        return None
    ordinals = tuple(map(parse_weekday_ordinal, re.findall(WEEKDAY_ORDINAL, match["ordinals"].lower())))
    return Recurrence(Frequency.MONTHLY, 1, _parse_weekdays(match), ordinals)


@register_rule(
    RULES,
    rf"(?:every|each)(?: single| (?P<other>other)| (?P<count>{SMALL_COUNT}))? (?:"
    rf"(?P<unit>weekday|weeknight|weekend|day|week|fortnight|month)s?(?: (?=morning|afternoon|evening))?)?"
    rf"(?P<day_part>{join_alternatives(DAY_PARTS)})?",
)
def parse_every_unit(match: re.Match[str], reference: ReferenceTime) -> Recurrence | None:
    """Parse "every day", "each night", "every weekday morning" or "every 2 weeks"."""
    if not (match["unit"] or match["day_part"]):
        return None
    unit = (match["unit"] or "day").lower()
    base = _ADVERBS[_UNIT_ADVERBS.get(unit, f"{unit}s")]
    interval = base.interval * (2 if match["other"] else max(1, parse_count(match["count"] or "1")))
    return Recurrence(base.frequency, interval, base.weekdays, day_part=get_day_part(match) or base.day_part)


@register_rule(RULES, rf"{join_alternatives(_ADVERBS.keys() - {'mf'})}|bi-weekly|m-f")
def parse_frequency_adverb(match: re.Match[str], reference: ReferenceTime) -> Recurrence:
    """Parse "daily", "biweekly" or "weekdays"."""
    base = _ADVERBS[match[0].lower().replace("-", "")]
    is_adverb = (
        bool(base.weekdays) or is_phrase_end(match) or is_before_clock(match) or _is_before_bound(match)
    )
    return Recurrence(
        base.frequency, base.interval, base.weekdays, day_part=base.day_part, is_adjective=not is_adverb
    )


def _parse_weekdays(match: re.Match[str]) -> tuple[int, ...]:
    weekdays: list[int] = []
    for item in _WEEKDAY_ITEM.finditer(match["weekdays"]):
        weekday = WEEKDAYS[item["name"].lower()]
        while item["range"] and (weekdays[-1] + 1) % 7 != weekday:
            weekdays.append((weekdays[-1] + 1) % 7)
        weekdays.append(weekday)
    return tuple(sorted(set(weekdays)))
