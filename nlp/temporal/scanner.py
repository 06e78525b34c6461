"""Finds every mention of a date, time or recurrence in one pass over the tokens."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from nlp.temporal import calendar_date_rules, offset_rules, recurrence_rules, relative_date_rules, time_rules
from nlp.temporal.calendar_date_rules import DAY_OF_MONTH
from nlp.temporal.relative_date_rules import SMALL_COUNT, get_week, parse_count
from nlp.temporal.rules import (
    MONTHS,
    NAMED_DAYS,
    NUMBERS,
    WEEKDAY_NAME,
    WEEKDAYS,
    compile_lookbehind,
    get_phrases,
    join_alternatives,
    parse_number,
)
from nlp.temporal.types import ReferenceTime
from nlp.temporal.values import (
    DateSpecificity,
    DateValue,
    EndBound,
    Instant,
    Mention,
    NonEventTime,
    Period,
    TemporalValue,
    TimeRange,
)
from nlp.text.tokenized_text import TokenizedText

# The longest match wins. Of two with the same length, the rule that is listed first wins.
_RULES = (
    *offset_rules.RULES,
    *recurrence_rules.RULES,
    *calendar_date_rules.RULES,
    *relative_date_rules.RULES,
    *time_rules.RULES,
)
_TRIGGER_WORDS = frozenset(
    [*NUMBERS, *MONTHS, *WEEKDAYS, *get_phrases("trigger_words"), *(name.split()[0] for name in NAMED_DAYS)]
)
_UNIT_WORDS = frozenset(get_phrases("unit_words")) - _TRIGGER_WORDS
_KEYWORDS = _TRIGGER_WORDS | _UNIT_WORDS
_PREFIX_WORDS = frozenset(get_phrases("prefix_words"))
_TOKEN_SUFFIX = re.compile(r"\d|'?s$|ish$")

_is_after_end_marker = compile_lookbehind(
    rf"{join_alternatives(get_phrases('end_markers'))}(?: (?:about|around|like|(?:the )?end of))?"
    r"|(?:toss|throw|binn|trash|dump|discard)\w*\b[^.!?,\n]{0,25} at"
)
_is_after_non_event_marker = compile_lookbehind(
    rf"{join_alternatives(get_phrases('deadline_verbs'))}\b[^.!?\n]{{0,25}}?"
    r" (?:by|before|until|no later than)(?: the)?"
    rf"|{join_alternatives(get_phrases('non_event_markers'))}(?: is| on| at)?|from (?:the|our|my|an?)"
)
_is_after_start_marker = compile_lookbehind(r"(?:start|begin|resum|return)\w*(?: again)?|from|back")
_is_after_from = compile_lookbehind("from")
_CONTINUATION = re.compile(r"[ ,(]{0,3}(?:(?:at|on|by|@) {0,2})?", re.IGNORECASE)
# Words before a date that derive another date or a week from it.
_DATE_PREFIX = re.compile(
    rf"\b(?:(?:(?:the )?week (?:of|beginning|starting|commencing)|w/c)(?P<week>)"
    rf"|(?:(?:in )?(?<!every )(?P<count>{SMALL_COUNT}) |(?<=the )|(?=week from))"
    r"(?P<unit>day|night|week|fortnight)s? "
    r"(?P<direction>from|after|before|on(?<=[ks] on))"
    rf"|(?P<weekday>{WEEKDAY_NAME}) (?P<weekday_direction>after|before|following)) \Z",
    re.IGNORECASE | re.ASCII,
)
_UNIT_DAYS = {"day": 1, "night": 1, "week": 7, "fortnight": 14}
_DAY_LIST = re.compile(
    rf"(?:, ?{DAY_OF_MONTH}){{0,6}},? (?:and|&) {DAY_OF_MONTH}(?= ?(?:[,.!(\n]|\Z|(?:at|from|in) |@))",
    re.IGNORECASE | re.ASCII,
)


def find_mentions(tokenized: TokenizedText, reference: ReferenceTime) -> list[Mention]:
    """Return the mentions in text order. If the text names a time zone, "tomorrow" is relative to it."""
    mentions = _scan_tokens(tokenized, reference)
    values = (mention.value for mention in mentions)
    zone = next(
        (value.zone for value in values if isinstance(value, TimeRange | EndBound) and value.zone), None
    )
    if zone and (zone_now := reference.now.astimezone(zone)).date() != reference.today:
        return _scan_tokens(tokenized, replace(reference, now=zone_now))
    return mentions


def _scan_tokens(tokenized: TokenizedText, reference: ReferenceTime) -> list[Mention]:
    mentions: list[Mention] = []
    text = tokenized.text
    for offset in _find_trigger_offsets(tokenized):
        if mentions and offset < mentions[-1].end:
            continue
        results = [
            (match, value)
            for rule in _RULES
            if (match := rule.pattern.match(text, offset)) and (value := rule.parse_match(match, reference))
        ]
        if results:
            match, value = max(results, key=lambda result: result[0].end())
            _append_mention(mentions, match, value)
    return mentions


def _find_trigger_offsets(tokenized: TokenizedText) -> list[int]:
    """Return the offsets at which a mention can start, so that the rules are not tried at every token."""
    tokens = tokenized.tokens
    indices: set[int] = set()
    for index, token in enumerate(tokens):
        stem = (
            token if token in _KEYWORDS or token[-1] not in "sh0123456789" else _TOKEN_SUFFIX.split(token)[0]
        )
        if token[0].isdigit() or stem in _KEYWORDS or (token == "t" and tokens[index - 1] == "<"):
            indices.update(
                other for other in range(max(0, index - 3), index) if tokens[other] in _PREFIX_WORDS
            )
            if stem not in _UNIT_WORDS:
                indices.add(index - 1 if token == "t" and index else index)  # "<t:...>" is a timestamp.
    return [tokenized.offsets[index] for index in sorted(indices)]


def _append_mention(mentions: list[Mention], match: re.Match[str], value: TemporalValue) -> None:
    """Append `value` in the role that the preceding words give it, and any dates that are listed after it."""
    text, end = match.string, match.end()
    if isinstance(value, DateValue) and (
        prefix := _DATE_PREFIX.search(text, max(0, match.start() - 30), match.start())
    ):
        while mentions and mentions[-1].end > prefix.start():
            mentions.pop()
        match, value = prefix, _apply_date_prefix(prefix, value)
    value = _assign_role(match, value, mentions[-1] if mentions else None)
    mentions.append(Mention(match.start(), end, value))
    is_calendar_date = isinstance(value, DateValue) and value.specificity is DateSpecificity.CALENDAR
    if isinstance(value, DateValue) and is_calendar_date and (day_list := _DAY_LIST.match(text, end)):
        for day in re.compile(r"\d\w*").finditer(text, *day_list.span()):  # "October 5, 6 and 7"
            with suppress(ValueError):
                listed_date = value.date.replace(day=parse_number(day[0]))
                if listed_date > value.date:
                    mentions.append(Mention(*day.span(), replace(value, date=listed_date)))


def _apply_date_prefix(prefix: re.Match[str], base: DateValue) -> TemporalValue:
    """Resolve "week of March 15", "a week from Friday" or "the Monday after October 8"."""
    if prefix["week"] is not None:  # A week that is named by a Sunday starts on that Sunday.
        return get_week(base.date + timedelta(days=base.date.weekday() == 6))
    sign = -1 if (prefix["direction"] or prefix["weekday_direction"]).lower() == "before" else 1
    if prefix["weekday"]:
        day_count = sign * (WEEKDAYS[prefix["weekday"].lower()] - base.date.weekday()) % 7 or 7
    else:
        day_count = parse_count(prefix["count"] or "1") * _UNIT_DAYS[prefix["unit"].lower()]
    result = base.date + timedelta(days=sign * day_count)
    return DateValue(result, DateSpecificity.RELATIVE, base.day_part, is_ambiguous=base.is_ambiguous)


def _assign_role(match: re.Match[str], value: TemporalValue, previous: Mention | None) -> TemporalValue:
    """Convert `value` to an end bound or a non-event time if the words before `match` require it."""
    is_origin = "'s" in match[0] and _is_after_from(match)  # "leftovers from yesterday's party"
    continues_non_event_time = (  # "RSVP by Monday at noon"
        previous is not None
        and isinstance(previous.value, NonEventTime)
        and _CONTINUATION.fullmatch(match.string, previous.end, match.start())
    )
    if is_origin or continues_non_event_time or _is_after_non_event_marker(match):
        return NonEventTime(value)
    if isinstance(value, Period) and _is_after_start_marker(match):
        return replace(value, is_start=True)
    if _is_after_end_marker(match):
        match value:
            case TimeRange(start, end, zone):
                return EndBound(clock=end or start, zone=zone)
            case Instant(time):
                return EndBound(instant=time)
            case DateValue():
                return EndBound(date=value)
            case Period(_, last_date):
                return EndBound(date=DateValue(last_date, DateSpecificity.RELATIVE))
    return value
