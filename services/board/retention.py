"""Operations on all of the board's tables: expiry, deletion on request, and a change of server id."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from sqlalchemy import delete, select, union, update
from sqlalchemy.ext.asyncio import AsyncConnection

from services.board import links, listing_repository, notices, outbox, subscriptions
from services.board.listing import Change
from services.board.outbox import DeliveryKind

_MAX_DELIVERY_DELAY = timedelta(days=7)  # reached only if no process serves the delivery's server
_TABLES = (listing_repository.table, links.table, notices.table, outbox.table, subscriptions.table)


async def list_server_ids(connection: AsyncConnection) -> set[str]:
    """Return the servers that have a row in any table."""
    return set(await connection.scalars(union(*(select(table.c.server_id) for table in _TABLES))))


async def delete_expired_rows(connection: AsyncConnection) -> None:
    """Delete expired listings and notices, and deliveries that are long overdue."""
    now, listings, deliveries = datetime.now(UTC), listing_repository.table, outbox.table
    await connection.execute(delete(listings).where(listings.c.ends_at <= now))
    await connection.execute(delete(notices.table).where(notices.table.c.kept_until <= now))
    is_expirable = deliveries.c.kind.not_in([DeliveryKind.PINNED_BOARD, DeliveryKind.DIGEST])
    await connection.execute(
        delete(deliveries).where(is_expirable, deliveries.c.due_at <= now - _MAX_DELIVERY_DELAY)
    )


async def delete_user_rows(connection: AsyncConnection, user_id: str) -> None:
    """Delete the user's subscriptions and deliveries, and their listings that have expired."""
    for table in (subscriptions.table, outbox.table):
        await connection.execute(delete(table).filter_by(user_id=user_id))
    await delete_expired_rows(connection)


async def delete_server_rows(connection: AsyncConnection, server_id: str) -> None:
    """Delete the server's rows from every table."""
    for table in _TABLES:
        await connection.execute(delete(table).filter_by(server_id=server_id))


async def move_server_rows(
    connection: AsyncConnection, old_id: str, new_id: str, channel_ids: Mapping[str, str]
) -> None:
    """Give the rows of server `old_id` to `new_id`, and rename channels by `channel_ids`.

    Message ids are not valid in another server, so there listings are detached from their messages, and
    pinned boards are deleted. Where both servers have a row with the same key, the new server's is kept.
    """
    deliveries = outbox.table
    for listing in await listing_repository.find_listings(connection, server_id=old_id):
        origin = listing.origin if old_id == new_id else replace(listing.origin, message_id="", link="")
        origin = replace(
            origin,
            server_id=new_id,
            channel_id=channel_ids.get(origin.channel_id, origin.channel_id),
            parent_channel_id=channel_ids.get(origin.parent_channel_id, origin.parent_channel_id),
        )
        await listing_repository.write_change(connection, Change(listing, None))
        await listing_repository.write_change(connection, Change(None, replace(listing, origin=origin)))
    for old_channel_id, new_channel_id in channel_ids.items():
        await outbox.update_deliveries(
            connection, {"subject": new_channel_id}, server_id=old_id, subject=old_channel_id
        )
    if old_id == new_id:
        return
    await connection.execute(delete(deliveries).filter_by(server_id=old_id, kind=DeliveryKind.PINNED_BOARD))
    for table in (links.table, deliveries, subscriptions.table):
        other = table.alias()
        same_key = [
            other.c[column.name] == column for column in table.primary_key if column.name != "server_id"
        ]
        has_conflict = select(other).where(other.c.server_id == new_id, *same_key).exists()
        await connection.execute(
            update(table).filter_by(server_id=old_id).where(~has_conflict).values(server_id=new_id)
        )
    await delete_server_rows(connection, old_id)
