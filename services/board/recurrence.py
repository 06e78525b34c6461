"""The recurrence of a series, and its expansion into start times."""

from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from itertools import takewhile
from typing import Self
from zoneinfo import ZoneInfo

from dateutil.rrule import rrulestr

from nlp.temporal.types import Schedule, Timing

RENEWAL_PERIOD = timedelta(weeks=12)
MAX_HORIZON = timedelta(days=366)
_MAX_OCCURRENCES = 2000


@dataclass(frozen=True)
class Override:
    """A change to the occurrence that the rule generates on `day`. A None field keeps the series' value."""

    day: date
    is_skipped: bool = False
    start: datetime | None = None
    end: datetime | None = None
    timing: Timing | None = None
    end_stated: bool | None = None
    location: str | None = None


@dataclass(frozen=True)
class Recurrence:
    """An RFC 5545 rule, expanded in the wall-clock time of `time_zone` up to `expires_at`."""

    rule: str
    time_zone: str
    expires_at: datetime
    overrides: tuple[Override, ...] = ()

    @classmethod
    def from_schedule(cls, schedule: Schedule, announced_at: datetime) -> Self | None:
        """Expire a rule without an end after `RENEWAL_PERIOD`, and any other after `MAX_HORIZON`."""
        if schedule.rrule is None:
            return None
        is_bounded = "UNTIL=" in schedule.rrule or "COUNT=" in schedule.rrule
        expires_at = max(schedule.start, announced_at) + (MAX_HORIZON if is_bounded else RENEWAL_PERIOD)
        return cls(schedule.rrule, schedule.time_zone or "UTC", expires_at.astimezone(UTC))

    def list_starts(self, first_start: datetime) -> tuple[datetime, ...]:
        """Return the local start times that the rule generates before `expires_at`, ignoring overrides."""
        return _expand_rule(self.rule, self.time_zone, first_start, self.expires_at)

    def is_renewable(self, first_start: datetime) -> bool:
        """Return whether the rule has occurrences after `expires_at`."""
        extended = replace(self, expires_at=self.expires_at + RENEWAL_PERIOD)
        return len(extended.list_starts(first_start)) > len(self.list_starts(first_start))

    def get_override(self, day: date) -> Override:
        """Return the override of `day`, which is empty if that occurrence is unchanged."""
        return next((override for override in self.overrides if override.day == day), Override(day))

    def set_override(self, override: Override) -> Self:
        """Return a copy in which `override` replaces any other for its day."""
        others = [other for other in self.overrides if other.day != override.day]
        overrides = others if override == Override(override.day) else [*others, override]
        return replace(self, overrides=tuple(sorted(overrides, key=lambda entry: entry.day)))


@lru_cache(maxsize=1024)
def _expand_rule(rule: str, time_zone: str, first_start: datetime, limit: datetime) -> tuple[datetime, ...]:
    local_start = first_start.astimezone(ZoneInfo(time_zone))
    later_starts = rrulestr(rule, dtstart=local_start).xafter(local_start, count=_MAX_OCCURRENCES)
    # RFC 5545 counts DTSTART as an occurrence even if it does not match the rule; dateutil does not.
    return (local_start, *takewhile(lambda start: start < limit, later_starts))
