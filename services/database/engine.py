"""Opens and migrates the database, and provides the operations that differ between its dialects."""

import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from sqlalchemy import Connection, Table, inspect, select, text
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import DataError, DBAPIError, IntegrityError, ProgrammingError, SQLAlchemyError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine

from common.errors import TransientError, UserError
from services.database.connection import create_engine
from services.settings import Settings

_MIGRATION_LOCK_ID = 0x70697A7A61

log = logging.getLogger(__name__)


@asynccontextmanager
async def open_database(settings: Settings, *, read_only: bool = False) -> AsyncIterator[AsyncEngine]:
    """Yield a connected engine, migrated to the newest format unless `read_only`."""
    engine = create_engine(settings, read_only=read_only)
    try:
        try:
            await (_check_connection(engine) if read_only else _migrate_database(engine, settings))
        except (OSError, DBAPIError) as error:
            setting = "DATABASE_URL" if settings.database_url else f"PIZZABOT_DATA_DIR ({settings.data_dir})"
            cause = type(error.__cause__ or error).__name__
            raise UserError(f"The database could not be opened ({cause}). Check {setting}.") from error
        yield engine
    finally:
        await engine.dispose()


@contextmanager
def translate_database_errors() -> Iterator[None]:
    """Raise `TransientError` for an outage or a full disk. Errors that a retry cannot fix propagate."""
    try:
        yield
    except DataError, IntegrityError, ProgrammingError:
        raise
    except (SQLAlchemyError, ConnectionError) as error:
        log.error("The database failed: %s", type(error.__cause__ or error).__name__)
        raise TransientError(
            "The database is not responding or its disk is full, so nothing was changed. Try again."
        ) from error


def build_upsert(connection: AsyncConnection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """Return an INSERT that supports `on_conflict_do_update` and `on_conflict_do_nothing`."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


async def has_table(engine: AsyncEngine, table_name: str) -> bool:
    """Return whether the table exists."""
    async with engine.connect() as connection:
        return await connection.run_sync(
            lambda sync_connection: inspect(sync_connection).has_table(table_name)
        )


async def purge_deleted_rows(engine: AsyncEngine) -> None:
    """Truncate SQLite's write-ahead log, which otherwise retains the contents of deleted rows."""
    if engine.dialect.name == "sqlite":
        async with engine.connect() as connection:
            is_blocked = await connection.scalar(text("PRAGMA wal_checkpoint(TRUNCATE)"))
        if is_blocked:
            raise TransientError(
                "The data is deleted, but the database log is in use. Try again to erase it too."
            )


async def _check_connection(engine: AsyncEngine) -> None:
    async with engine.connect() as connection:
        await connection.execute(select(1))


async def _migrate_database(engine: AsyncEngine, settings: Settings) -> None:
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    async with engine.begin() as connection:
        await connection.run_sync(_apply_migrations)


def _apply_migrations(connection: Connection) -> None:
    # Start-up boundary: a read-only CLI run does not migrate.
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    # The lock serializes processes that start together, and the transaction makes a migration atomic.
    is_postgres = connection.dialect.name == "postgresql"
    connection.execute(
        text(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK_ID})" if is_postgres else "BEGIN IMMEDIATE")
    )
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    try:
        command.upgrade(config, "head")
    except CommandError as error:
        raise UserError("The database was written by a newer Pizzabot. Upgrade to open it.") from error
