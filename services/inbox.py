"""Direct messages that wait for their recipient, for platforms that have no mailbox of their own."""

from datetime import UTC, datetime, timedelta

from sqlalchemy import Column, String, Table, Text, delete, select, update
from sqlalchemy.ext.asyncio import AsyncEngine

from services.database.engine import build_upsert
from services.database.tables import UtcDateTime, metadata

RETENTION = timedelta(days=7)
PAGE_SIZE = 50

table = Table(
    "inbox_messages",
    metadata,
    Column("user_id", String, primary_key=True),
    Column("id", String, primary_key=True),
    Column("created_at", UtcDateTime, nullable=False),
    Column("payload", Text),  # NULL once acknowledged; the row remains so that its id is not accepted again
)


class InboxRepository:
    """Stores each message until it is acknowledged, for at most `RETENTION`."""

    def __init__(self, engine: AsyncEngine) -> None:
        self._engine = engine

    async def add_message(self, user_id: str, message_id: str, payload: str) -> None:
        """Store `payload`, unless `user_id` has already been sent a message with `message_id`."""
        async with self._engine.begin() as connection:
            statement = build_upsert(connection, table).values(
                user_id=user_id, id=message_id, created_at=datetime.now(UTC), payload=payload
            )
            await connection.execute(statement.on_conflict_do_nothing())

    async def list_payloads(self, user_ids: set[str]) -> list[str]:
        """Return the oldest `PAGE_SIZE` unacknowledged payloads of `user_ids`."""
        statement = select(table.c.payload).where(table.c.user_id.in_(user_ids), table.c.payload.is_not(None))
        async with self._engine.connect() as connection:
            return list(await connection.scalars(statement.order_by(table.c.created_at).limit(PAGE_SIZE)))

    async def acknowledge_message(self, user_ids: set[str], message_id: str) -> None:
        """Erase the payload of `message_id`, if it is addressed to one of `user_ids`."""
        statement = update(table).where(table.c.user_id.in_(user_ids), table.c.id == message_id)
        async with self._engine.begin() as connection:
            await connection.execute(statement.values(payload=None))

    async def delete_messages(self, user_id: str) -> None:
        """Delete all rows of `user_id`."""
        async with self._engine.begin() as connection:
            await connection.execute(delete(table).filter_by(user_id=user_id))

    async def delete_expired_messages(self) -> None:
        """Delete the rows that are older than `RETENTION`."""
        async with self._engine.begin() as connection:
            await connection.execute(delete(table).where(table.c.created_at < datetime.now(UTC) - RETENTION))
