"""Stores and caches each server's settings."""

import asyncio
from collections.abc import Callable

from cachetools import LRUCache
from pydantic import TypeAdapter
from sqlalchemy import JSON, Column, Integer, String, Table, delete, select, update
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine

from services.database.engine import build_upsert
from services.database.tables import metadata
from services.servers.settings import ServerSettings

REFRESH_INTERVAL_SECONDS = 0.5
_MAX_CACHED_SERVERS = 50_000
_SERIALIZER = TypeAdapter(ServerSettings)

settings_table = Table(
    "server_settings",
    metadata,
    Column("server_id", String, primary_key=True),
    Column("settings", JSON, nullable=False),
)
# One row, incremented by every write. Other processes poll it, and its row lock serializes writers.
revision_table = Table("server_settings_revision", metadata, Column("revision", Integer, nullable=False))


class ServerSettingsService:
    """Serves settings from memory, so that commands neither wait for the database nor fail with it."""

    def __init__(self, engine: AsyncEngine) -> None:
        self._engine = engine
        self._cache: LRUCache[str, ServerSettings] = LRUCache(_MAX_CACHED_SERVERS)
        self._lock = asyncio.Lock()  # keeps a slow read from overwriting a newer cache entry
        self._revision: int | None = None

    def get_cached_settings(self, server_id: str | None) -> ServerSettings | None:
        """Return the settings without I/O, or None if they have not been loaded."""
        return ServerSettings() if server_id is None else self._cache.get(server_id)

    async def get_settings(self, server_id: str | None) -> ServerSettings:
        """Return the server's settings, or the defaults if it has none or `server_id` is None."""
        if (settings := self.get_cached_settings(server_id)) is not None:
            return settings
        assert server_id is not None
        async with self._lock:
            if (settings := self._cache.get(server_id)) is None:
                async with self._engine.connect() as connection:
                    settings = self._cache[server_id] = await _read_settings(connection, server_id)
            return settings

    async def update_settings(
        self, server_id: str, edit: Callable[[ServerSettings], ServerSettings]
    ) -> ServerSettings:
        """Apply `edit` to the stored settings atomically, and return the result."""
        async with self._lock:
            async with self._engine.begin() as connection:
                await _increment_revision(connection)
                settings = edit(await _read_settings(connection, server_id))
                values = {"settings": _SERIALIZER.dump_python(settings, mode="json")}
                statement = build_upsert(connection, settings_table).values(server_id=server_id, **values)
                await connection.execute(
                    statement.on_conflict_do_update(index_elements=["server_id"], set_=values)
                )
            self._cache[server_id] = settings
        return settings

    async def delete_settings(self, server_id: str) -> None:
        """Reset the server to the defaults and delete its row."""
        async with self._lock:
            async with self._engine.begin() as connection:
                await _increment_revision(connection)
                await connection.execute(delete(settings_table).filter_by(server_id=server_id))
            self._cache.pop(server_id, None)

    async def list_server_ids(self) -> set[str]:
        """Return the servers that have stored settings."""
        async with self._engine.connect() as connection:
            return set(await connection.scalars(select(settings_table.c.server_id)))

    async def refresh_cache(self) -> None:
        """Reload the cached servers if any process has changed settings since the last call."""
        async with self._engine.connect() as connection:
            revision = await connection.scalar(select(revision_table.c.revision))
        if revision == self._revision:
            return
        async with self._lock, self._engine.connect() as connection:
            stored = {row.server_id: row.settings for row in await connection.execute(select(settings_table))}
            for server_id in list(self._cache):
                self._cache[server_id] = _SERIALIZER.validate_python(stored.get(server_id, {}))
            self._revision = revision


async def _increment_revision(connection: AsyncConnection) -> None:
    await connection.execute(update(revision_table).values(revision=revision_table.c.revision + 1))


async def _read_settings(connection: AsyncConnection, server_id: str) -> ServerSettings:
    stored = await connection.scalar(
        select(settings_table.c.settings).where(settings_table.c.server_id == server_id)
    )
    return _SERIALIZER.validate_python(stored or {})
