"""An ordered, bounded queue of platform events per server."""

import asyncio
import logging
from collections import deque
from collections.abc import Awaitable, Callable
from functools import partial

from common.errors import TransientError, UserError
from handlers.core.context import Context
from handlers.core.events import (
    Event,
    MessageCreated,
    MessageEdited,
    ResyncRequired,
    get_enabled_listeners,
    list_hook_calls,
)
from services.background import BackgroundTasks, iter_retry_delays
from services.container import Services
from services.database.engine import translate_database_errors
from services.inference.requester import attribute_work

MAX_EVENTS_PER_SERVER, MAX_EVENTS = 5000, 20_000
SHEDDING_BACKLOG = 20  # events waiting in one server, above which sheddable listeners are skipped
MAX_CONCURRENT_RESYNCS = 2  # each reads history, which counts toward the platform's global rate limit
MAX_MESSAGE_ATTEMPTS = 8  # about one minute; after that a resync replaces the event

log = logging.getLogger(__name__)


class ListenerQueue:
    """Delivers each server's events in order, on one task per server, so that no server delays another."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._queues: dict[str, deque[Event]] = {}
        self._pending_resyncs: dict[str, Context] = {}
        self._workers = BackgroundTasks()
        self._resync_slots = asyncio.Semaphore(MAX_CONCURRENT_RESYNCS)
        self.event_count = 0

    def submit_event(self, event: Event) -> None:
        """Queue `event` unless its channel is unwatched. Past a bound, count it and schedule a resync."""
        context = event.context
        if context.server is None or self._is_unwatched(event):
            return
        server_id = context.server.id
        if server_id not in self._queues:
            self._queues[server_id] = deque()
            self._workers.start_task(self._process_queue(server_id))
        queue = self._queues[server_id]
        # The process-wide bound applies only to servers with a backlog, so it never affects a quiet one.
        limit = MAX_EVENTS_PER_SERVER if self.event_count < MAX_EVENTS else SHEDDING_BACKLOG
        if isinstance(event, ResyncRequired):
            self._pending_resyncs[server_id] = context
        elif len(queue) < limit:
            queue.append(event)
            self.event_count += 1
        else:
            self._record_drop(server_id, context)

    async def drain_events(self, timeout_seconds: float) -> None:
        """Wait up to `timeout_seconds` for the queues to empty. The next start's resync recovers the rest."""
        await self._workers.wait_for_tasks(timeout_seconds)
        await self._workers.cancel_tasks()

    def _is_unwatched(self, event: Event) -> bool:
        if not isinstance(event, MessageCreated | MessageEdited):
            return False
        # Awaiting the database here would reorder events; the worker filters those with unknown settings.
        settings = self._services.server_settings.get_cached_settings(event.context.server_id)
        return settings is not None and not get_enabled_listeners(event.context, settings)

    def _record_drop(self, server_id: str, context: Context) -> None:
        self._services.metrics.record_listener_event(context.adapter.platform, "dropped")
        if server_id not in self._pending_resyncs:
            log.warning("Dropping events of server %s; a resync will recover them from history", server_id)
            self._pending_resyncs[server_id] = context

    async def _process_queue(self, server_id: str) -> None:
        queue = self._queues[server_id]
        try:
            with attribute_work(None, server_id):
                while queue or server_id in self._pending_resyncs:
                    if queue:
                        self.event_count -= 1
                        await self._deliver_event(server_id, queue.popleft())
                        await asyncio.sleep(0)  # a cached result never yields to the event loop
                    else:
                        await self._deliver_event(
                            server_id, ResyncRequired(self._pending_resyncs.pop(server_id))
                        )
        finally:
            del self._queues[server_id]

    async def _deliver_event(self, server_id: str, event: Event) -> None:
        platform, metrics = event.context.adapter.platform, self._services.metrics
        is_under_load = (
            len(self._queues[server_id]) > SHEDDING_BACKLOG or self._services.admission.is_under_load
        )
        for listener, call in await self._retry_call(partial(list_hook_calls, event), None):
            if listener.is_sheddable and is_under_load:
                metrics.record_listener_event(platform, "shed")
                continue
            is_message = isinstance(event, MessageCreated | MessageEdited)
            max_attempts = 1 if listener.is_sheddable else MAX_MESSAGE_ATTEMPTS if is_message else None
            if isinstance(event, ResyncRequired):
                call, max_attempts = partial(self._run_resync, call), MAX_MESSAGE_ATTEMPTS
            try:
                await self._retry_call(call, max_attempts)
                metrics.record_listener_event(platform, "delivered")
            except TransientError:
                if not listener.is_sheddable:
                    self._record_drop(server_id, event.context)
            except UserError as error:
                log.info(
                    "Listener %s stopped in channel %s: %s", listener.name, event.context.channel.id, error
                )
            except Exception:
                metrics.record_listener_event(platform, "failed")
                log.exception("Listener %s failed", listener.name)

    async def _run_resync(self, call: Callable[[], Awaitable[None]]) -> None:
        async with self._resync_slots:
            await call()

    @staticmethod
    async def _retry_call[Result](call: Callable[[], Awaitable[Result]], max_attempts: int | None) -> Result:
        """Retry `call` on `TransientError`, without limit if `max_attempts` is None."""
        delays, attempt_count = iter_retry_delays(), 0
        while True:
            attempt_count += 1
            try:
                with translate_database_errors():
                    return await call()
            except TransientError:
                if attempt_count == max_attempts:
                    raise
            await asyncio.sleep(next(delays))
