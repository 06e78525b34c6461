"""Rules for offsets from the reference time, durations and timestamps."""

import re
from datetime import UTC, datetime, timedelta

from nlp.temporal.rules import (
    NUMBERS,
    VOCABULARY,
    Rule,
    compile_lookbehind,
    join_alternatives,
    parse_number,
    register_rule,
)
from nlp.temporal.types import ReferenceTime
from nlp.temporal.values import MINUTES_PER_DAY, DateSpecificity, DateValue, Duration, Instant

RULES: list[Rule] = []
MAX_TIMESTAMP_SECONDS = 7_000_000_000  # Late in the 22nd century.

_UNIT_MINUTES: dict[str, int] = VOCABULARY["unit_minutes"]
_AMOUNTS: dict[str, float] = VOCABULARY["amounts"]
_AMOUNT = rf"\d{{1,3}}(?:\.\d\d?)?|{join_alternatives(_AMOUNTS)}|{join_alternatives(NUMBERS)}(?:[ -]five)?"
_DURATION = (
    rf"(?:(?:about|around|like|approx\.?|roughly|just) |~)?"
    rf"(?P<amount>{_AMOUNT})(?:-\d\d?| ?ish)?(?P<half> and a half)? ?"
    rf"(?P<unit>{join_alternatives(_UNIT_MINUTES)})"
    r"(?:(?P<trailing_half> and a half)|(?: and)? ?(?P<minutes>\d\d?) ?m(?:in(?:ute)?s?)?)?"
)
_BARE_DURATION = re.compile(rf"\b{_DURATION}\b", re.IGNORECASE | re.ASCII)
_is_after_end_verb = compile_lookbehind(
    r"(?:ends?|ending|clos(?:es|ing)|clear(?:ed|ing)|gone|tossed|toss(?:ing)? (?:it|them)|out|packing up)"
)


@register_rule(RULES, r"<t:(?P<seconds>\d{1,10})(?::[a-z])?>")
def parse_unix_timestamp(match: re.Match[str], reference: ReferenceTime) -> Instant | None:
    """Parse the chat markup "<t:1804881600:F>"."""
    seconds = int(match["seconds"])
    return Instant(datetime.fromtimestamp(seconds, UTC)) if seconds < MAX_TIMESTAMP_SECONDS else None


@register_rule(RULES, r"(?:19|2[01])\d\d-\d\d-\d\dT\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?(?:Z|[+-]\d\d:?\d\d)?")
def parse_iso_timestamp(match: re.Match[str], reference: ReferenceTime) -> Instant | None:
    """Parse "2027-03-08T17:00", with or without a UTC offset."""
    try:
        time = datetime.fromisoformat(match[0].upper())
    except ValueError:
        return None
    return Instant(time.replace(tzinfo=time.tzinfo or reference.now.tzinfo), is_local=time.tzinfo is None)


@register_rule(RULES, rf"in {_DURATION}(?:'? time)?")
def parse_future_offset(match: re.Match[str], reference: ReferenceTime) -> DateValue | Instant | Duration:
    """Parse "in 20 minutes" or "in two days". After a verb such as "ends", the result is a duration."""
    return (
        Duration(_parse_length(match))
        if _is_after_end_verb(match)
        else parse_offset_from_now(match, reference)
    )


@register_rule(RULES, rf"{_DURATION} (?:from now|later)")
def parse_offset_from_now(match: re.Match[str], reference: ReferenceTime) -> DateValue | Instant:
    """Parse "two hours from now"."""
    if _UNIT_MINUTES[match["unit"].lower()] >= MINUTES_PER_DAY:
        return DateValue(reference.today + _parse_length(match), DateSpecificity.RELATIVE)
    # Add in UTC, because local arithmetic is wrong across a daylight-saving transition.
    return Instant(reference.now.astimezone(UTC) + _parse_length(match))


@register_rule(RULES, rf"{_DURATION} ago")
def parse_past_offset(match: re.Match[str], reference: ReferenceTime) -> Instant | None:
    """Parse "ten minutes ago", up to one day."""
    length = _parse_length(match)
    return Instant(reference.now.astimezone(UTC) - length) if length < timedelta(days=1) else None


@register_rule(RULES, rf"(?:for (?:another )?|within |(?:(?:for|in|within) the )?next ){_DURATION}")
def parse_duration(match: re.Match[str], reference: ReferenceTime) -> Duration | None:
    """Parse "for 2 hours", "for the next 20 minutes" or "for six weeks"."""
    return Duration(length) if (length := _parse_length(match)) else None


@register_rule(RULES, r"(?:(?:for|in|within) the )?next (?:(?P<half>half )(?:an )?)?hour")
def parse_next_hour(match: re.Match[str], reference: ReferenceTime) -> Duration:
    """Parse "for the next hour" or "within the next half hour"."""
    return Duration(timedelta(minutes=30 if match["half"] else 60))


def find_duration(text: str) -> timedelta | None:
    """Return the first length of time in `text`, such as the 30 minutes of "delayed by half an hour"."""
    match = _BARE_DURATION.search(text)
    return _parse_length(match) if match else None


def _parse_length(match: re.Match[str]) -> timedelta:
    text = match["amount"].lower().replace("-", " ")
    amount = float(text) if text[0].isdigit() else _AMOUNTS.get(text) or parse_number(text)
    amount += 0.5 * bool(match["half"] or match["trailing_half"])
    return timedelta(minutes=amount * _UNIT_MINUTES[match["unit"].lower()] + int(match["minutes"] or 0))
