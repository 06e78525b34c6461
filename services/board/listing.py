"""A listing is one event or series as one message announced it."""

import hashlib
import secrets
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from enum import StrEnum
from typing import Literal, NamedTuple, Self

from nlp.temporal.types import Schedule
from services.board.details import EventDetails, get_time_fields

MAX_PER_MESSAGE = 20
MAX_PER_MEMBER = 100
MAX_PER_SERVER = 500

type UpdateKind = Literal["moved", "cancelled", "restored"]


class Status(StrEnum):
    """An inactive listing is retained until its time has passed, so that its message is not listed again."""

    ACTIVE = "active"
    UNCONFIRMED = "unconfirmed"  # visible only to those who may change it
    GONE = "gone"
    CANCELLED = "cancelled"
    NOT_FOOD = "not-food"


@dataclass(frozen=True)
class Origin:
    """Where a listing came from. The field names are column names."""

    server_id: str
    channel_id: str
    parent_channel_id: str  # a thread's parent, else `channel_id`
    message_id: str = ""  # empty for an event that was entered in a command or read from a file
    link: str = ""
    author_id: str = ""
    added_by_id: str = ""  # empty if the listener or the CLI added it
    public: bool = False  # every member may read the channel; stored for processes without a connection

    @property
    def owner_id(self) -> str:
        """The user whose quota the listing counts toward."""
        return self.added_by_id or self.author_id


@dataclass(frozen=True)
class Snapshot:
    """The state of a listing before the change with id `change_id`."""

    change_id: str
    details: EventDetails
    status: Status


@dataclass(frozen=True)
class Listing:
    """`details` include corrections; `source_details` are what was last extracted from the message."""

    origin: Origin
    details: EventDetails
    source_details: EventDetails | None  # None in a row from database format 0003
    source_fingerprint: str
    content_hash: str = ""  # of the message as last analyzed
    status: Status = Status.ACTIVE
    snapshot: Snapshot | None = None
    scheduled_id: str | None = None  # the platform's scheduled event; empty if it has to be created again
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    listed_at: datetime = field(default_factory=lambda: datetime.now(UTC))

    @classmethod
    def from_details(cls, origin: Origin, details: EventDetails) -> Self:
        """Return a new listing, which is unconfirmed if `details` need confirmation."""
        status = Status.UNCONFIRMED if details.needs_confirmation else Status.ACTIVE
        return cls(origin, details, details, details.fingerprint, status=status)

    @property
    def is_open(self) -> bool:
        """Whether the listing is active or unconfirmed."""
        return self.status in (Status.ACTIVE, Status.UNCONFIRMED)

    @property
    def retained_until(self) -> datetime:
        """The time after which neither the listing nor its message describes a current event."""
        versions = (self.details, self.source_details, self.snapshot and self.snapshot.details)
        return max(details.final_end for details in versions if details)

    @property
    def message_hash(self) -> str:
        return hash_message_key(self.origin.channel_id, self.origin.message_id or self.id)

    @property
    def next_occurrence(self) -> Occurrence | None:
        """The occurrence that is in progress or next, regardless of `status`."""
        return next(self.iter_occurrences(), None)

    def iter_occurrences(
        self, after: datetime | None = None, *, include_skipped: bool = False
    ) -> Iterator[Occurrence]:
        """Yield the occurrences that end later than `after` (default: now), by start time."""
        for day, details in self.details.iter_occurrences(after or datetime.now(UTC)):
            occurrence = Occurrence(self, day, details)
            if include_skipped or not occurrence.is_skipped:
                yield occurrence

    def is_owned_by(self, user_id: str) -> bool:
        """Return whether the user posted or added the listing."""
        return bool(user_id) and user_id in (self.origin.author_id, self.origin.added_by_id)


class Occurrence(NamedTuple):
    """A single event, or one instance of a series."""

    listing: Listing
    day: date | None  # identifies the instance within its series; None for a single event
    details: EventDetails

    @property
    def is_skipped(self) -> bool:
        recurrence = self.listing.details.recurrence
        return bool(recurrence and self.day and recurrence.get_override(self.day).is_skipped)

    @property
    def is_active(self) -> bool:
        return self.listing.status is Status.ACTIVE and not self.is_skipped

    def to_schedule(self) -> Schedule:
        """Return this occurrence's times and its series' rule in the date parser's form."""
        recurrence = self.listing.details.recurrence
        return Schedule(
            **get_time_fields(self.details),
            needs_time_zone=False,
            rrule=recurrence.rule if recurrence else None,
            time_zone=recurrence.time_zone if recurrence else None,
        )


class Change(NamedTuple):
    """A listing before and after a write. `old` is None for an insertion, and `new` for a deletion."""

    old: Listing | None
    new: Listing | None

    @property
    def listing(self) -> Listing:
        listing = self.new or self.old
        assert listing
        return listing

    def compare_occurrences(self) -> tuple[UpdateKind, Occurrence] | None:
        """Return the first change of an upcoming start time or location, and its occurrence."""
        old, new = (
            {(entry.details.start, entry.details.location): entry for entry in listing.iter_occurrences()}
            if listing and listing.is_open
            else {}
            for listing in self
        )
        removed = [occurrence for key, occurrence in old.items() if key not in new]
        if added := [occurrence for key, occurrence in new.items() if key not in old]:
            return "moved" if removed else "restored", added[0]
        return ("cancelled", removed[0]) if removed else None


def hash_message_key(channel_id: str, message_id: str, *content: str) -> str:
    """Return a 16-digit hash that identifies a message, or one version of its `content`."""
    return hashlib.blake2b(ascii((channel_id, message_id, *content)).encode(), digest_size=8).hexdigest()
