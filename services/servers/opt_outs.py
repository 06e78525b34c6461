"""Stores which users have opted out of which listeners, in every server."""

from sqlalchemy import Column, String, Table, delete, select
from sqlalchemy.ext.asyncio import AsyncEngine

from services.database.engine import build_upsert
from services.database.tables import metadata

table = Table(
    "opt_outs",
    metadata,
    Column("user_id", String, primary_key=True),
    Column("listener", String, primary_key=True),
)


class OptOutRepository:
    """One row per user and listener name."""

    def __init__(self, engine: AsyncEngine) -> None:
        self._engine = engine

    async def has_opt_out(self, user_id: str, listener: str) -> bool:
        """Return whether the user has opted out of `listener`."""
        async with self._engine.connect() as connection:
            return (
                await connection.scalar(select(table).filter_by(user_id=user_id, listener=listener))
                is not None
            )

    async def add_opt_out(self, user_id: str, listener: str) -> None:
        """Opt the user out of `listener`. Idempotent."""
        async with self._engine.begin() as connection:
            statement = build_upsert(connection, table).values(user_id=user_id, listener=listener)
            await connection.execute(statement.on_conflict_do_nothing())

    async def remove_opt_out(self, user_id: str, listener: str) -> None:
        """Opt the user back in to `listener`."""
        async with self._engine.begin() as connection:
            await connection.execute(delete(table).filter_by(user_id=user_id, listener=listener))

    async def delete_opt_outs(self, user_id: str) -> None:
        """Delete all of the user's rows."""
        async with self._engine.begin() as connection:
            await connection.execute(delete(table).filter_by(user_id=user_id))
