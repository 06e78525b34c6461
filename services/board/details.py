"""The extracted fields of an event, which are all that the board stores of a message."""

import hashlib
import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta, timezone
from typing import Any, Self
from zoneinfo import ZoneInfo

from nlp.temporal.types import Schedule, Timing
from services.board.recurrence import MAX_HORIZON, Override, Recurrence

MAX_LOCATION_LENGTH = 100  # also the limit of a Discord scheduled event's location
MAX_NAME_LENGTH = 80
MAX_PHRASE_LENGTH = 40
MAX_PHRASES = 6
REMINDER_LEAD_TIME = timedelta(minutes=15)
_ALL_DAY_REMINDER_OFFSET = timedelta(hours=9)


@dataclass(frozen=True)
class EventDetails:
    """Stored as JSON under these field names. In a series, `start` and `end` are the first occurrence's."""

    start: datetime
    end: datetime
    timing: Timing = Timing.STATED
    end_stated: bool = False
    location: str = ""
    foods: tuple[str, ...] = ()
    probability: float | None = None  # None for an event that a user entered
    awkwardness: float | None = None
    awkward_words: tuple[str, ...] = ()
    name: str = ""
    diet: tuple[str, ...] = ()  # values of `Diet`, as stated by the poster
    recurrence: Recurrence | None = None
    needs_confirmation: bool = False

    def __post_init__(self) -> None:
        # Datetimes that share a ZoneInfo compare by wall-clock time, which is wrong across a DST transition.
        for field_name in ("start", "end"):
            value: datetime = getattr(self, field_name)
            fixed_offset = timezone(value.utcoffset() or timedelta())
            object.__setattr__(self, field_name, value.replace(tzinfo=fixed_offset))

    @property
    def title(self) -> str:
        *other_foods, last_food = self.foods or ("food",)
        return f"Free {', '.join(other_foods)} and {last_food}" if other_foods else f"Free {last_food}"

    @property
    def full_title(self) -> str:
        return f"{self.name}: {self.title[0].lower()}{self.title[1:]}" if self.name else self.title

    @property
    def diet_statement(self) -> str:
        """The diet tags, attributed to the poster because the bot cannot verify them."""
        return (
            f"The poster says: {', '.join(self.diet).replace('contains-', 'contains ')}" if self.diet else ""
        )

    @property
    def date_range(self) -> tuple[date, date]:
        """The first and last local dates."""
        return self.start.date(), (self.end - timedelta.resolution).date()

    @property
    def final_end(self) -> datetime:
        """The end of the last occurrence, including a skipped one."""
        if self.recurrence is None:
            return self.end
        last_occurrence = self._shift_to(self.recurrence.list_starts(self.start)[-1])
        return max([last_occurrence.end, *(entry.end for entry in self.recurrence.overrides if entry.end)])

    @property
    def is_listable(self) -> bool:
        """Whether the event has not ended, and its first occurrence ends within `MAX_HORIZON`."""
        now = datetime.now(UTC)
        return self.start <= self.end < now + MAX_HORIZON and now < self.final_end

    @property
    def fingerprint(self) -> str:
        """A hash of the times, location and foods. It is stored, so its inputs must not change."""
        rule = (self.recurrence.rule,) if self.recurrence else ()
        values = (self.start.timestamp(), self.end.timestamp(), self.location, self.foods, *rule)
        return hashlib.blake2b(repr(values).encode(), digest_size=8).hexdigest()

    @property
    def reminder_time(self) -> datetime:
        return self.start + (
            _ALL_DAY_REMINDER_OFFSET if self.timing is Timing.ALL_DAY else -REMINDER_LEAD_TIME
        )

    @classmethod
    def from_schedule(cls, schedule: Schedule, announced_at: datetime, **values: Any) -> Self:
        """Return an event with the times and recurrence of `schedule`, and the other fields in `values`."""
        recurrence = Recurrence.from_schedule(schedule, announced_at)
        return cls(**get_time_fields(schedule), recurrence=recurrence, **values)

    def apply_schedule(self, schedule: Schedule) -> Self:
        """Return a copy with the times of `schedule`. An unchanged rule keeps its expiry and overrides."""
        recurrence = self.recurrence
        if schedule.rrule != (recurrence and recurrence.rule):
            recurrence = Recurrence.from_schedule(schedule, datetime.now(UTC))
        return replace(self, **get_time_fields(schedule), recurrence=recurrence)

    def iter_occurrences(self, after: datetime) -> Iterator[tuple[date | None, Self]]:
        """Yield each occurrence that ends later than `after`, by start time, including skipped ones.

        The date identifies an occurrence within its series, and is None for a single event.
        """
        if self.recurrence is None:
            if self.end > after:
                yield None, self
            return
        overrides = {override.day: override for override in self.recurrence.overrides}
        starts = self.recurrence.list_starts(self.start)
        earliest_start = after - (self.end - self.start) - timedelta(days=1)
        regular = (
            (start.date(), self._shift_to(start))
            for start in starts
            if start > earliest_start and start.date() not in overrides
        )
        changed = [
            (start.date(), self._shift_to(start)._apply_override(overrides[start.date()]))
            for start in starts
            if start.date() in overrides
        ]
        changed.sort(key=lambda entry: entry[1].start)
        for day, details in heapq.merge(regular, changed, key=lambda entry: entry[1].start):
            if details.end > after:
                yield day, details

    def _shift_to(self, start: datetime) -> Self:
        """Return the occurrence at the local time `start`, with the same wall-clock duration."""
        assert self.recurrence
        zone = ZoneInfo(self.recurrence.time_zone)
        duration = self.end.astimezone(zone) - self.start.astimezone(zone)
        return replace(self, start=start, end=start + duration, recurrence=None)

    def _apply_override(self, override: Override) -> Self:
        values: dict[str, Any] = {**get_time_fields(override), "location": override.location}
        return replace(self, **{name: value for name, value in values.items() if value is not None})


def get_time_fields(source: EventDetails | Schedule | Override) -> dict[str, Any]:
    """Return `start`, `end`, `timing` and `end_stated` as keyword arguments."""
    return {name: getattr(source, name) for name in ("start", "end", "timing", "end_stated")}


def normalize_line(text: str, max_length: int) -> str:
    """Collapse whitespace and unprintable characters to single spaces, and truncate to `max_length`."""
    printable_text = "".join(character if character.isprintable() else " " for character in text)
    return " ".join(printable_text.split())[:max_length].rstrip()


def normalize_phrases(texts: Iterable[str]) -> tuple[str, ...]:
    """Return the first `MAX_PHRASES` distinct phrases, compared case-insensitively."""
    phrases: dict[str, str] = {}
    for text in texts:
        if phrase := normalize_line(text, MAX_PHRASE_LENGTH):
            phrases.setdefault(phrase.casefold(), phrase)
    return tuple(phrases.values())[:MAX_PHRASES]
