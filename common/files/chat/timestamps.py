"""Locale-dependent timestamps in text transcripts, and the inference of their date order."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime

from common.dates import DateOrder
from common.errors import UserError
from common.files.source import check_record_length, iter_lines

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
DATE = (
    rf"(?P<first>\d{{1,4}})(?P<separator>[./-]) ?(?P<second>\d{{1,2}}|(?i:{'|'.join(_MONTHS)}))"
    r"[./-] ?(?P<third>\d{1,4})\.?"
)
TIME = (
    r"(?P<hour>\d{1,2})[:.](?P<minute>\d\d)(?:[:.](?P<seconds>\d\d))?"
    r"(?:\s?(?P<meridiem>[AaPp])\.?\s?[Mm]\.?)?"
)


@dataclass(frozen=True, slots=True)
class TranscriptEntry:
    """The lines of one message. `header` is the match of its first line."""

    line_number: int
    header: re.Match[str]
    lines: list[str]  # after the first


def iter_entries(text: io.TextIOWrapper, header_pattern: re.Pattern[str]) -> Iterator[TranscriptEntry]:
    """Split a transcript at each line that matches `header_pattern`. Earlier lines are skipped."""
    entry, length = None, 0
    for number, line in iter_lines(text):
        if header := header_pattern.match(line := line.rstrip("\r\n")):
            if entry:
                yield entry
            entry, length = TranscriptEntry(number, header, []), 0
        elif entry:
            check_record_length(length := length + len(line) + 1, f"The message at line {entry.line_number}")
            entry.lines.append(line.rstrip())
    if entry:
        yield entry


def infer_date_order(text: io.TextIOWrapper, header_pattern: re.Pattern[str]) -> DateOrder | None:
    """Return the only order in which the transcript's dates are valid, or else chronological."""
    headers = (header_pattern.match(line.rstrip("\r\n")) for _, line in iter_lines(text))
    # Only the first occurrence of each date counts: late deliveries can reorder messages around midnight.
    distinct = {
        header.group("first", "second", "third"): header
        for header in headers
        if header and len(header["first"]) <= 2 and header["second"].isdigit()
    }
    dates = {order: [_parse_date(header, order) for header in distinct.values()] for order in DateOrder}
    invalid_counts = {order: dates[order].count(None) for order in DateOrder}
    if len(set(invalid_counts.values())) > 1:
        return min(DateOrder, key=invalid_counts.__getitem__)
    if any(header["separator"] == "." for header in distinct.values()):  # No locale writes month.day.year.
        return DateOrder.DAY_FIRST
    valid_dates = {order: list(filter(None, dates[order])) for order in DateOrder}
    chronological = [order for order in DateOrder if valid_dates[order] == sorted(valid_dates[order])]
    return chronological[0] if len(chronological) == 1 else None


def parse_timestamp(header: re.Match[str], order: DateOrder | None) -> datetime | str:
    """Return the header's local time. If that depends on an unknown `order`, return it as text."""
    hour, minute, second = (int(header[name] or 0) for name in ("hour", "minute", "seconds"))
    if header["meridiem"]:
        hour = hour % 12 + (12 if header["meridiem"] in "Pp" else 0)
    dates = {_parse_date(header, candidate) for candidate in ([order] if order else DateOrder)} - {None}
    if len(dates) > 1:  # `parse_datetime` rejects this text, so only the commands that need times fail.
        return f"{header['first']}/{header['second']}/{header['third']} {hour:02}:{minute:02}:{second:02}"
    day = dates.pop() if dates else None
    if day is None or hour > 23 or minute > 59 or second > 59:
        raise UserError("The message's timestamp is not a valid date and time.")
    return datetime(day.year, day.month, day.day, hour, minute, second)


def _parse_date(header: re.Match[str], order: DateOrder) -> date | None:
    first, second, third = header.group("first", "second", "third")
    middle = int(second) if second.isdigit() else _MONTHS.index(second.lower()) + 1
    if len(first) > 2:
        year, month, day = int(first), middle, int(third)
    elif order is DateOrder.DAY_FIRST or not second.isdigit():
        year, month, day = int(third), middle, int(first)
    else:
        year, month, day = int(third), int(first), middle
    try:
        return date(year + 2000 if year < 100 else year, month, day)
    except ValueError:
        return None
