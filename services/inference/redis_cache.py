"""The Redis tier of the result cache. Every failure is treated as a miss."""

import asyncio
import logging
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from common.errors import UserError
from services.background import BackgroundTasks

if TYPE_CHECKING:
    from redis.asyncio import Redis

BASE_TIMEOUT_SECONDS = 0.1
ROUND_TRIPS_PER_TIMEOUT = 6  # a new connection needs a TCP, a TLS and a protocol handshake first
SOCKET_TIMEOUT_SECONDS = 2.0
PROBE_INTERVAL_SECONDS = 1.0

type LookupCallback = Callable[[bytes | str | None], None]

log = logging.getLogger(__name__)


class RedisCache:
    """After one failure Redis is bypassed until a ping succeeds, so only one request pays the timeout."""

    def __init__(self, url: str, ttl_seconds: int) -> None:
        # Start-up boundary: the client is imported only when REDIS_URL is set.
        from redis.asyncio import Redis
        from redis.exceptions import RedisError

        try:
            self._redis: Redis = Redis.from_url(
                url, socket_timeout=SOCKET_TIMEOUT_SECONDS, socket_connect_timeout=SOCKET_TIMEOUT_SECONDS
            )
        except ValueError:
            raise UserError("REDIS_URL should look like redis://localhost:6379/0.") from None
        self._errors = RedisError, OSError
        self._ttl_seconds, self._timeout_seconds = ttl_seconds, BASE_TIMEOUT_SECONDS
        self._pending_lookups: list[tuple[str, LookupCallback]] = []
        self._requests, self._probes = BackgroundTasks(), BackgroundTasks()
        self.is_available = True

    def request_value(self, key: str, callback: LookupCallback) -> None:
        """Call `callback` with the value or None. The lookups of one event-loop iteration share an MGET."""
        if not self.is_available:
            callback(None)
            return
        if not self._pending_lookups:
            self._requests.start_task(self._flush_lookups())
        self._pending_lookups.append((key, callback))

    def store_values(self, values: Mapping[str, bytes]) -> None:
        """Write `values` in the background."""
        if self.is_available and values:
            self._requests.start_task(self._write_values(values))

    async def measure_latency(self) -> float | None:
        """Return the round-trip time in seconds and adapt the timeout to it, or None if Redis is down."""
        with suppress(*self._errors):
            await self._redis.ping()  # opens the connection
            start_time = time.monotonic()
            await self._redis.ping()
            latency = time.monotonic() - start_time
            self._timeout_seconds = BASE_TIMEOUT_SECONDS + ROUND_TRIPS_PER_TIMEOUT * latency
            return latency
        return None

    async def close(self) -> None:
        """Complete the pending writes and disconnect."""
        await self._requests.wait_for_tasks()
        await self._probes.cancel_tasks()
        await self._redis.aclose()

    async def _flush_lookups(self) -> None:
        lookups, self._pending_lookups = self._pending_lookups, []
        values: Sequence[bytes | str | None] = [None] * len(lookups)
        try:
            async with asyncio.timeout(self._timeout_seconds):
                values = await self._redis.mget([key for key, _ in lookups])
        except self._errors:
            self._bypass_redis()
        finally:
            for (_, callback), value in zip(lookups, values, strict=True):
                callback(value)

    async def _write_values(self, values: Mapping[str, bytes]) -> None:
        pipeline = self._redis.pipeline(transaction=False)
        for key, value in values.items():
            pipeline.set(key, value, ex=self._ttl_seconds)
        try:
            await pipeline.execute()
        except self._errors:
            self._bypass_redis()

    def _bypass_redis(self) -> None:
        if self.is_available:
            self.is_available = False
            log.warning("Redis is not answering; caching in this process only until it does")
            self._probes.start_task(self._wait_for_recovery())

    async def _wait_for_recovery(self) -> None:
        while await self.measure_latency() is None:  # noqa: ASYNC110  # polls a remote server
            await asyncio.sleep(PROBE_INTERVAL_SECONDS)
        self.is_available = True
        log.info("Redis is answering again")
