"""Stores listings: extracted fields and a link, never a message's text."""

from dataclasses import asdict, fields
from datetime import UTC, datetime
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    RowMapping,
    String,
    Table,
    UniqueConstraint,
    delete,
    select,
    update,
)
from sqlalchemy.ext.asyncio import AsyncConnection

from services.board.listing import Change, Listing, Origin, Status
from services.database.engine import build_upsert
from services.database.tables import UtcDateTime, metadata

table = Table(
    "food_listings",
    metadata,
    Column("id", String, primary_key=True),
    Column("server_id", String, nullable=False),
    Column("channel_id", String, nullable=False),
    Column("parent_channel_id", String, nullable=False),
    Column("message_id", String, nullable=False),
    Column("link", String, nullable=False),
    Column("author_id", String, nullable=False),
    Column("added_by_id", String, nullable=False),
    Column("public", Boolean, nullable=False),
    Column("details", JSON, nullable=False),
    Column("source_details", JSON),
    Column("source_fingerprint", String, nullable=False),
    Column("content_hash", String, nullable=False, server_default=""),
    Column("status", String, nullable=False, server_default="active"),
    Column("snapshot", JSON),
    Column("scheduled_id", String),
    Column("listed_at", UtcDateTime, nullable=False),
    Column("ends_at", UtcDateTime, nullable=False, index=True),  # `Listing.retained_until`
    UniqueConstraint(
        "server_id", "message_id", "channel_id", "source_fingerprint", name="uq_food_listings_once"
    ),
)

_SERIALIZER = TypeAdapter(Listing)


async def find_listings(connection: AsyncConnection, **columns: object) -> list[Listing]:
    """Return the unexpired listings with these column values, by first start time."""
    statement = select(table).filter_by(**columns).where(table.c.ends_at > datetime.now(UTC))
    listings = [_deserialize_listing(row) for row in (await connection.execute(statement)).mappings()]
    return sorted(listings, key=lambda listing: (listing.details.start, listing.listed_at))


async def list_open_listing_owners(connection: AsyncConnection, server_id: str) -> list[str]:
    """Return `Origin.owner_id` for each of the server's active or unconfirmed listings."""
    statement = select(table.c.added_by_id, table.c.author_id).filter_by(server_id=server_id)
    statement = statement.where(
        table.c.status.in_([Status.ACTIVE, Status.UNCONFIRMED]), table.c.ends_at > datetime.now(UTC)
    )
    return [added_by_id or author_id for added_by_id, author_id in await connection.execute(statement)]


async def write_change(connection: AsyncConnection, change: Change) -> bool:
    """Insert, update or delete a listing. Returns False if another process inserted or deleted it first."""
    if change.new is None:
        result = await connection.execute(delete(table).filter_by(id=change.listing.id))
    elif change.old is None:
        statement = build_upsert(connection, table).values(_serialize_listing(change.new))
        result = await connection.execute(statement.on_conflict_do_nothing())
    else:
        values = _serialize_listing(change.new)
        result = await connection.execute(update(table).filter_by(id=change.new.id).values(values))
    return result.rowcount == 1


def _serialize_listing(listing: Listing) -> dict[str, Any]:
    values: dict[str, Any] = _SERIALIZER.dump_python(listing, mode="json", exclude={"origin"})
    return (
        values | asdict(listing.origin) | {"listed_at": listing.listed_at, "ends_at": listing.retained_until}
    )


def _deserialize_listing(row: RowMapping) -> Listing:
    origin = {field.name: row[field.name] for field in fields(Origin)}
    return _SERIALIZER.validate_python({**row, "origin": origin})
