"""Patterns and parsers for one time of day and for a time zone."""

import re
from datetime import timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from nlp.temporal.rules import (
    NUMBERS,
    OPTIONAL_SPACE,
    SPACE,
    VOCABULARY,
    WORD_END,
    join_alternatives,
    parse_number,
)
from nlp.temporal.values import MINUTES_PER_DAY, NOON_MINUTES, ClockTime

_HOUR_WORD = join_alternatives(list(NUMBERS)[:12])
_HOUR = rf"(?:\d\d?|{_HOUR_WORD})"
_DIGIT_WORD, _TEEN_WORD = join_alternatives(list(NUMBERS)[:9]), join_alternatives(list(NUMBERS)[9:19])
_MINUTE_WORD = rf"(?:(?:twenty|thirty|forty|fifty)(?:[ -]{_DIGIT_WORD})?|{_TEEN_WORD}|oh?[ -]{_DIGIT_WORD})"
_MINUTES_PAST = rf"(?:half|(?:a )?quarter|five|{_MINUTE_WORD}|[1-3]?[05]|\d\d?(?= min))(?: min(?:ute)?s?)?"
# "Five to seven" is a range of two hours, unless it follows "at".
_MINUTES_TO = r"(?:(?:a )?quarter|twenty(?:[ -]five)?|(?<=at )(?:five|ten)|\d\d? min(?:ute)?s)"

_CLOCK_FORMATS = (
    rf"(?P<minutes_past>{_MINUTES_PAST})[ -](?:past|after)[ -](?P<past_hour>{_HOUR}|noon)",
    rf"half (?P<half_hour>{_HOUR})",
    rf"(?P<minutes_to>{_MINUTES_TO})[ -](?:to|till?|of|before)[ -](?P<to_hour>{_HOUR}|noon)",
    r"(?:12(?::00)? ?)?(?P<name>noon|mid[ -]?day|mid[ -]?night)"
    r"|end of (?:the )?day|end of(?= (?:today|tomorrow))|eod",
    r"(?P<mixed_hour>\d\d?) (?P<mixed_minute>fifteen|thirty|forty[ -]five)",
    # A comma, semicolon or apostrophe separates only multiples of five minutes, and a space needs context.
    r"(?P<hour>\d\d?)(?:(?:[:.h]?|[,;'](?=[0-5][05](?!\d))|(?:: | :|-| )(?=(?:00|15|30|45) ?[ap]\.?m)"
    r"|(?:(?<=at \d)|(?<=at \d\d)) (?=(?:15|30|45)(?:[,.!\n]|\Z| (?:in|at|on)\b)))"
    r"(?P<minute>[0-5]\d)(?::[0-5]\d)?)?(?![\d%]|[:.]\d|/\d(?!\d?:)|,\d{3})",
    rf"(?P<hour_word>{_HOUR_WORD})(?:[ -](?P<minute_word>{_MINUTE_WORD}))?",
)
_MERIDIEM = rf"[ .]?{OPTIONAL_SPACE}(?P<meridiem>[ap])(?: ?\. ?m(?: ?\.)?|m)|(?P<meridiem_letter>[ap])"
_DAY_PART = rf"{SPACE}(?:in the (?:early |late )?|at (?=night))(?P<day_part>morning|afternoon|evening|night)"
_CLOCK_WITH_GROUPS = re.compile(
    rf"(?:{'|'.join(_CLOCK_FORMATS)})(?P<suffix> ?o'? ?clock|-?ish| ?hrs|(?<=\d)h| sharp)?"
    rf"(?:(?:{_MERIDIEM})(?:-?ish)?{WORD_END})?(?:{_DAY_PART})?",
    re.IGNORECASE | re.ASCII,
)
CLOCK = re.sub(r"\(\?P<\w+>", "(?:", _CLOCK_WITH_GROUPS.pattern)
"""Matches a time of day. It has no named groups, so one rule can contain it twice."""

_EXPLICIT_TIME = re.compile(
    r"\d:\d|\dh\d|\d{4} ?h|\d[ap]\b|[ap][ .]{0,3}m|clock|ish|past|quarter|noon|day|night|ing|end of|eod"
)

