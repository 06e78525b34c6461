"""Adds, changes and removes listings."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import UTC, date, datetime
from weakref import WeakValueDictionary

from cachetools import TTLCache
from sqlalchemy import delete
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine

from common.errors import UserError
from services.board import links, retention
from services.board.details import EventDetails
from services.board.fan_out import enqueue_effects
from services.board.listing import (
    MAX_PER_MEMBER,
    MAX_PER_MESSAGE,
    MAX_PER_SERVER,
    Change,
    Listing,
    Occurrence,
    Origin,
    Snapshot,
    Status,
    hash_message_key,
)
from services.board.listing_repository import find_listings, list_open_listing_owners, write_change
from services.board.notices import Notice, claim_notice, get_claim_time
from services.board.recurrence import MAX_HORIZON, RENEWAL_PERIOD
from services.board.revision import match_events

_MAX_OFFERS, _OFFER_TTL_SECONDS = 5000, 3600

type EventEdit = Callable[[Listing, date | None], Listing]
"""A function of `services.board.revision`. The date selects one occurrence of a series."""


class BoardService:
    """Each write is one transaction with the deliveries that it causes, under a lock per server.

    A lock within the process suffices, because one process receives all events of a server.
    """

    def __init__(self, engine: AsyncEngine) -> None:
        self._engine = engine
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._offers: TTLCache[str, tuple[Origin, EventDetails]] = TTLCache(_MAX_OFFERS, _OFFER_TTL_SECONDS)

    async def get_listing(self, listing_id: str) -> Listing | None:
        """Return the listing in any status, or None if it has expired or been deleted."""
        async with self._engine.connect() as connection:
            return next(iter(await find_listings(connection, id=listing_id)), None)

    async def list_listings(self, server_id: str, **columns: object) -> list[Listing]:
        """Return the server's listings in any status, filtered by fields of `Origin` or by `status`."""
        async with self._engine.connect() as connection:
            return await find_listings(connection, server_id=server_id, **columns)

    async def list_active_listings(self, server_id: str, **columns: object) -> list[Listing]:
        """Return the confirmed listings that have a current or future occurrence, including cross-posts."""
        listings = await self.list_listings(server_id, status=Status.ACTIVE, **columns)
        return [listing for listing in listings if listing.next_occurrence]

    async def sync_message(
        self, origin: Origin, events: Sequence[EventDetails], content_hash: str, sent_at: datetime
    ) -> list[Change]:
        """Make a message's listings agree with its `events`. Idempotent; events over a quota are omitted."""
        async with self._open_transaction(origin.server_id) as connection:
            message_hash = hash_message_key(origin.channel_id, origin.message_id)
            is_removed = await get_claim_time(connection, origin.server_id, Notice.TOMBSTONE, message_hash)
            listings = await _find_by_origin(connection, origin)
            matched = match_events(origin, listings, events)
            kept_count = sum(bool(old and new) for old, new in matched)
            capacity = min(await _get_remaining_capacity(connection, origin), MAX_PER_MESSAGE - kept_count)
            listed_at = min(sent_at, datetime.now(UTC))
            added = [
                Change(None, replace(new, listed_at=listed_at))
                for old, new in matched
                if new and not (old or is_removed)
            ]
            changes = [*(change for change in matched if change.old), *added[: max(0, capacity)]]
            return await _write_changes(
                connection,
                [Change(old, new and replace(new, content_hash=content_hash)) for old, new in changes],
            )

    async def add_listing(self, origin: Origin, details: EventDetails) -> tuple[Listing, bool]:
        """List an event at a user's request. Returns the listing, and whether it is new."""
        _require_listable(details)
        async with self._open_transaction(origin.server_id) as connection:
            existing = await _find_by_origin(connection, origin, source_fingerprint=details.fingerprint)
            if existing and existing[0].is_open and existing[0].next_occurrence:
                return existing[0], False
            if not await _get_remaining_capacity(connection, origin):
                raise UserError(
                    f"The board is full: the limit is {MAX_PER_SERVER} events per server and "
                    f"{MAX_PER_MEMBER} per member."
                )
            listing = Listing.from_details(origin, details)
            await _write_changes(
                connection, [*(Change(old, None) for old in existing), Change(None, listing)]
            )
            return listing, True

    async def import_events(self, origin: Origin, events: Sequence[EventDetails]) -> tuple[int, int]:
        """List those `events` that are not yet known. Returns the counts added and over the quota."""
        async with self._open_transaction(origin.server_id) as connection:
            fingerprints = {
                listing.source_fingerprint for listing in await _find_by_origin(connection, origin)
            }
            changes = [
                Change(None, Listing.from_details(origin, event))
                for event in events
                if event.fingerprint not in fingerprints
            ]
            capacity = await _get_remaining_capacity(connection, origin)
            return len(await _write_changes(connection, changes[:capacity])), len(changes[capacity:])

    async def edit_events(
        self, occurrences: Sequence[Occurrence], edit: EventEdit, *, change_id: str = "", notify: bool = True
    ) -> list[Change]:
        """Apply `edit` to the stored state of `occurrences`, keeping a snapshot for `restore_snapshots`.

        A given `change_id` is applied at most once. `notify` informs the members who have a reminder.
        """
        server_id, snapshot_id = occurrences[0].listing.origin.server_id, change_id or secrets.token_hex(8)
        async with self._open_transaction(server_id) as connection:
            until = max(occurrence.listing.retained_until for occurrence in occurrences)
            if change_id and not await claim_notice(connection, server_id, Notice.UPDATE, change_id, until):
                return []
            changes = []
            for listing_id, day in {entry.listing.id: entry.day for entry in occurrences}.items():
                for old in await find_listings(connection, id=listing_id):
                    if (new := edit(old, day)) != old:
                        if new.details.start != old.details.start:
                            _require_listable(new.details)
                        changes.append(
                            Change(old, replace(new, snapshot=Snapshot(snapshot_id, old.details, old.status)))
                        )
            return await _write_changes(connection, changes, notify=notify)

    async def restore_snapshots(self, server_id: str, change_id: str) -> list[Change]:
        """Restore the listings whose most recent change is `change_id`."""

        def restore_snapshot(listing: Listing) -> Listing:
            if not (snapshot := listing.snapshot) or snapshot.change_id != change_id:
                return listing
            return replace(listing, details=snapshot.details, status=snapshot.status, snapshot=None)

        return await self._update_listings(server_id, restore_snapshot)

    async def confirm_listings(self, server_id: str, listing_ids: Sequence[str]) -> list[Change]:
        """Publish those of the listings that are unconfirmed."""

        def confirm_listing(listing: Listing) -> Listing:
            is_selected = listing.id in listing_ids and listing.status is Status.UNCONFIRMED
            return replace(listing, status=Status.ACTIVE) if is_selected else listing

        return await self._update_listings(server_id, confirm_listing)

    async def renew_series(self, server_id: str, listing_id: str) -> list[Change]:
        """Extend the series so that it expires no earlier than `RENEWAL_PERIOD` from now."""

        def extend_expiry(listing: Listing) -> Listing:
            if (recurrence := listing.details.recurrence) is None:
                return listing
            expires_at = max(recurrence.expires_at, datetime.now(UTC) + RENEWAL_PERIOD)
            details = replace(listing.details, recurrence=replace(recurrence, expires_at=expires_at))
            return replace(listing, details=details, snapshot=None)

        return await self._update_listings(server_id, extend_expiry, notify=False, id=listing_id)

    async def replace_scheduled_id(self, listing: Listing, scheduled_id: str | None) -> bool:
        """Set `scheduled_id`, unless it has changed since `listing` was read. Returns whether it was set."""
        changes = await self._update_listings(
            listing.origin.server_id,
            lambda stored: replace(stored, scheduled_id=scheduled_id),
            id=listing.id,
            scheduled_id=listing.scheduled_id,
        )
        return bool(changes)

    async def set_channel_visibility(self, server_id: str, is_public: Mapping[str, bool]) -> None:
        """Store, for each channel id in `is_public`, whether every member may read the channel."""

        def update_origin(listing: Listing) -> Listing:
            public = is_public.get(listing.origin.channel_id, listing.origin.public)
            return replace(listing, origin=replace(listing.origin, public=public))

        await self._update_listings(server_id, update_origin)

    async def remove_listings(
        self, server_id: str, *, tombstone: bool = False, notify: bool = True, **columns: str
    ) -> list[Change]:
        """Delete the listings with these column values. With `tombstone`, their messages stay unlisted."""
        async with self._open_transaction(server_id) as connection:
            listings = await find_listings(connection, server_id=server_id, **columns)
            for listing in sorted(listings, key=lambda listing: listing.retained_until, reverse=True):
                if tombstone and listing.origin.message_id:
                    await claim_notice(
                        connection, server_id, Notice.TOMBSTONE, listing.message_hash, listing.retained_until
                    )
            return await _write_changes(
                connection, [Change(listing, None) for listing in listings], notify=notify
            )

    def store_offer(self, origin: Origin, details: EventDetails) -> str:
        """Keep an event in memory until its user decides whether to list it, and return its id."""
        offer_id = secrets.token_hex(8)
        self._offers[offer_id] = origin, details
        return offer_id

    def get_offer(self, offer_id: str, server_id: str, user_id: str) -> tuple[Origin, EventDetails]:
        """Return an offer that was stored for this user. Raises `UserError` if there is none."""
        offer = self._offers.get(offer_id)
        if offer is None or (offer[0].server_id, offer[0].added_by_id) != (server_id, user_id):
            raise UserError("That offer has expired. Check the text again.")
        return offer

    async def publish_board(self, server_id: str, server_name: str) -> str:
        """Return the secret token of the server's page, which is stable until `unpublish_board`."""
        async with self._engine.begin() as connection:
            return await links.upsert_link(connection, server_id, server_name)

    async def unpublish_board(self, server_id: str) -> bool:
        """Revoke the server's token. Returns False if it had none."""
        async with self._engine.begin() as connection:
            return (
                await connection.execute(delete(links.table).filter_by(server_id=server_id))
            ).rowcount == 1

    async def list_published_boards(self, **columns: str) -> list[links.PublishedBoard]:
        """Return the published boards, optionally only the one with a `token`."""
        async with self._engine.connect() as connection:
            return await links.find_links(connection, **columns)

    async def list_server_ids(self) -> set[str]:
        """Return the servers that have any stored board data."""
        async with self._engine.connect() as connection:
            return await retention.list_server_ids(connection)

    async def delete_expired_rows(self) -> None:
        """Delete what is past its retention time."""
        async with self._engine.begin() as connection:
            await retention.delete_expired_rows(connection)

    async def delete_user_data(self, user_id: str) -> None:
        """Delete the user's reminders, subscriptions and listings, with their scheduled events."""
        for offer_id, (origin, _) in list(self._offers.items()):
            if user_id in (origin.author_id, origin.added_by_id):
                self._offers.pop(offer_id, None)
        for column in ("author_id", "added_by_id"):
            async with self._engine.connect() as connection:
                listings = await find_listings(connection, **{column: user_id})
            for server_id in {listing.origin.server_id for listing in listings}:
                await self.remove_listings(server_id, tombstone=True, notify=False, **{column: user_id})
        async with self._engine.begin() as connection:
            await retention.delete_user_rows(connection, user_id)

    async def delete_server_data(self, server_id: str) -> None:
        """Delete everything that the board stores for the server."""
        async with self._open_transaction(server_id) as connection:
            await retention.delete_server_rows(connection, server_id)

    async def move_server_data(self, old_id: str, new_id: str, channel_ids: Mapping[str, str]) -> None:
        """Transfer a server's data after its id or its `channel_ids` have changed. Idempotent."""
        async with self._open_transaction(old_id) as connection:
            await retention.move_server_rows(connection, old_id, new_id, channel_ids)

    @asynccontextmanager
    async def _open_transaction(self, server_id: str) -> AsyncIterator[AsyncConnection]:
        async with self._locks.setdefault(server_id, asyncio.Lock()), self._engine.begin() as connection:
            yield connection

    async def _update_listings(
        self,
        server_id: str,
        transform: Callable[[Listing], Listing],
        *,
        notify: bool = True,
        **columns: object,
    ) -> list[Change]:
        async with self._open_transaction(server_id) as connection:
            listings = await find_listings(connection, server_id=server_id, **columns)
            return await _write_changes(
                connection, [Change(old, transform(old)) for old in listings], notify=notify
            )


async def _write_changes(
    connection: AsyncConnection, changes: Sequence[Change], *, notify: bool = True
) -> list[Change]:
    written = [
        change for change in changes if change.old != change.new and await write_change(connection, change)
    ]
    if written:
        await enqueue_effects(connection, written, notify=notify)
    return written


async def _find_by_origin(connection: AsyncConnection, origin: Origin, **columns: str) -> list[Listing]:
    return await find_listings(
        connection,
        server_id=origin.server_id,
        channel_id=origin.channel_id,
        message_id=origin.message_id,
        **columns,
    )


async def _get_remaining_capacity(connection: AsyncConnection, origin: Origin) -> int:
    owner_ids = await list_open_listing_owners(connection, origin.server_id)
    capacity = MAX_PER_SERVER - len(owner_ids)
    if origin.owner_id:
        capacity = min(capacity, MAX_PER_MEMBER - owner_ids.count(origin.owner_id))
    return max(0, capacity)


def _require_listable(details: EventDetails) -> None:
    if not details.is_listable:
        raise UserError(f"The event must end between now and {MAX_HORIZON.days} days from now.")
