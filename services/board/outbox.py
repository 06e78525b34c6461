"""The transactional outbox: messages and platform updates that are due now or later.

A delivery is written in the transaction of the change that causes it, and leased while it is being sent.
Neither a crash nor a platform outage therefore loses one, and no two processes send the same one.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime, timedelta
from enum import StrEnum

from pydantic import TypeAdapter
from sqlalchemy import Column, ColumnElement, Integer, String, Table, delete, or_, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from services.database.engine import build_upsert
from services.database.tables import UtcDateTime, metadata

LEASE_DURATION = timedelta(seconds=30)

table = Table(
    "food_deliveries",
    metadata,
    Column("server_id", String, primary_key=True),
    Column("kind", String, primary_key=True),
    Column("subject", String, primary_key=True),
    Column("user_id", String, primary_key=True),
    Column("payload", String, nullable=False),
    Column("state", String, nullable=False),
    Column("due_at", UtcDateTime, nullable=False, index=True),
    Column("leased_until", UtcDateTime),
    Column("attempt_count", Integer, nullable=False),
)


class DeliveryKind(StrEnum):
    """Determines the meaning of a delivery's `subject`, `payload` and `state`."""

    PING = "ping"  # subject: listing id
    ALERT = "alert"  # subject: listing id; payload: the number of further matches in its message
    REMINDER = "reminder"  # subject: listing id; state: the start of the last occurrence reminded of
    UPDATE = "update"  # subject: listing id and occurrence date; payload: an `EventUpdate`
    RENEWAL = "renewal"  # subject: listing id; state: the expiry that was last announced
    SCHEDULED_EVENT = "scheduled-event"  # subject: listing id; payload: event id; state: occurrence date
    PINNED_BOARD = "pinned-board"  # subject: channel id; payload: message id; state: hash of the card
    DIGEST = "digest"  # subject: channel id; payload: local time of day


@dataclass(frozen=True)
class Delivery:
    """One row of the outbox. The first four fields are its key."""

    server_id: str
    kind: DeliveryKind
    subject: str
    user_id: str = ""  # the recipient of a direct message
    payload: str = ""  # written by whoever enqueues it
    state: str = ""  # written by the sender of a repeating delivery
    due_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    leased_until: datetime | None = None
    attempt_count: int = 0

    @property
    def key(self) -> dict[str, str]:
        return {column.name: getattr(self, column.name) for column in table.primary_key}

    @property
    def idempotency_key(self) -> str:
        return ":".join(self.key.values())


_SERIALIZER = TypeAdapter(Delivery)


async def enqueue_deliveries(connection: AsyncConnection, deliveries: Sequence[Delivery]) -> None:
    """Insert `deliveries`. An existing row gets the new `payload` and `due_at`, and keeps its `state`."""
    if deliveries:
        statement = build_upsert(connection, table)
        values = {"payload": statement.excluded.payload, "due_at": statement.excluded.due_at}
        statement = statement.on_conflict_do_update(index_elements=table.primary_key, set_=values)
        await connection.execute(statement, [asdict(delivery) for delivery in deliveries])


async def find_deliveries(connection: AsyncConnection, **columns: str) -> list[Delivery]:
    """Return the deliveries with these column values."""
    rows = await connection.execute(select(table).filter_by(**columns))
    return [_SERIALIZER.validate_python(dict(row)) for row in rows.mappings()]


async def list_due_server_ids(connection: AsyncConnection) -> list[str]:
    """Return the servers that have a delivery that can be leased."""
    return list(await connection.scalars(select(table.c.server_id).where(_is_due()).distinct()))


async def acquire_delivery(connection: AsyncConnection, server_id: str) -> Delivery | None:
    """Lease the server's next due delivery. Alerts come last, because one event can cause thousands."""
    candidates = select(*table.primary_key).filter_by(server_id=server_id).where(_is_due())
    candidates = candidates.order_by(table.c.kind == DeliveryKind.ALERT, table.c.due_at).limit(1)
    while key := (await connection.execute(candidates)).mappings().first():
        statement = update(table).filter_by(**key).where(_is_due())
        statement = statement.values(
            leased_until=datetime.now(UTC) + LEASE_DURATION, attempt_count=table.c.attempt_count + 1
        )
        if row := (await connection.execute(statement.returning(table))).mappings().first():
            return _SERIALIZER.validate_python(dict(row))
    return None


async def complete_delivery(
    connection: AsyncConnection, leased: Delivery, successor: Delivery | None
) -> None:
    """Delete `leased`, or keep it with the `state` and `due_at` of `successor`.

    A row that was enqueued again during the lease stays due.
    """
    if successor is None:
        await connection.execute(delete(table).filter_by(**leased.key, due_at=leased.due_at))
    else:
        await update_deliveries(connection, {"due_at": successor.due_at}, **leased.key, due_at=leased.due_at)
    values = {"state": successor.state if successor else "", "leased_until": None, "attempt_count": 0}
    await update_deliveries(connection, values, **leased.key)


async def update_deliveries(
    connection: AsyncConnection, values: Mapping[str, object], **columns: object
) -> None:
    """Set `values` in the deliveries with these column values."""
    await connection.execute(update(table).filter_by(**columns).values(**values))


def _is_due() -> ColumnElement[bool]:
    now = datetime.now(UTC)
    return (table.c.due_at <= now) & or_(table.c.leased_until.is_(None), table.c.leased_until <= now)
