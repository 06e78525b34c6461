"""Background tasks, periodic tasks and retry delays."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import suppress
from typing import Any

SHUTDOWN_TIMEOUT_SECONDS = 5.0

log = logging.getLogger(__name__)


class BackgroundTasks:
    """Holds strong references to tasks that nothing awaits, and logs their exceptions."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[Any]] = set()

    def __len__(self) -> int:
        return len(self._tasks)

    def start_task(self, coroutine: Coroutine[Any, Any, Any]) -> None:
        """Run `coroutine` in a new task."""
        task = asyncio.create_task(coroutine)
        self._tasks.add(task)
        task.add_done_callback(self._discard_task)

    async def wait_for_tasks(self, timeout_seconds: float | None = None) -> None:
        """Wait until the current tasks have completed, or for `timeout_seconds`."""
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=timeout_seconds)

    async def cancel_tasks(self) -> None:
        """Cancel the current tasks and wait until they have exited."""
        for task in self._tasks:
            task.cancel()
        await self.wait_for_tasks()

    def _discard_task(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and task.exception():
            log.error("A background task failed", exc_info=task.exception())


class PeriodicTask:
    """Runs a coroutine function at a fixed interval, and logs the first of consecutive failures."""

    def __init__(self, function: Callable[[], Awaitable[None]], interval_seconds: float) -> None:
        self._function, self._interval_seconds = function, interval_seconds
        self._stop_event = asyncio.Event()
        self._task: asyncio.Task[None] | None = None

    def start_task(self) -> None:
        """Run the function now, and again `interval_seconds` after each run."""
        self._task = asyncio.create_task(self._run_loop())

    async def stop_task(self) -> None:
        """Wait up to `SHUTDOWN_TIMEOUT_SECONDS` for the current run to complete, then cancel it."""
        self._stop_event.set()
        if self._task:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._task, SHUTDOWN_TIMEOUT_SECONDS)

    async def _run_loop(self) -> None:
        is_failing = False
        while not self._stop_event.is_set():
            try:
                await self._function()
                is_failing = False
            except Exception:
                if not is_failing:
                    log.exception("A periodic task failed, and is retried every %g s", self._interval_seconds)
                is_failing = True
            with suppress(TimeoutError):
                await asyncio.wait_for(self._stop_event.wait(), self._interval_seconds)


def iter_retry_delays(max_seconds: float = 16) -> Iterator[float]:
    """Yield exponential backoff delays in seconds, from 0.5 up to `max_seconds`, without end."""
    delay = 0.5
    while True:
        yield delay
        delay = min(2 * delay, max_seconds)
