"""Expiring records of what the board has done, which make its actions idempotent and rate-limited."""

from datetime import UTC, datetime, timedelta
from enum import StrEnum

from sqlalchemy import Column, String, Table, func, literal, select, true
from sqlalchemy.ext.asyncio import AsyncConnection

from services.database.engine import build_upsert
from services.database.tables import UtcDateTime, metadata

HISTORY_WINDOW = timedelta(days=7)  # the maximum age of a message that a resync reads
_RATE_WINDOW = timedelta(hours=1)

table = Table(
    "food_notices",
    metadata,
    Column("server_id", String, primary_key=True),
    Column("kind", String, primary_key=True),
    Column("subject", String, primary_key=True),
    Column("sent_at", UtcDateTime, nullable=False),
    Column("kept_until", UtcDateTime, nullable=False),
)


class Notice(StrEnum):
    """The kind of a record. Its subject is usually a result of `hash_message_key`."""

    PING = "ping"
    ALERT = "alert"
    ASK_TIME_ZONE = "ask-time-zone"
    CONFIRMATION = "confirmation"
    REPORT = "report"  # the reply that shows an automatic change
    UPDATE = "update"  # a reply or postscript that has been applied
    TOMBSTONE = "tombstone"  # a message that must not be listed again
    NO_OFFER = "no-offer"  # a message whose images need not be recognized again
    RESYNC = "resync"


async def claim_notice(
    connection: AsyncConnection,
    server_id: str,
    kind: Notice,
    subject: str,
    until: datetime | None = None,
    hourly_limit: int | None = None,
) -> bool:
    """Record `subject` for `HISTORY_WINDOW`, or up to `until` if that is later.

    Returns False if it is already recorded, or if the server has reached `hourly_limit` for `kind`.
    """
    now = datetime.now(UTC)
    recent_count = select(func.count()).select_from(table).filter_by(server_id=server_id, kind=kind.value)
    recent_count = recent_count.where(table.c.sent_at > now - _RATE_WINDOW)
    is_allowed = true() if hourly_limit is None else recent_count.scalar_subquery() < hourly_limit
    values = (server_id, kind.value, subject, now, max(now + HISTORY_WINDOW, until or now))
    row = select(*(literal(value, column.type) for value, column in zip(values, table.c, strict=True)))
    statement = build_upsert(connection, table).from_select(table.c.keys(), row.where(is_allowed))
    return (await connection.execute(statement.on_conflict_do_nothing())).rowcount == 1


async def get_claim_time(
    connection: AsyncConnection, server_id: str, kind: Notice, subject: str
) -> datetime | None:
    """Return when `subject` was recorded, or None if it is not."""
    statement = select(table.c.sent_at).filter_by(server_id=server_id, kind=kind.value, subject=subject)
    claimed_at: datetime | None = await connection.scalar(statement)
    return claimed_at
