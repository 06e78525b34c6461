"""The state that all adapters share, and graceful shutdown of their requests."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from common.errors import OverloadedError
from common.ids import get_platform
from handlers.core.adapter import Adapter
from handlers.core.listener_queue import ListenerQueue
from handlers.core.message_buffer import MessageBuffer
from handlers.core.registry import Registry
from services.container import Services

RESTARTING_MESSAGE = "The bot is restarting. Try again in a minute."
REPLY_TIMEOUT_SECONDS = 1.0  # for sending the reply of a command that shutdown interrupted


class RequestTracker:
    """Tracks the tasks that run commands, so that shutdown can wait until each has replied."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[Any]] = set()
        self._timeouts: set[asyncio.Timeout] = set()
        self.is_draining = False

    @asynccontextmanager
    async def track_request(self) -> AsyncIterator[None]:
        """Raise `OverloadedError` if shutdown has begun, or if its deadline passes inside the block."""
        task = asyncio.current_task()
        assert task
        if task not in self._tasks:
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        if self.is_draining:
            raise OverloadedError(RESTARTING_MESSAGE)
        try:
            async with asyncio.timeout(None) as timeout:
                self._timeouts.add(timeout)
                yield
        except TimeoutError:
            if timeout.expired():
                raise OverloadedError(RESTARTING_MESSAGE) from None
            raise
        finally:
            self._timeouts.discard(timeout)

    async def drain_requests(self, timeout_seconds: float) -> None:
        """Reject new commands, and interrupt those still running after `timeout_seconds`."""
        self.is_draining = True
        deadline = asyncio.get_running_loop().time() + timeout_seconds
        for timeout in self._timeouts:
            timeout.reschedule(deadline)
        if tasks := self._tasks - {asyncio.current_task()}:
            await asyncio.wait(tasks, timeout=timeout_seconds + REPLY_TIMEOUT_SECONDS)


class Runtime:
    """The services, the registry, the listener queue and the running adapters of one bot process."""

    def __init__(self, services: Services, registry: Registry) -> None:
        self.services, self.registry = services, registry
        self.adapters: dict[str, Adapter] = {}
        self.listener_queue = ListenerQueue(services)
        self.message_buffer = MessageBuffer()
        self.requests = RequestTracker()
        self.local_url = ""  # set by the web adapter once its port is bound

    @property
    def base_url(self) -> str:
        """The URL of this process's web server for links, without a trailing slash."""
        return (self.services.settings.public_url or self.local_url).rstrip("/")

    def find_adapter(self, qualified_id: str) -> Adapter | None:
        """Return the adapter of the id's platform, if it is ready in this process."""
        adapter = self.adapters.get(get_platform(qualified_id))
        return adapter if adapter and adapter.is_ready else None
