"""Creates the engine for the configured database URL."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode

from sqlalchemy import URL, event
from sqlalchemy.engine import make_url
from sqlalchemy.exc import ArgumentError
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from common.errors import UserError
from services.settings import Settings

TIMEOUT_SECONDS = 5  # SQLite's wait for a lock, and PostgreSQL's for a connection
STATEMENT_TIMEOUT_SECONDS = 60
_URL_FORMAT_MESSAGE = "DATABASE_URL should look like postgresql://user:password@host/database."
# libpq client parameters that asyncpg does not implement, and would send to the server as settings.
_IGNORED_PARAMETER_PREFIXES = (
    *("channel_binding", "connect_timeout", "fallback_application_name", "gssencmode", "keepalives"),
    *("load_balance_hosts", "sslcompression", "sslsni", "tcp_user_timeout"),
)


def create_engine(settings: Settings, *, read_only: bool = False) -> AsyncEngine:
    """Return an unconnected engine. With `read_only`, an unwritable SQLite file can be opened too."""
    if settings.database_url is None:
        return _create_sqlite_engine(settings.sqlite_path, read_only)
    url = settings.database_url.get_secret_value()
    scheme, separator, remainder = url.partition("://")
    backend = scheme.partition("+")[0]
    if separator and backend in ("postgres", "postgresql"):
        return _create_postgres_engine(remainder)
    try:
        if backend == "sqlite" and (path := make_url(url).database):
            return _create_sqlite_engine(Path(path), read_only)
    except ArgumentError, ValueError:
        pass
    raise UserError(_URL_FORMAT_MESSAGE)


def _create_postgres_engine(url_without_scheme: str) -> AsyncEngine:
    """asyncpg parses a libpq URL itself, `sslmode` included; SQLAlchemy would pass those as keywords."""
    import asyncpg  # start-up boundary

    address, _, query = url_without_scheme.partition("?")
    parameters = {
        name: value for name, value in parse_qsl(query) if not name.startswith(_IGNORED_PARAMETER_PREFIXES)
    }
    if "ssl" in parameters:  # SQLAlchemy's name for `sslmode`
        parameters["sslmode"] = parameters.pop("ssl")
    dsn = f"postgresql://{address}?{urlencode(parameters)}"

    async def connect() -> Any:
        try:
            return await asyncpg.connect(
                dsn, timeout=TIMEOUT_SECONDS, command_timeout=STATEMENT_TIMEOUT_SECONDS
            )
        except ValueError:
            raise UserError(_URL_FORMAT_MESSAGE) from None
        except (OSError, asyncpg.PostgresError, asyncpg.InterfaceError) as error:
            raise ConnectionError(type(error).__name__) from error

    return create_async_engine(
        "postgresql+asyncpg://", async_creator=connect, hide_parameters=True, pool_pre_ping=True
    )


def _create_sqlite_engine(path: Path, read_only: bool) -> AsyncEngine:
    url = URL.create("sqlite+aiosqlite", database=str(path))
    if read_only and not (os.access(path.parent, os.W_OK) and os.access(path, os.W_OK)):
        # A WAL database needs a writable directory, unless its log already exists or it is immutable.
        has_log = path.with_name(f"{path.name}-wal").exists()
        query = {"uri": "true", "mode": "ro", "immutable": "0" if has_log else "1"}
        url = url.set(database=path.absolute().as_uri(), query=query)
    engine = create_async_engine(url, hide_parameters=True, connect_args={"timeout": TIMEOUT_SECONDS})
    if not read_only:
        event.listen(engine.sync_engine, "connect", _configure_sqlite)
    return engine


def _configure_sqlite(connection: Any, _record: object) -> None:
    cursor = connection.cursor()
    cursor.execute("PRAGMA journal_mode=WAL")  # readers do not wait for a writer
    cursor.execute("PRAGMA foreign_keys=ON")
    cursor.execute("PRAGMA secure_delete=ON")  # overwrites deleted rows
    cursor.close()
