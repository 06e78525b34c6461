"""Reads iCalendar files: one row per event or series, with the file's own times and recurrence."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta, tzinfo
from itertools import pairwise
from typing import Any
from zoneinfo import ZoneInfo

from dateutil.rrule import rrulestr
from icalendar import Calendar
from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from common.errors import UserError
from common.files.pages import extract_visible_text
from common.files.rows import ReadOptions, Row, normalize_text
from common.files.source import read_document

_FREQUENCIES = ("DAILY", "WEEKLY", "MONTHLY", "YEARLY")
_TIME_PROPERTIES = ("DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID")
_CANCELLED_TITLE = re.compile(r"\W*cancell?ed\b\s*[^\w\s]", re.IGNORECASE)  # Outlook writes "Canceled: ".
_HTML_TAG = re.compile(r"</?(?:p|br|b|i|u|a|ul|li|div|span|html-blob)\b[^<>]*>", re.IGNORECASE)

type _Event = Any  # an `icalendar.Event`, whose properties are untyped


def read_calendar(text: io.TextIOWrapper, options: ReadOptions) -> Iterator[Row]:
    """Yield each event that is not cancelled. A moved or added occurrence of a series is a separate row."""
    events = _parse_latest_revisions(read_document(text))
    overrides = defaultdict(list)
    for event in events:
        if "RECURRENCE-ID" in event and "UID" in event:
            overrides[event["UID"]].append(event["RECURRENCE-ID"])
    cancelled_uids = {
        event.get("UID") for event in events if _is_cancelled(event) and "RECURRENCE-ID" not in event
    } - {None}
    number = 0
    for event in events:
        if _is_cancelled(event) or event.get("UID") in cancelled_uids:
            continue
        try:
            replaced = [] if "RECURRENCE-ID" in event else overrides[event.get("UID")]
            for schedule in _list_schedules(event, [recurrence_id.dt for recurrence_id in replaced]):
                yield Row(number := number + 1, _get_description(event) | schedule, kind="calendar")
        except UserError as error:
            yield Row(number := number + 1, problem=str(error))
        except ValueError, TypeError, AttributeError, LookupError, OverflowError:
            yield Row(number := number + 1, problem="The event has a missing or invalid time or RRULE.")


def _parse_latest_revisions(document: str) -> list[_Event]:
    """Return the revision with the highest SEQUENCE of each event, in file order."""
    latest: dict[object, _Event] = {}
    try:
        calendars: list[Any] = Calendar.from_ical(_normalize_lines(document).encode(), multiple=True)
        for calendar in calendars:
            for event in calendar.walk("VEVENT"):
                if str(calendar.get("METHOD")).upper() == "CANCEL":
                    event["STATUS"] = "CANCELLED"
                key = (event.get("UID") or id(event), getattr(event.get("RECURRENCE-ID"), "dt", None))
                if key not in latest or event.get("SEQUENCE", 0) >= latest[key].get("SEQUENCE", 0):
                    latest[key] = event
    except (ValueError, TypeError, AttributeError, LookupError, OSError, RecursionError) as error:
        raise UserError("The file is not valid iCalendar, or is truncated.") from error
    if not calendars:
        raise UserError("The file is not valid iCalendar, or is truncated.")
    return list(latest.values())


def _normalize_lines(document: str) -> str:
    """Convert the line endings to CRLF, and remove trailing whitespace except before a folded line."""
    lines = [*re.split(r"\r\n?|\n", document), ""]
    return "".join(
        f"{line if next_line.startswith((' ', '\t')) else line.rstrip()}\r\n"
        for line, next_line in pairwise(lines)
    )


def _is_cancelled(event: _Event) -> bool:
    title = str(event.get("SUMMARY", ""))
    return str(event.get("STATUS")).upper() == "CANCELLED" or bool(_CANCELLED_TITLE.match(title))


def _get_description(event: _Event) -> dict[str, Any]:
    title, description, location = (
        normalize_text(str(event.get(name, ""))).strip() for name in ("SUMMARY", "DESCRIPTION", "LOCATION")
    )
    if _HTML_TAG.search(description):  # Google Calendar stores HTML here.
        description = extract_visible_text(description)
    return {
        "id": str(event.get("UID", "")) or None,
        "title": title,
        "text": description or title or "Untitled event",
        "sent_at": getattr(event.get("DTSTAMP"), "dt", None),
        "event_location": location or None,
    }


def _list_schedules(event: _Event, replaced_starts: list[date]) -> list[dict[str, Any]]:
    """Return the `event_*` fields of the event or its series, and of each RDATE occurrence."""
    if any(name in _TIME_PROPERTIES for name, _ in event.errors):
        raise ValueError(event.errors)
    is_all_day = not isinstance(event.start, datetime)
    start = _to_datetime(event.start, time(), None)
    if start.tzinfo is None and not is_all_day and (zone_name := event["DTSTART"].params.get("TZID")):
        raise UserError(f'The event has the unknown time zone "{zone_name[:40]}".')
    if event.rrules and start.tzinfo and not isinstance(start.tzinfo, ZoneInfo):
        start = start.astimezone(_find_iana_zone(start))

    def align_time(value: date) -> datetime:
        return _to_datetime(value, start.time(), start.tzinfo)

    has_end = is_all_day or "DTEND" in event or "DURATION" in event
    duration = align_time(event.end) - start if has_end else timedelta()
    excluded = {align_time(value) for value in (*event.exdates, *replaced_starts)}
    first_start, rule = _skip_excluded_starts(start, event.rrules[0] if event.rrules else None, excluded)
    occurrences = [(first_start, rule)] if first_start else []
    added_starts = {align_time(added_start) for added_start, _ in event.rdates} - excluded - {start}
    occurrences += [(added_start, None) for added_start in sorted(added_starts)]
    return [
        {
            "event_start": occurrence,
            "event_end": occurrence + duration if duration > timedelta() else None,
            "event_all_day": is_all_day,
            "event_rrule": rule,
            "event_exdates": sorted(value for value in excluded if rule and value > occurrence),
        }
        for occurrence, rule in occurrences
    ]


def _find_iana_zone(start: datetime) -> tzinfo | None:
    """Match a zone that the file defines, as Outlook does, by its UTC offsets in the year after `start`."""
    times = [start + timedelta(weeks=week) for week in range(53)]
    offsets = [sample.utcoffset() for sample in times]
    for zone in map(ZoneInfo, WINDOWS_TO_OLSON.values()):
        if all(
            zone.utcoffset(sample.replace(tzinfo=None)) == offset
            for sample, offset in zip(times, offsets, strict=True)
        ):
            return zone
    return start.tzinfo


def _to_datetime(value: date, default_time: time, zone: tzinfo | None) -> datetime:
    """Express `value` in `zone`. With no `zone`, a datetime is returned unchanged."""
    if not isinstance(value, datetime):
        return datetime.combine(value, default_time, zone)
    if zone is None:
        return value
    return value.astimezone(zone) if value.tzinfo else value.replace(tzinfo=zone)


def _skip_excluded_starts(
    start: datetime, recurrence: Any, excluded: set[datetime]
) -> tuple[datetime | None, str | None]:
    """Return the first occurrence that is not `excluded`, and the RRULE that continues from it."""
    if recurrence is None:
        return None if start in excluded else start, None
    if (frequency := str(recurrence["FREQ"][0])) not in _FREQUENCIES:
        raise UserError(f"The event repeats with FREQ={frequency}: expected {', '.join(_FREQUENCIES)}.")
    parts = dict(part.split("=") for part in recurrence.to_ical().decode().split(";"))
    if parts.get("UNTIL", "").startswith("9999"):  # This means no end, and overflows in a zone conversion.
        del parts["UNTIL"]
    if "UNTIL" in parts:  # RFC 5545 requires UTC exactly when the start has a zone, but writers vary.
        until = _to_datetime(recurrence["UNTIL"][0], time(23, 59, 59), start.tzinfo)
        offset = until.utcoffset() or timedelta()
        parts["UNTIL"] = f"{until - offset:%Y%m%dT%H%M%S}{'Z' if start.tzinfo else ''}"

    def format_rule() -> str:
        return ";".join(map("=".join, parts.items()))

    occurrences = rrulestr(format_rule(), dtstart=start)
    if start not in excluded:
        return start, format_rule()
    for skipped_count, occurrence in enumerate(occurrences):
        if occurrence not in excluded:
            if "COUNT" in parts:
                parts["COUNT"] = str(int(parts["COUNT"]) - skipped_count)
            return occurrence, format_rule()
    return None, None
