"""The readiness checks behind /readyz and /admin status."""

import asyncio
import time
from collections.abc import Callable
from datetime import UTC, datetime

from sqlalchemy import Column, Table, update
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.ext.asyncio import AsyncEngine

from models.features import FEATURES
from services.database.tables import UtcDateTime, metadata
from services.inference.model_registry import ModelRegistry

TIMEOUT_SECONDS = 2.0
MIN_PROBE_INTERVAL_SECONDS = 0.25  # /readyz needs no token, and each probe is a write

probe_table = Table("write_probe", metadata, Column("written_at", UtcDateTime))


class HealthMonitor:
    """Redis is not checked, because the bot answers without it."""

    def __init__(self, database: AsyncEngine, models: ModelRegistry) -> None:
        self._database, self._models = database, models
        self._adapter_checks: dict[str, Callable[[], bool]] = {}
        self._probe_lock = asyncio.Lock()
        self._is_writable, self._next_probe_time = False, 0.0

    def add_check(self, name: str, check: Callable[[], bool]) -> None:
        """Make readiness depend on `check`, reported under `name`."""
        self._adapter_checks[name] = check

    async def run_checks(self) -> dict[str, bool]:
        """Return whether each component is ready."""
        async with self._probe_lock:
            if time.monotonic() >= self._next_probe_time:
                self._is_writable = await self._probe_database()
                self._next_probe_time = time.monotonic() + MIN_PROBE_INTERVAL_SECONDS
        checks = {"models": len(self._models.loaded) == len(FEATURES), "database": self._is_writable}
        return checks | {name: check() for name, check in self._adapter_checks.items()}

    async def _probe_database(self) -> bool:
        """Commit a real write: reads still succeed on a full disk or a read-only replica."""
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS), self._database.begin() as connection:
                await connection.execute(update(probe_table).values(written_at=datetime.now(UTC)))
        except SQLAlchemyError, OSError:
            return False
        return True
