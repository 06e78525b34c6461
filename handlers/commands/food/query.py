"""Converts the fields of a row or a request to a food query."""

import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from common.dates import DateOrder
from common.errors import UserError
from common.files.values import is_unknown, parse_datetime
from handlers.core.analysis import Fields, parse_text_field
from handlers.core.cards import (
    truncate_text,
)
from nlp.food.types import CalendarEntry, Engine, FoodQuery
from nlp.temporal.types import DEFAULT_DURATION, Schedule, Timing

MIN_YEAR, MAX_YEAR = 1902, 2198


def parse_food_query(fields: Fields) -> FoodQuery:
    """Return the query for a row's `fields`. Raises `UserError` for an invalid value."""
    date_order = (
        None if is_unknown(fields.get("date_order")) else _parse_choice(DateOrder, fields, "date_order")
    )
    sent_at = parse_datetime(
        fields.get("original_sent_at") or fields.get("sent_at"),
        "sent_at",
        date_order is DateOrder.DAY_FIRST if date_order else None,
    )
    if sent_at and not MIN_YEAR <= sent_at.year <= MAX_YEAR:
        raise UserError(f"The year of sent_at must be from {MIN_YEAR} to {MAX_YEAR}, not {sent_at.year}.")
    time_zone = _parse_time_zone(_parse_optional_text(fields, "timezone") or "UTC")
    title, text = _parse_optional_text(fields, "title"), _parse_optional_text(fields, "text")
    return FoodQuery(
        parse_text_field(fields) if text or not title else title,
        sent_at or datetime.now(UTC).replace(second=0, microsecond=0),
        time_zone.key,
        date_order or DateOrder.MONTH_FIRST,
        _parse_optional_text(fields, "source"),
        _parse_choice(Engine, fields, "engine") if fields.get("engine") else Engine.LINEAR,
        title if text and text != title else None,
        _parse_calendar_entry(fields, time_zone),
    )


def _parse_optional_text(fields: Fields, name: str) -> str | None:
    return parse_text_field(fields, name, allow_blank=True).strip() or None


def _parse_time_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except ZoneInfoNotFoundError, ValueError, OSError:
        raise UserError(
            f'timezone "{truncate_text(name, 40)}" is not an IANA time zone such as America/Chicago.'
        ) from None


def _parse_choice[Choice: (DateOrder, Engine)](choices: type[Choice], fields: Fields, name: str) -> Choice:
    try:
        return choices(str(fields[name]).strip().lower())
    except ValueError:
        raise UserError(
            f'{name} must be {" or ".join(choices)}, not "{truncate_text(str(fields[name]), 40)}".'
        ) from None


def _parse_calendar_entry(fields: Fields, time_zone: ZoneInfo) -> CalendarEntry | None:
    """Return the fields that the iCalendar reader adds to a row. Naive times are in `time_zone`."""
    stated_start, stated_end = fields.get("event_start"), fields.get("event_end")
    if not isinstance(stated_start, datetime):
        return None
    rrule, is_all_day = fields.get("event_rrule"), bool(fields.get("event_all_day"))
    zone = stated_start.tzinfo if rrule and isinstance(stated_start.tzinfo, ZoneInfo) else time_zone

    def convert_time(value: datetime) -> datetime:
        return value.astimezone(zone) if value.tzinfo else value.replace(tzinfo=zone)

    def convert_until(match: re.Match[str]) -> str:
        return f"UNTIL={convert_time(datetime.fromisoformat(match[1])).astimezone(UTC):%Y%m%dT%H%M%SZ}"

    start = convert_time(stated_start)
    # RFC 5545 requires UNTIL in UTC once the start has a zone.
    rrule = rrule and re.sub(r"UNTIL=(\d{8}T\d{6})(?!Z)", convert_until, rrule)
    schedule = Schedule(
        start,
        convert_time(stated_end)
        if stated_end
        else start + (timedelta(days=1) if is_all_day else DEFAULT_DURATION),
        Timing.ALL_DAY if is_all_day else Timing.STATED,
        end_stated=bool(stated_end) and not is_all_day,
        needs_time_zone=stated_start.tzinfo is None,
        rrule=rrule,
        time_zone=zone.key if rrule else None,
    )
    excluded_dates = tuple(convert_time(value).date() for value in fields.get("event_exdates") or ())
    return CalendarEntry(schedule, _parse_optional_text(fields, "event_location"), excluded_dates)
