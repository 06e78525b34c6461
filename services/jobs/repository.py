"""Stores the heartbeat, progress and cancellation of running jobs, but none of their input."""

from datetime import UTC, datetime, timedelta

from sqlalchemy import Boolean, Column, Float, String, Table, delete, select, update
from sqlalchemy.ext.asyncio import AsyncEngine

from services.database.engine import build_upsert
from services.database.tables import UtcDateTime, metadata

ORPHAN_RETENTION = timedelta(minutes=5)

table = Table(
    "jobs",
    metadata,
    Column("id", String, primary_key=True),
    Column("exclusive", String, unique=True),
    Column("done", Float, nullable=False),
    Column("step", String, nullable=False),
    Column("cancelled", Boolean, nullable=False),
    Column("seen_at", UtcDateTime, nullable=False),
)


class JobRepository:
    """One row per job, visible to every process."""

    def __init__(self, engine: AsyncEngine) -> None:
        self._engine = engine

    async def add_job(self, job_id: str, exclusive_key: str | None) -> bool:
        """Insert a job. Returns False if another holds `exclusive_key`."""
        now = datetime.now(UTC)
        async with self._engine.begin() as connection:
            await connection.execute(delete(table).where(table.c.seen_at < now - ORPHAN_RETENTION))
            statement = build_upsert(connection, table).values(
                id=job_id, exclusive=exclusive_key, done=0.0, step="", cancelled=False, seen_at=now
            )
            return (await connection.execute(statement.on_conflict_do_nothing())).rowcount == 1

    async def find_heartbeat(self, exclusive_key: str) -> tuple[str, datetime] | None:
        """Return the id and the last heartbeat of the job that holds `exclusive_key`."""
        statement = select(table.c.id, table.c.seen_at).filter_by(exclusive=exclusive_key)
        async with self._engine.connect() as connection:
            row = (await connection.execute(statement)).first()
        return (row.id, row.seen_at) if row else None

    async def record_heartbeat(self, job_id: str, fraction: float, step: str) -> bool:
        """Store the progress and the current time. Returns False if the job is cancelled."""
        return await self._update_job(job_id, done=fraction, step=step, seen_at=datetime.now(UTC))

    async def cancel_job(self, job_id: str) -> bool:
        """Mark the job as cancelled. Returns False if it has already ended."""
        return await self._update_job(job_id, cancelled=True)

    async def delete_job(self, job_id: str) -> None:
        """Delete the job's row, which releases its exclusive key."""
        async with self._engine.begin() as connection:
            await connection.execute(delete(table).filter_by(id=job_id))

    async def _update_job(self, job_id: str, **values: object) -> bool:
        async with self._engine.begin() as connection:
            statement = update(table).filter_by(id=job_id, cancelled=False).values(**values)
            return (await connection.execute(statement)).rowcount == 1
