"""Parses the start of a period in the past, such as "3h", "yesterday" or "monday 9am"."""

import re
from datetime import UTC, datetime, timedelta

from dateutil import parser
from dateutil.relativedelta import relativedelta

from common.dates import DateOrder
from common.errors import UserError

_UNIT_SECONDS = {"m": 60, "h": 3600, "d": 86_400, "w": 604_800, "mo": 2_592_000}
_DURATION = re.compile(
    r"(?:(?P<count>\d{1,6}(?:\.\d+)?) ?|an? )?"
    r"(?P<unit>mo(?:nths?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:(?:ee)?ks?)?)"
    r"(?![a-z]) ?(?:and )?"
)
_FILLER = re.compile(r"\b(?:since|from|the|last(?! night)|past|ago|at|on)\b")
# The number of days back, and the hour that applies unless the text gives one.
_NAMED_DAYS = {
    "yesterday morning": (1, 0),
    "yesterday afternoon": (1, 12),
    "yesterday evening": (1, 18),
    "yesterday": (1, 0),
    "last night": (1, 18),
    "this morning": (0, 0),
    "this afternoon": (0, 12),
    "this evening": (0, 18),
    "today": (0, 0),
}
_WEEKDAY = re.compile(r"\b(?:mon|tue|wed|thu|fri|sat|sun)")
_CLOCK_TIME = re.compile(r"\d{1,2}(?::\d\d){0,2} ?(?:[ap]m)?")
_FORMATS = 'a duration, a day or a time in the past, such as "3h", "yesterday", "monday 9am" or "2027-03-08"'


def parse_since(text: str, now: datetime, date_order: DateOrder | None = None) -> datetime:
    """Return the latest time up to `now` that `text` describes, in the time zone of `now`.

    Raises `UserError` if `text` is not recognized or is in the future.
    """
    phrase = " ".join(_FILLER.sub(" ", re.sub(r"\bnoon\b", "12pm", text.lower())).split())
    try:
        if phrase and not _DURATION.sub("", phrase):
            seconds = sum(map(_convert_duration, _DURATION.finditer(phrase)))
            return (now.astimezone(UTC) - timedelta(seconds=seconds)).astimezone(now.tzinfo)
        start = _parse_calendar_time(phrase, now, date_order)
    except ValueError, OverflowError:
        raise UserError(f"The since option must be {_FORMATS}.") from None
    if start > now:
        raise UserError(f"The since option is in the future. It must be {_FORMATS}.")
    return start


def _convert_duration(match: re.Match[str]) -> float:
    return (
        float(match["count"] or 1)
        * _UNIT_SECONDS["mo" if match["unit"].startswith("mo") else match["unit"][0]]
    )


def _parse_calendar_time(phrase: str, now: datetime, date_order: DateOrder | None) -> datetime:
    midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
    if phrase == "this week":
        return midnight - timedelta(days=now.weekday())
    day_name = next((name for name in _NAMED_DAYS if name in phrase), "")
    days_back, hour = _NAMED_DAYS.get(day_name, (0, 0))
    remainder = phrase.replace(day_name, "").strip()
    default = midnight - timedelta(days=days_back) + timedelta(hours=hour)
    if day_name and not remainder:
        return default
    if remainder.isdigit():  # "3" could be hours, days or a day of the month.
        raise ValueError(remainder)
    has_year = bool(re.search(r"\d{4}", remainder))
    day_first = date_order is DateOrder.DAY_FIRST and not remainder[:4].isdigit()
    start = parser.parse(remainder, default=default, dayfirst=day_first)
    if start <= now or day_name or has_year:
        return start
    if _CLOCK_TIME.fullmatch(remainder):
        return start - timedelta(days=1)
    return start - (relativedelta(weeks=1) if _WEEKDAY.search(remainder) else relativedelta(years=1))
