"""The values that grammar rules produce."""

import datetime as dt
from dataclasses import dataclass
from enum import Enum, IntEnum, StrEnum

MINUTES_PER_DAY = 1440
NOON_MINUTES = 720
WEEKDAY_CODES = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")  # RFC 5545 `BYDAY` values.
WORKING_DAYS = (0, 1, 2, 3, 4)


class DayPart(Enum):
    """A part of the day. The value is its default start and end hour."""

    MORNING = (9, 12)
    MIDDAY = (12, 14)
    AFTERNOON = (14, 17)
    EVENING = (18, 22)


class DateSpecificity(IntEnum):
    """When two mentions describe one date, the one with the higher value takes precedence."""

    WEEKDAY = 0
    RELATIVE = 1
    CALENDAR = 2


class Frequency(StrEnum):
    """RFC 5545 `FREQ` values."""

    DAILY = "DAILY"
    WEEKLY = "WEEKLY"
    MONTHLY = "MONTHLY"


@dataclass(frozen=True, slots=True)
class DateValue:
    """A date, or a range of dates that ends on `last_date`."""

    date: dt.date
    specificity: DateSpecificity
    day_part: DayPart | None = None
    last_date: dt.date | None = None
    floats_within: Frequency | None = None
    """WEEKLY for a bare weekday and MONTHLY for a bare day of the month: a `Period` can relocate these."""
    is_ambiguous: bool = False
    has_year: bool = False


@dataclass(frozen=True, slots=True)
class Period:
    """A week or a month, such as "next week". It qualifies a date and is not the start of an event."""

    first_date: dt.date
    last_date: dt.date
    unit: Frequency
    is_every_day: bool = False  # "all next week"
    is_start: bool = False  # "starting next week": the period does not end a series.


@dataclass(frozen=True, slots=True)
class Recurrence:
    """A repetition pattern. `weekdays` count from Monday = 0; an ordinal of -1 is the last in the month."""

    frequency: Frequency
    interval: int = 1
    weekdays: tuple[int, ...] = ()
    ordinals: tuple[int, ...] = ()
    count: int | None = None
    day_part: DayPart | None = None
    is_adjective: bool = False
    """True for "weekly meeting", which alone does not state that the announced occurrence repeats."""


@dataclass(frozen=True, slots=True)
class ClockTime:
    """A time of day, in minutes after midnight. Unless `has_meridiem`, it may be twelve hours later."""

    minutes: int
    has_meridiem: bool

    @property
    def candidate_minutes(self) -> tuple[int, ...]:
        if self.has_meridiem:
            return (self.minutes,)
        return self.minutes % NOON_MINUTES, self.minutes % NOON_MINUTES + NOON_MINUTES


@dataclass(frozen=True, slots=True)
class TimeRange:
    """A start time with an optional end time, and the time zone if the text names one."""

    start: ClockTime
    end: ClockTime | None = None
    zone: dt.tzinfo | None = None
    is_attributive: bool = False
    """True if the time modifies a noun, as in "our 9am meeting"."""


@dataclass(frozen=True, slots=True)
class EndBound:
    """The end of an event: a clock time, a date, both, or an instant."""

    clock: ClockTime | None = None
    date: DateValue | None = None
    instant: dt.datetime | None = None
    zone: dt.tzinfo | None = None


@dataclass(frozen=True, slots=True)
class Instant:
    """A point in time. Unless `is_local`, it does not depend on the reference time zone."""

    time: dt.datetime
    is_local: bool = False


@dataclass(frozen=True, slots=True)
class Duration:
    """The length of an event or, from two days up, of a series."""

    length: dt.timedelta


@dataclass(frozen=True, slots=True)
class NonEventTime:
    """A date or time that is not the event's, such as a deadline. `value` is what the rule parsed."""

    value: TemporalValue


type TemporalValue = (
    DateValue | Period | Recurrence | TimeRange | EndBound | Instant | Duration | NonEventTime
)


@dataclass(frozen=True, slots=True)
class Mention:
    """A parsed value with its character offsets."""

    start: int
    end: int
    value: TemporalValue
