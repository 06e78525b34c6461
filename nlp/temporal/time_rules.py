"""Rules for times of day. Whether a bare number is a time depends on the adjacent words."""

import re

from nlp.temporal.clock_times import CLOCK, OPTIONAL_ZONE, is_explicit_time, parse_clock, parse_zone
from nlp.temporal.rules import (
    DAY_PARTS,
    MONTH_NAME,
    NAMED_DAYS,
    RANGE_SEPARATOR,
    WEEKDAYS,
    Rule,
    compile_lookahead,
    compile_lookbehind,
    get_phrases,
    is_before_count_unit,
    is_phrase_end,
    join_alternatives,
    register_rule,
)
from nlp.temporal.types import ReferenceTime
from nlp.temporal.values import MINUTES_PER_DAY, ClockTime, TimeRange

RULES: list[Rule] = []
MAX_BARE_RANGE_MINUTES = 9 * 60  # A longer range of bare numbers, such as "3-1", is more likely a score.

_DAY_WORD = join_alternatives(
    [*WEEKDAYS, *NAMED_DAYS, *DAY_PARTS, "tonight", "tonite", "daily", "weekday", "m-f"]
)
_COMPOUND_NUMBER = re.compile(r"ty-[a-z]", re.IGNORECASE)  # "six forty-five" is one time.
_is_after_at = compile_lookbehind("at|@|time|when")
_is_after_preposition = compile_lookbehind(join_alternatives(get_phrases("time_prepositions")))
_is_after_date = compile_lookbehind(
    rf"(?:{_DAY_WORD}s?|{MONTH_NAME}\.? \d\d?(?:st|nd|rd|th)?|\d(?:st|nd|rd|th)? {MONTH_NAME}|\d/\d\d?"
    r"|(?:next|this) week|m-f|(?:every|each) day)[,.]?"
)
_is_after_label = compile_lookbehind(rf"{join_alternatives(get_phrases('number_labels'))}\.?|[$£€#]|\w-")
_is_after_between = compile_lookbehind("between")
_is_after_moved_from = compile_lookbehind("(?:moved|changed|pushed|rescheduled)(?: back| up)? from")
_is_after_determiner = compile_lookbehind(
    r"(?<!\bat )(?<!\bto )(?<!\bafter )(?<!\bduring )(?:the|our|my|your|their|an?|(?:day|ing|night)'s)"
)
_is_before_date = compile_lookahead(rf"(?:, )?(?:on |this |next |every )?{_DAY_WORD}\b")
_is_before_part_of_today = compile_lookahead(r",? ?(?:tonight|this (?:morning|afternoon|evening))")
_is_street_number = compile_lookahead(
    r"(?:[a-z]{2,20} ){1,2}(?:st|street|ave|avenue|road|rd|blvd|lane)\b|-[a-z]?\d"
)
_is_pronoun = compile_lookahead(r"(?:of|point|time|another|day|more|end|place|go)\b")


@register_rule(
    RULES, rf"(?P<start>{CLOCK})(?:{RANGE_SEPARATOR}|(?P<and> and | & ))(?P<end>{CLOCK}){OPTIONAL_ZONE}"
)
def parse_time_range(match: re.Match[str], reference: ReferenceTime) -> TimeRange | None:
    """Parse "11-1", "5:00-6:30pm" or "between ten and noon"."""
    start, end = parse_clock(match, "start"), parse_clock(match, "end")
    is_labelled = _is_after_label(match) and (" - " in match[0] or not match["end"].lower().endswith("m"))
    if not (start and end) or (match["and"] and not _is_after_between(match)) or is_labelled:
        return None
    if match["start"].lower() in ("five", "ten") and " to " in match[0] and _is_after_at(match):
        return None  # "at ten to six" is one time.
    if _COMPOUND_NUMBER.match(match.string, match.end("start") - 2):
        return None
    if _is_after_moved_from(match):
        return TimeRange(end, zone=parse_zone(match))
    if match["start"].startswith("0") and match["start"][-1].isdigit() and "m" in match["end"].lower():
        start = ClockTime(start.minutes, has_meridiem=False)  # "07:30-08:30 pm"
    if not _is_plausible_range(match, start, end):
        return None
    return TimeRange(start, end, parse_zone(match), _is_after_determiner(match))


@register_rule(RULES, rf"(?P<start>{CLOCK}){OPTIONAL_ZONE}")
def parse_time_of_day(match: re.Match[str], reference: ReferenceTime) -> TimeRange | None:
    """Parse "5pm", "17:00", "at five", "half past six" or "noon EST"."""
    clock = parse_clock(match, "start")
    if clock is None or not (is_explicit_time(match["start"]) or _is_plausible_time(match, clock)):
        return None
    if not match["start"].lower().endswith(("m", "m.")) and _is_after_label(match):
        return None
    return TimeRange(clock, zone=parse_zone(match), is_attributive=_is_after_determiner(match))


def _is_plausible_time(match: re.Match[str], clock: ClockTime) -> bool:
    """Decide from the adjacent words whether a bare number is a time."""
    text = match["start"]
    if is_before_count_unit(match) or _is_street_number(match) or _is_pronoun(match) or clock.minutes == 0:
        return False
    if text.isdigit() and len(text) > 2:  # "at 530" is a time and "at 204" is a room.
        is_quarter_hour = clock.minutes % 15 == 0 and text[1:] != "00"
        return is_quarter_hour and _is_after_preposition(match) and is_phrase_end(match)
    if _is_after_at(match):
        return True
    if clock.has_meridiem and text.isdigit():
        return False
    if _is_after_preposition(match) or _is_after_date(match):
        return is_phrase_end(match) or _is_before_date(match)
    return _is_before_date(match) and (not text.isalnum() or _is_before_part_of_today(match))


def _is_plausible_range(match: re.Match[str], start: ClockTime, end: ClockTime) -> bool:
    length_minutes = min(
        (end_minutes - start_minutes) % MINUTES_PER_DAY
        for start_minutes in start.candidate_minutes
        for end_minutes in end.candidate_minutes
    )
    if is_explicit_time(match["end"]):  # "Baker 204 - 5pm" is not a range.
        return not (match["start"].isdigit() and (start.minutes % 15 or length_minutes > 12 * 60))
    if is_before_count_unit(match) or (match["end"].isdigit() and end.minutes % 15):
        return False
    if " - " in match[0] and not (is_phrase_end(match) or _is_before_date(match)):
        return False  # "5pm - 3 pizzas"
    if is_explicit_time(match["start"]):
        return True
    if not 0 < length_minutes <= MAX_BARE_RANGE_MINUTES or start.minutes % 15:
        return False
    if len(match["end"]) > len(match["start"]) + 1 and match["end"].isdigit():
        return _is_after_date(match)  # "4-530" is a room, unless it follows a date.
    if _is_after_date(match) or _is_before_date(match) or _is_after_preposition(match):
        return True
    return is_phrase_end(match) and not start.has_meridiem
