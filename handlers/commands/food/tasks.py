"""The board's periodic work: the outbox, expiry, and the visibility of published channels."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from common.errors import TransientError, UserError
from handlers.commands.food.channel_boards import REFRESH_INTERVAL, refresh_pinned_board, send_digest
from handlers.commands.food.channel_notices import send_ping, send_renewal_notice
from handlers.commands.food.listener import on_permissions_change
from handlers.commands.food.reminders import send_reminder, send_update
from handlers.commands.food.scheduled_events import sync_scheduled_event
from handlers.commands.food.subscriptions import send_alert
from handlers.core.command import ScheduledTask
from handlers.core.context import Context
from handlers.core.runtime import Runtime
from services.board.outbox import LEASE_DURATION, Delivery, DeliveryKind
from services.database.engine import translate_database_errors

DELIVERY_INTERVAL_SECONDS = 1
BATCH_SECONDS = 2  # per server and run, so that one server's backlog does not delay the others
MAX_CONCURRENT_SERVERS = 8
MAX_CONCURRENT_MESSAGES = 4  # per server
MAX_FAILED_ATTEMPTS = 5  # for an unexpected exception; a `TransientError` is retried without limit
_SEND_TIMEOUT_SECONDS = LEASE_DURATION.total_seconds() / 2

# A sender returns the delivery's next repetition, or None if it is finished.
_SENDERS: dict[DeliveryKind, Callable[[Context, Delivery], Awaitable[Delivery | None]]] = {
    DeliveryKind.PING: send_ping,
    DeliveryKind.ALERT: send_alert,
    DeliveryKind.REMINDER: send_reminder,
    DeliveryKind.UPDATE: send_update,
    DeliveryKind.RENEWAL: send_renewal_notice,
    DeliveryKind.SCHEDULED_EVENT: sync_scheduled_event,
    DeliveryKind.PINNED_BOARD: refresh_pinned_board,
    DeliveryKind.DIGEST: send_digest,
}

log = logging.getLogger(__name__)


async def send_due_deliveries(runtime: Runtime) -> None:
    """Send the due deliveries of the servers that this process serves."""
    semaphore = asyncio.Semaphore(MAX_CONCURRENT_SERVERS)

    async def process_server(server_id: str) -> None:
        async with semaphore:
            if context := await _build_bot_context(runtime, server_id):
                await _send_batch(context, server_id)

    server_ids = await runtime.services.notifications.list_due_server_ids()
    await _wait_for_all(map(process_server, server_ids))


async def refresh_published_visibility(runtime: Runtime) -> None:
    """Check channel visibility again, which the CLI cannot determine for the listings that it adds."""
    for published_board in await runtime.services.board.list_published_boards():
        if context := await _build_bot_context(runtime, published_board.server_id):
            with suppress(TransientError):
                await on_permissions_change(context)


async def delete_expired_rows(runtime: Runtime) -> None:
    """Delete the listings and records that have expired."""
    await runtime.services.board.delete_expired_rows()


async def _build_bot_context(runtime: Runtime, server_id: str) -> Context | None:
    adapter = runtime.find_adapter(server_id)
    try:
        return await adapter.build_context(server_id) if adapter else None
    except UserError:
        return None


async def _send_batch(context: Context, server_id: str) -> None:
    """Send until nothing is due, a delivery fails or `BATCH_SECONDS` have passed."""
    deadline, has_failed = time.monotonic() + BATCH_SECONDS, False

    async def send_next() -> Delivery | None:
        nonlocal has_failed
        if has_failed or context.runtime.requests.is_draining or time.monotonic() > deadline:
            return None
        delivery = await context.services.notifications.acquire_delivery(server_id)
        if delivery and not await _send_delivery(context, delivery):
            has_failed = True
        return delivery

    async def run_worker() -> None:
        while await send_next():
            pass

    # Posts keep their order. Direct messages can be numerous, so the first one starts concurrent workers.
    while (delivery := await send_next()) and not delivery.user_id:
        pass
    if delivery:
        await _wait_for_all(run_worker() for _ in range(MAX_CONCURRENT_MESSAGES))


async def _wait_for_all(awaitables: Iterable[Awaitable[None]]) -> None:
    """Raise the first exception only after all have completed, so that none is interrupted mid-send."""
    for result in await asyncio.gather(*awaitables, return_exceptions=True):
        if isinstance(result, BaseException):
            raise result


async def _send_delivery(context: Context, delivery: Delivery) -> bool:
    """Return False if the delivery failed and will be retried."""
    notifications, successor = context.services.notifications, None
    try:
        with translate_database_errors():
            async with asyncio.timeout(_SEND_TIMEOUT_SECONDS):
                successor = await _SENDERS[delivery.kind](context, delivery)
    except TransientError, TimeoutError:
        await notifications.retry_delivery(delivery)
        return False
    except UserError as error:
        log.info("A delivery of kind %s failed in server %s: %s", delivery.kind, delivery.server_id, error)
        if delivery.kind in (DeliveryKind.PINNED_BOARD, DeliveryKind.DIGEST):  # a permission may be restored
            successor = replace(delivery, due_at=datetime.now(UTC) + REFRESH_INTERVAL)
    except Exception:
        log.exception("A delivery of kind %s failed", delivery.kind)
        if delivery.attempt_count < MAX_FAILED_ATTEMPTS:
            await notifications.retry_delivery(delivery)
            return False
    await notifications.complete_delivery(delivery, successor)
    return True


TASKS = (
    ScheduledTask(send_due_deliveries, DELIVERY_INTERVAL_SECONDS),
    ScheduledTask(delete_expired_rows, interval_seconds=60),
    ScheduledTask(refresh_published_visibility, interval_seconds=300),
)
