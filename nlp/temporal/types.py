"""Inputs and results of the date and time parser."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from enum import StrEnum
from typing import Self
from zoneinfo import ZoneInfo

from common.dates import DateOrder

DEFAULT_DURATION = timedelta(hours=2)
"""The duration of an event whose end is not stated."""


class Timing(StrEnum):
    """Precision with which a text states the start of an event."""

    STATED = "stated"
    APPROXIMATE = "approximate"  # "tonight", "Friday morning": the default hours of that part of the day.
    ALL_DAY = "all-day"  # A date without a time: from midnight to midnight.
    NOW = "now"  # Available immediately: the start is the time of sending.
    UNKNOWN = "unknown"  # `start` and `end` are None.


@dataclass(frozen=True, slots=True)
class ReferenceTime:
    """The base for relative dates. `now` is in the time zone in which the text is interpreted."""

    now: datetime
    date_order: DateOrder

    @classmethod
    def from_sent_at(cls, sent_at: datetime, time_zone: str, date_order: DateOrder) -> Self:
        """Convert `sent_at` to the IANA `time_zone`. A naive `sent_at` is local time in that zone."""
        zone = ZoneInfo(time_zone)
        return cls(sent_at.astimezone(zone) if sent_at.tzinfo else sent_at.replace(tzinfo=zone), date_order)

    @property
    def today(self) -> date:
        return self.now.date()


@dataclass(frozen=True, slots=True)
class Schedule:
    """The resolved times of an event. `start` and `end` are aware and describe the first occurrence."""

    start: datetime
    end: datetime
    timing: Timing
    end_stated: bool
    """If False, `end` is a default duration after `start`."""
    needs_time_zone: bool
    """Whether `start` or `end` would be a different instant in another time zone."""
    rrule: str | None = None
    """An RFC 5545 RRULE value, to expand from `start` in `time_zone`. `UNTIL` is in UTC."""
    is_ambiguous: bool = False
    """Whether the expression was only partly parsed, or has conflicting interpretations."""
    time_zone: str | None = None
    """The IANA name of the zone in which `rrule` repeats. It is None without `rrule`."""
