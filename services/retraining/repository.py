"""Stores retrained versions. A feature's head is its newest version that is not rolled back."""

from sqlalchemy import (
    Boolean,
    Column,
    Integer,
    LargeBinary,
    String,
    Table,
    Text,
    func,
    literal,
    select,
    update,
)
from sqlalchemy.ext.asyncio import AsyncEngine

from models.retraining.version import SHIPPED, VersionArchive
from services.database.engine import build_upsert
from services.database.tables import metadata

# A version is a single row, including its files, so it is stored atomically.
table = Table(
    "model_versions",
    metadata,
    Column("feature", String, primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("rolled_back", Boolean, nullable=False),
    Column("record", Text, nullable=False),
    Column("checksum", String, nullable=False),
    Column("archive", LargeBinary, nullable=False),
)
_IS_ACTIVE = ~table.c.rolled_back
_MAX_NUMBER = func.coalesce(func.max(table.c.number), SHIPPED)


class VersionRepository:
    """Queries on the `model_versions` table."""

    def __init__(self, engine: AsyncEngine) -> None:
        self._engine = engine

    async def get_head_versions(self) -> dict[str, int]:
        """Return the head's number for each feature that has one."""
        async with self._engine.connect() as connection:
            rows = await connection.execute(
                select(table.c.feature, _MAX_NUMBER).where(_IS_ACTIVE).group_by("feature")
            )
            return {feature: number for feature, number in rows}  # noqa: C416  # `rows` has `keys`

    async def find_newest_version(self, feature: str, below: int) -> tuple[int, VersionArchive] | None:
        """Return the newest version with a number under `below` that is not rolled back."""
        statement = (
            select(table.c.number, table.c.record, table.c.archive, table.c.checksum)
            .where(table.c.feature == feature, _IS_ACTIVE, table.c.number < below)
            .order_by(table.c.number.desc())
            .limit(1)
        )
        async with self._engine.connect() as connection:
            row = (await connection.execute(statement)).first()
        return None if row is None else (row.number, VersionArchive(row.record, row.archive, row.checksum))

    async def list_records(self, feature: str) -> list[tuple[int, bool, str]]:
        """Return each version's number, rollback flag and JSON record, newest first."""
        statement = select(table.c.number, table.c.rolled_back, table.c.record).filter_by(feature=feature)
        async with self._engine.connect() as connection:
            return [tuple(row) for row in await connection.execute(statement.order_by(table.c.number.desc()))]

    async def add_version(self, feature: str, version: VersionArchive, expected_head: int) -> int | None:
        """Insert `version` and return its number, or return None if the head is not `expected_head`."""
        newest = select(_MAX_NUMBER).where(table.c.feature == feature)
        row = select(
            literal(feature),
            newest.scalar_subquery() + 1,
            *map(literal, (False, version.record, version.checksum, version.archive)),
        ).where(newest.where(_IS_ACTIVE).scalar_subquery() == expected_head)
        async with self._engine.begin() as connection:
            statement = build_upsert(connection, table).from_select(table.columns.keys(), row)
            number: int | None = await connection.scalar(
                statement.on_conflict_do_nothing().returning(table.c.number)
            )
            return number

    async def roll_back_version(self, feature: str, number: int) -> bool:
        """Delete a version's files and keep its record. Returns False if it was already rolled back."""
        statement = update(table).filter_by(feature=feature, number=number, rolled_back=False)
        async with self._engine.begin() as connection:
            return (await connection.execute(statement.values(rolled_back=True, archive=b""))).rowcount == 1
