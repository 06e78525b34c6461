"""Starts the adapters and scheduled tasks, supervises them, and shuts them down."""

import asyncio
import logging
from collections.abc import Sequence
from functools import partial

from common.errors import TransientError, UserError
from handlers.core.adapter import Adapter, AdapterFactory
from handlers.core.runtime import Runtime
from services.background import PeriodicTask, iter_retry_delays

DRAIN_TIMEOUT_SECONDS = 6.0  # with replies and disconnection, shutdown stays within 8 s; Docker allows 10

log = logging.getLogger(__name__)


async def run_adapters(
    runtime: Runtime, factories: Sequence[AdapterFactory], stop_event: asyncio.Event
) -> None:
    """Run the configured adapters until `stop_event` is set.

    An optional adapter's failure leaves the others running. Once every configured optional adapter has
    failed, the last error is raised.
    """
    configured = [(factory, adapter) for factory in factories if (adapter := factory.create_adapter(runtime))]
    optional_adapters = [adapter for factory, adapter in configured if not factory.is_required]
    runtime.adapters = {adapter.platform: adapter for _, adapter in configured}
    for adapter in optional_adapters:
        runtime.services.health.add_check(adapter.platform, partial(_is_adapter_ready, adapter))
        runtime.services.metrics.add_adapter(adapter.platform, partial(_is_adapter_ready, adapter))
    scheduled_tasks = [
        PeriodicTask(partial(task.run, runtime), task.interval_seconds) for task in runtime.registry.tasks
    ]
    tasks: list[asyncio.Task[object]] = [asyncio.create_task(stop_event.wait())]
    try:
        for factory, adapter in configured:
            if factory.is_required:
                await adapter.connect()
                tasks.append(asyncio.create_task(adapter.listen_for_events()))
        if optional_adapters:
            tasks.append(asyncio.create_task(_supervise_adapters(optional_adapters)))
        else:
            print(*filter(None, (factory.setup_hint for factory in factories)), sep="\n", flush=True)
        for scheduled_task in scheduled_tasks:
            scheduled_task.start_task()
        completed_tasks, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in completed_tasks:
            task.result()
    finally:
        await asyncio.gather(
            runtime.requests.drain_requests(DRAIN_TIMEOUT_SECONDS),
            runtime.listener_queue.drain_events(DRAIN_TIMEOUT_SECONDS),
            *(scheduled_task.stop_task() for scheduled_task in scheduled_tasks),
        )
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await asyncio.gather(*(adapter.disconnect() for _, adapter in configured))


def _is_adapter_ready(adapter: Adapter) -> bool:
    return adapter.is_ready


async def _supervise_adapters(adapters: Sequence[Adapter]) -> None:
    running_count = len(adapters)

    async def supervise_adapter(adapter: Adapter) -> None:
        nonlocal running_count
        try:
            await _connect_with_retries(adapter)
            await adapter.listen_for_events()
        except Exception as error:
            running_count -= 1
            if not running_count:
                raise
            if isinstance(error, UserError):
                log.error("%s", error)
            else:
                log.exception("The %s adapter failed", adapter.platform)

    await asyncio.gather(*map(supervise_adapter, adapters))


async def _connect_with_retries(adapter: Adapter) -> None:
    for delay in iter_retry_delays(max_seconds=60):
        try:
            await adapter.connect()
            return
        except TransientError as error:
            log.warning("%s Retrying in %g s.", error, delay)
        await asyncio.sleep(delay)
