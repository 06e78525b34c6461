"""Parses and formats the event fields of a command or form."""

import re
from datetime import UTC, datetime, time, timedelta, tzinfo

from common.errors import UserError
from nlp.food.types import Diet
from nlp.temporal.formatting import format_rrule
from nlp.temporal.types import Schedule, Timing
from services.board.details import MAX_PHRASE_LENGTH, MAX_PHRASES, normalize_line, normalize_phrases

MAX_FOODS_LENGTH = MAX_PHRASES * (MAX_PHRASE_LENGTH + 2)
MAX_WHEN_LENGTH = 160

_FREE_PREFIX = re.compile(r"^\s*free\s+", re.IGNORECASE)  # every title starts with "Free"
_CLOCK = re.compile(r"(?P<hour>[0-9]{1,2})(?:[:.h]?(?P<minute>[0-5][0-9]))? ?(?:(?P<meridiem>[ap])\.?m?\.?)?")
_NAMED_CLOCKS = {"noon": "12", "midnight": "0"}
_RANGE_SEPARATOR = re.compile(r"[-–—]|\b(?:to|until)\b", re.IGNORECASE)


def parse_phrases(text: str, field_name: str) -> tuple[str, ...]:
    """Split `text` at commas. Raises `UserError` for too many phrases, or one that is too long."""
    phrases = [phrase.strip() for phrase in text.split(",") if phrase.strip()]
    if len(phrases) > MAX_PHRASES or any(len(phrase) > MAX_PHRASE_LENGTH for phrase in phrases):
        raise UserError(
            f"Option {field_name} takes up to {MAX_PHRASES} comma-separated items, "
            f"each of up to {MAX_PHRASE_LENGTH} characters."
        )
    return normalize_phrases(phrases)


def parse_foods(text: str) -> tuple[str, ...]:
    """Parse a comma-separated list of foods."""
    return parse_phrases(_FREE_PREFIX.sub("", text), "food")


def parse_line(text: str, field_name: str, max_length: int) -> str:
    """Normalize whitespace. Raises `UserError` if `text` is longer than `max_length`."""
    if (length := len(text.strip())) > max_length:
        raise UserError(f"Option {field_name} has {length:,} characters: the limit is {max_length}.")
    return normalize_line(text, max_length)


def parse_diet(text: str) -> tuple[str, ...]:
    """Parse a comma-separated list of `Diet` values, in which a space may replace the hyphen."""
    tags = {"-".join(tag.lower().split()) for tag in text.split(",") if tag.strip()}
    if tags - set(Diet):
        raise UserError(f"Option diet takes comma-separated values from: {', '.join(Diet)}.")
    return tuple(diet.value for diet in Diet if diet in tags)


def parse_clock(text: str, field_name: str) -> time:
    """Parse a time of day such as "8", "8:30am", "22:00" or "noon". Without am or pm it is 24-hour time."""
    text = text.strip().lower()
    if match := _CLOCK.fullmatch(_NAMED_CLOCKS.get(text, text)):
        hour, minute = int(match["hour"]), int(match["minute"] or 0)
        if hour <= (12 if match["meridiem"] else 24):
            return time(
                hour % 12 + 12 * (match["meridiem"] == "p") if match["meridiem"] else hour % 24, minute
            )
    raise UserError(f"Option {field_name} must have times of day such as 8am or 22:30.")


def parse_clock_range(text: str, field_name: str) -> tuple[time, time]:
    """Parse two different times of day, such as "10pm-8am" or "22 to 8"."""
    clocks = [parse_clock(part, field_name) for part in _RANGE_SEPARATOR.split(text, maxsplit=1)]
    if len(set(clocks)) != 2:
        raise UserError(f"Option {field_name} must be a range of two different times, such as 10pm-8am.")
    return clocks[0], clocks[1]


def format_schedule(schedule: Schedule, zone: tzinfo | None) -> str:
    """Return a form's initial value, which `parse_schedule` parses back in either date order."""
    is_all_day = schedule.timing is Timing.ALL_DAY
    start, end = (
        value if is_all_day else value.astimezone(zone or UTC) for value in (schedule.start, schedule.end)
    )
    start_day = _format_date(start)
    if schedule.rrule:
        pattern, separator, until = format_rrule(schedule.rrule, zone).partition(" until ")
        start_day = f"{pattern} starting {start_day}{separator}{until}"
    is_multi_day = end - start > timedelta(hours=25 if is_all_day else 23)
    if is_all_day:
        return f"{start_day} to {_format_date(end - timedelta.resolution)}" if is_multi_day else start_day
    text = f"{start_day} {_format_clock(start)}"
    if schedule.end_stated:
        text += (
            f" to {_format_date(end)} {_format_clock(end)}" if is_multi_day else f" to {_format_clock(end)}"
        )
    return text if zone else f"{text} UTC"


def _format_date(value: datetime) -> str:
    return f"{value:%B} {value.day}, {value.year}"


def _format_clock(value: datetime) -> str:
    return f"{value.hour % 12 or 12}:{value:%M}{'pm' if value.hour >= 12 else 'am'}"