# People write EST all year, so an abbreviation denotes its region's offset on the event's date.
_ZONE_NAMES = {name: zone for zone, names in VOCABULARY["zones"].items() for name in names.split(", ")}
_UTC_OFFSET = r"(?:utc|gmt) ?(?P<sign>[+-])(?P<hours>1[0-4]|0?\d)(?::?(?P<minutes>[0-5]\d))?"
_IANA_NAME = r"(?:Africa|America|Asia|Australia|Europe|Pacific)/[A-Za-z]{3,20}(?: [A-Z][a-z]{2,20})?"
_NOT_A_LOCATION = r"(?! (?:campus|hall|library|park|quad|room|building|station|lobby|[a-z]*\d))"
OPTIONAL_ZONE = (
    rf"(?:{OPTIONAL_SPACE}(?P<parenthesis>\()?(?:{_UTC_OFFSET}|(?P<iana_name>{_IANA_NAME})"
    rf"|(?P<zone_name>{join_alternatives(_ZONE_NAMES)})(?: standard| daylight)?(?: time)?{_NOT_A_LOCATION})"
    r"(?(parenthesis)\)))?"
)


def is_explicit_time(text: str) -> bool:
    """Return whether `text`, which matches `CLOCK`, is a time in any context. A bare number is not."""
    return _EXPLICIT_TIME.search(text.lower()) is not None and not text.endswith(("A", "P"))


def parse_clock(match: re.Match[str], group_name: str) -> ClockTime | None:
    """Parse the `CLOCK` in group `group_name` of `match`. Return None if it is not a valid time of day."""
    clock_match = _CLOCK_WITH_GROUPS.fullmatch(match.string, *match.span(group_name))
    if clock_match is None:
        return None
    groups = {name: text.lower() for name, text in clock_match.groupdict().items() if text}
    if groups.keys() <= {"name", "suffix", "meridiem", "day_part"}:
        return ClockTime(_parse_named_time(groups.get("name")), has_meridiem=True)
    hour, minute = _parse_hour_and_minute(groups)
    is_duration = groups.get("suffix", "").strip() in ("h", "hrs") and hour < 13 and len(clock_match[0]) < 5
    if hour > 24 or is_duration:
        return None
    meridiem = groups.get("meridiem") or groups.get("meridiem_letter")
    if day_part := not meridiem and groups.get("day_part"):
        meridiem = "a" if day_part == "morning" or (day_part == "night" and hour % 12 < 4) else "p"
    if meridiem and hour <= 12:
        minutes = (hour * 60 + minute) % NOON_MINUTES + NOON_MINUTES * (meridiem == "p")
        return ClockTime(minutes, has_meridiem=True)
    return ClockTime(hour * 60 + minute, has_meridiem=hour > 12 or groups.get("hour", "").startswith("0"))


def parse_zone(match: re.Match[str]) -> tzinfo | None:
    """Return the time zone in the `OPTIONAL_ZONE` groups of `match`, if there is one."""
    if match["sign"]:
        offset = timedelta(hours=int(match["hours"]), minutes=int(match["minutes"] or 0))
        return timezone(-offset if match["sign"] == "-" else offset)
    if match["zone_name"]:
        return ZoneInfo(_ZONE_NAMES[match["zone_name"].lower().replace("-", " ")])
    if match["iana_name"]:
        for name in (match["iana_name"].replace(" ", "_"), match["iana_name"].split()[0]):
            try:
                return ZoneInfo(name.title())
            except ZoneInfoNotFoundError:
                continue
    return None


def _parse_named_time(name: str | None) -> int:
    if name is None:  # "end of day"
        return MINUTES_PER_DAY - 1
    return MINUTES_PER_DAY if name.endswith("night") else NOON_MINUTES


def _parse_hour_and_minute(groups: dict[str, str]) -> tuple[int, int]:
    match groups:
        case {"minutes_past": minutes, "past_hour": hour}:
            return parse_number(hour), _parse_minutes(minutes)
        case {"half_hour": hour}:
            return parse_number(hour), 30
        case {"minutes_to": minutes, "to_hour": hour}:
            return parse_number(hour), -_parse_minutes(minutes)
        case {"mixed_hour": hour, "mixed_minute": minutes}:
            return int(hour), parse_number(minutes)
        case {"hour": hour}:
            return int(hour), int(groups.get("minute", 0))
        case _:
            return parse_number(groups["hour_word"]), _parse_minutes(groups.get("minute_word", "0"))


def _parse_minutes(text: str) -> int:
    amount = re.sub(r"^(?:a|oh?)[ -]| min\w*$", "", text)
    return {"half": 30, "quarter": 15}.get(amount) or parse_number(amount)
