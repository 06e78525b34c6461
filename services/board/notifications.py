"""Reminders, subscriptions, channel posts and the outbox that sends them."""

from datetime import UTC, datetime, timedelta

from sqlalchemy import delete, update
from sqlalchemy.ext.asyncio import AsyncEngine

from services.board import notices, outbox, subscriptions
from services.board.notices import Notice
from services.board.outbox import Delivery, DeliveryKind
from services.board.subscriptions import Subscription

MAX_RETRY_DELAY_SECONDS = 60


class NotificationService:
    """Each method is one transaction, and is safe to call from several processes."""

    def __init__(self, engine: AsyncEngine) -> None:
        self._engine = engine

    async def save_subscription(self, server_id: str, user_id: str, subscription: Subscription) -> None:
        """Create or replace the user's subscription in the server."""
        async with self._engine.begin() as connection:
            await subscriptions.upsert_subscription(connection, server_id, user_id, subscription)

    async def get_subscription(self, server_id: str, user_id: str) -> Subscription | None:
        """Return the user's subscription in the server, if any."""
        async with self._engine.connect() as connection:
            return (await subscriptions.find_subscriptions(connection, server_id, user_id=user_id)).get(
                user_id
            )

    async def delete_subscriptions(self, user_id: str, server_id: str | None) -> bool:
        """Delete the user's subscription in one server, or in all if None. Returns whether there was any."""
        statement = delete(subscriptions.table).filter_by(user_id=user_id)
        statement = statement.filter_by(server_id=server_id) if server_id else statement
        async with self._engine.begin() as connection:
            return (await connection.execute(statement)).rowcount > 0

    async def schedule_delivery(self, delivery: Delivery) -> None:
        """Add `delivery` to the outbox, or update the one with its key."""
        async with self._engine.begin() as connection:
            await outbox.enqueue_deliveries(connection, [delivery])

    async def list_deliveries(self, server_id: str, kind: DeliveryKind, **columns: str) -> list[Delivery]:
        """Return the server's deliveries of `kind`, optionally for one `subject` or `user_id`."""
        async with self._engine.connect() as connection:
            return await outbox.find_deliveries(connection, server_id=server_id, kind=kind, **columns)

    async def cancel_delivery(
        self, server_id: str, kind: DeliveryKind, subject: str, user_id: str = ""
    ) -> None:
        """Delete the delivery with this key, if it exists."""
        async with self._engine.begin() as connection:
            await connection.execute(
                delete(outbox.table).filter_by(**Delivery(server_id, kind, subject, user_id).key)
            )

    async def list_due_server_ids(self) -> list[str]:
        """Return the servers that have a due delivery."""
        async with self._engine.connect() as connection:
            return await outbox.list_due_server_ids(connection)

    async def acquire_delivery(self, server_id: str) -> Delivery | None:
        """Return the server's next due delivery, reserved for `outbox.LEASE_DURATION`."""
        async with self._engine.begin() as connection:
            return await outbox.acquire_delivery(connection, server_id)

    async def complete_delivery(self, leased: Delivery, successor: Delivery | None) -> None:
        """Delete `leased`, or keep it as `successor` if it repeats."""
        async with self._engine.begin() as connection:
            await outbox.complete_delivery(connection, leased, successor)

    async def retry_delivery(self, leased: Delivery) -> None:
        """Make `leased` available again after an exponential backoff."""
        delay = timedelta(seconds=min(2 ** (leased.attempt_count - 1), MAX_RETRY_DELAY_SECONDS))
        async with self._engine.begin() as connection:
            await outbox.update_deliveries(
                connection, {"leased_until": datetime.now(UTC) + delay}, **leased.key
            )

    async def claim_notice(
        self,
        server_id: str,
        kind: Notice,
        subject: str,
        until: datetime | None = None,
        hourly_limit: int | None = None,
    ) -> bool:
        """Record `subject`. Returns False if it is already recorded or `hourly_limit` is reached."""
        async with self._engine.begin() as connection:
            return await notices.claim_notice(connection, server_id, kind, subject, until, hourly_limit)

    async def get_claim_time(self, server_id: str, kind: Notice, subject: str) -> datetime | None:
        """Return when `subject` was claimed, or None if it is not."""
        async with self._engine.connect() as connection:
            return await notices.get_claim_time(connection, server_id, kind, subject)

    async def record_checkpoint(self, server_id: str, resynced_at: datetime) -> None:
        """Set the claim time of the server's `Notice.RESYNC`."""
        async with self._engine.begin() as connection:
            await notices.claim_notice(connection, server_id, Notice.RESYNC, "")
            statement = update(notices.table).filter_by(server_id=server_id, kind=Notice.RESYNC.value)
            await connection.execute(
                statement.values(sent_at=resynced_at, kept_until=resynced_at + notices.HISTORY_WINDOW)
            )

    async def release_notice(self, server_id: str, kind: Notice, subject: str) -> None:
        """Reverse `claim_notice`."""
        statement = delete(notices.table).filter_by(server_id=server_id, kind=kind.value, subject=subject)
        async with self._engine.begin() as connection:
            await connection.execute(statement)
