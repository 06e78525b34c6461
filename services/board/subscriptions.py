"""Event filters, and members' subscriptions to direct messages about new events."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from pydantic import TypeAdapter
from sqlalchemy import JSON, Column, String, Table, select
from sqlalchemy.ext.asyncio import AsyncConnection

from nlp.food.types import Diet
from nlp.temporal.types import Timing
from services.board.details import EventDetails
from services.board.duplicates import extract_keywords
from services.database.engine import build_upsert
from services.database.tables import metadata

table = Table(
    "food_subscriptions",
    metadata,
    Column("server_id", String, primary_key=True),
    Column("user_id", String, primary_key=True),
    Column("preferences", JSON, nullable=False),
)


@dataclass(frozen=True)
class EventFilter:
    """An event must satisfy every field that is set."""

    diet: str | None = None
    phrases: tuple[str, ...] = ()  # all words of at least one must be in the foods, name or location
    leftovers_only: bool = False

    def matches_event(self, details: EventDetails) -> bool:
        """Return whether `details` pass the filter. Vegan food also satisfies a vegetarian filter."""
        diets = {*details.diet, *([Diet.VEGETARIAN] if Diet.VEGAN in details.diet else [])}
        if (self.diet and self.diet not in diets) or (
            self.leftovers_only and details.timing is not Timing.NOW
        ):
            return False
        keywords = extract_keywords(*details.foods, details.name, details.location)
        return not self.phrases or any(extract_keywords(phrase) <= keywords for phrase in self.phrases)


@dataclass(frozen=True)
class QuietHours:
    """A daily period without direct messages. It spans midnight if `end` is earlier than `start`."""

    start: time
    end: time
    time_zone: str

    def get_resume_time(self, now: datetime) -> datetime | None:
        """Return the end of the period if `now` is within it, else None."""
        clock = now.astimezone(ZoneInfo(self.time_zone)).time()
        is_quiet = (
            self.start <= clock < self.end if self.start < self.end else not self.end <= clock < self.start
        )
        return get_next_daily_time(self.end, self.time_zone, now) if is_quiet else None


@dataclass(frozen=True)
class Subscription:
    """Stored as JSON under these field names."""

    event_filter: EventFilter = EventFilter()
    quiet_hours: QuietHours | None = None


_SERIALIZER = TypeAdapter(Subscription)


def get_next_daily_time(clock: time, time_zone: str, after: datetime) -> datetime:
    """Return the first instant later than `after` at which the local time is `clock`."""
    local_after = after.astimezone(ZoneInfo(time_zone))
    same_day = datetime.combine(local_after.date(), clock, local_after.tzinfo)
    return same_day if same_day.timestamp() > after.timestamp() else same_day + timedelta(days=1)


async def upsert_subscription(
    connection: AsyncConnection, server_id: str, user_id: str, subscription: Subscription
) -> None:
    """Create or replace the user's subscription in the server."""
    values = {"preferences": _SERIALIZER.dump_python(subscription, mode="json")}
    statement = build_upsert(connection, table).values(server_id=server_id, user_id=user_id, **values)
    await connection.execute(statement.on_conflict_do_update(index_elements=table.primary_key, set_=values))


async def find_subscriptions(
    connection: AsyncConnection, server_id: str, **columns: str
) -> dict[str, Subscription]:
    """Return the server's subscriptions with these column values, by user id."""
    rows = await connection.execute(select(table).filter_by(server_id=server_id, **columns))
    return {row.user_id: _SERIALIZER.validate_python(row.preferences) for row in rows}
