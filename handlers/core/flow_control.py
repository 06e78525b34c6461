"""Deduplication, rate limiting, coalescing and delaying of a platform's events and API calls."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from weakref import WeakValueDictionary

from cachetools import LRUCache, TTLCache

from common.errors import TransientError, UserError
from services.background import BackgroundTasks

MAX_KEYS = 50_000
MAX_WAIT_SECONDS = 10.0


class EventDeduplicator:
    """Remembers the last `MAX_KEYS` event ids, for platforms that deliver at least once."""

    def __init__(self) -> None:
        self._event_ids: LRUCache[Hashable, None] = LRUCache(MAX_KEYS)

    def claim_event(self, event_id: Hashable) -> bool:
        """Record `event_id`, and return whether it is new."""
        is_new = event_id not in self._event_ids
        self._event_ids[event_id] = None
        return is_new

    @contextmanager
    def claim_attempt(self, event_id: Hashable) -> Iterator[bool]:
        """Yield `claim_event(event_id)`, and withdraw a new claim if the block raises."""
        is_new = self.claim_event(event_id)
        try:
            yield is_new
        except BaseException:
            if is_new:
                self._event_ids.pop(event_id, None)
            raise


class RateLimitError(TransientError):
    """A call would have to wait longer than its caller allows."""

    def __init__(self, wait_seconds: float) -> None:
        super().__init__(f"The platform's rate limit is reached. Try again in {wait_seconds + 0.5:.0f} s.")


class RateLimiter:
    """Admits at most `max_count` calls per key in any window of `window_seconds`, in order of arrival."""

    def __init__(
        self, max_count: int, window_seconds: float, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._max_count, self._window_seconds, self._clock = max_count, window_seconds, clock
        self._start_times: LRUCache[Hashable, deque[float]] = LRUCache(MAX_KEYS)
        self._resume_times: LRUCache[Hashable, float] = LRUCache(MAX_KEYS)

    def reserve_slot(self, key: Hashable, max_wait_seconds: float = MAX_WAIT_SECONDS) -> float:
        """Reserve the next slot and return the seconds until it starts. Raises `RateLimitError`."""
        now, start_times = self._clock(), self._start_times.setdefault(key, deque(maxlen=self._max_count))
        start_time = max(now, self._resume_times.get(key, now))
        if len(start_times) == self._max_count:
            start_time = max(start_time, start_times[0] + self._window_seconds)
        if start_time - now > max_wait_seconds:
            raise RateLimitError(start_time - now)
        start_times.append(start_time)
        return start_time - now

    async def wait_for_slot(self, key: Hashable, max_wait_seconds: float = MAX_WAIT_SECONDS) -> None:
        """Reserve the next slot and sleep until it starts. Raises `RateLimitError`."""
        if delay := self.reserve_slot(key, max_wait_seconds):
            await asyncio.sleep(delay)

    def pause_key(self, key: Hashable, seconds: float) -> None:
        """Start no new slot of `key` for `seconds`, as a 429 response requests."""
        self._resume_times[key] = self._clock() + seconds


class LookupCache[Key: Hashable, Value]:
    """Caches the results of `fetch` for `ttl_seconds`. Concurrent lookups of one key share one call."""

    def __init__(self, fetch: Callable[[Key], Awaitable[Value]], ttl_seconds: float) -> None:
        self._fetch = fetch
        self._futures: TTLCache[Key, asyncio.Future[Value]] = TTLCache(MAX_KEYS, ttl_seconds)

    async def get_value(self, key: Key) -> Value:
        """Return the cached value, or fetch it. An exception is not cached."""
        if (future := self._futures.get(key)) is None:
            future = self._futures[key] = asyncio.ensure_future(self._fetch(key))
            future.add_done_callback(partial(self._evict_failure, key))
        return await asyncio.shield(future)

    def set_value(self, key: Key, value: Value) -> None:
        """Cache `value`, which another call has returned."""
        future = self._futures[key] = asyncio.get_running_loop().create_future()
        future.set_result(value)

    def invalidate_key(self, key: Key) -> None:
        """Make the next lookup of `key` fetch it again."""
        self._futures.pop(key, None)

    def _evict_failure(self, key: Key, future: asyncio.Future[Value]) -> None:
        if (future.cancelled() or future.exception()) and self._futures.get(key) is future:
            self.invalidate_key(key)


@dataclass
class _KeystrokeState:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    count: int = 0


class KeystrokeCoalescer:
    """Processes one keystroke per key at a time, and identifies those that a newer one supersedes."""

    def __init__(self) -> None:
        self._states: WeakValueDictionary[Hashable, _KeystrokeState] = WeakValueDictionary()

    @asynccontextmanager
    async def acquire_lock(self, key: Hashable) -> AsyncIterator[bool]:
        """Hold the lock of `key`, and yield whether no later caller is waiting for it."""
        state = self._states.setdefault(key, _KeystrokeState())
        state.count = index = state.count + 1
        async with state.lock:
            yield state.count == index


class DelayedCalls:
    """Calls that are due later, such as deleting a temporary reply, and that shutdown brings forward."""

    def __init__(self) -> None:
        self._tasks, self._flush_event = BackgroundTasks(), asyncio.Event()

    def schedule_call(self, delay_seconds: float, call: Callable[[], Awaitable[object]]) -> None:
        """Await `call()` after `delay_seconds`, ignoring a `UserError`."""
        self._tasks.start_task(self._run_call(delay_seconds, call))

    async def flush_calls(self, timeout_seconds: float) -> None:
        """Run the pending calls now, and cancel those that take longer than `timeout_seconds`."""
        self._flush_event.set()
        await self._tasks.wait_for_tasks(timeout_seconds)
        await self._tasks.cancel_tasks()

    async def _run_call(self, delay_seconds: float, call: Callable[[], Awaitable[object]]) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._flush_event.wait(), delay_seconds)
        with suppress(UserError):
            await call()
