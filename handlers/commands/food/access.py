"""Determines which listings the invoking user may see and change."""

from collections.abc import Sequence
from datetime import date

from common.errors import PermissionDeniedError, UserError
from common.ids import get_platform
from handlers.core.context import Context
from handlers.core.messages import Message
from handlers.core.platform import Server
from services.board.duplicates import find_duplicates
from services.board.listing import Listing, Occurrence, Origin, Status

_NOT_FOUND_MESSAGE = "That event is no longer on the board. /food list shows what is."


def require_server(context: Context) -> Server:
    """Return the context's server. Raises `UserError` in a direct message."""
    if context.server is None:
        raise UserError("The board belongs to a server, so use this in one that has added the bot.")
    return context.server


async def require_bot_access(context: Context, channel_id: str) -> None:
    """Raise `UserError` if the bot cannot read the channel, although the user can run commands in it."""
    bot_context = await context.adapter.build_context(require_server(context).id)
    if bot_context and not await require_server(bot_context).can_read(channel_id):
        raise UserError(
            "Nothing was added: the bot cannot view this channel. Give it access, or use another channel."
        )


async def is_board_enabled(context: Context) -> bool:
    """Return whether /food is enabled in the context's server."""
    return "food" not in (await context.get_server_settings()).disabled_commands


async def build_origin(context: Context, message: Message | None = None, *, added_by_id: str = "") -> Origin:
    """Return the origin of a listing that comes from `message`, or else from a command in this channel."""
    server, channel = require_server(context), context.channel
    message_fields = (message.id, message.link, message.author_id) if message else ("", "", "")
    is_public = await server.is_public_channel(channel.id)
    return Origin(server.id, channel.id, channel.parent_channel_id, *message_fields, added_by_id, is_public)


async def build_user_context(context: Context, user_id: str) -> Context | None:
    """Return a context in the same server with the permissions of `user_id`."""
    if context.user.id == user_id:
        return context
    return await context.adapter.build_context(require_server(context).id, None, user_id)


async def filter_readable(context: Context, listings: Sequence[Listing]) -> list[Listing]:
    """Return the listings from channels that the user may read."""
    server = require_server(context)
    channel_ids = {listing.origin.channel_id for listing in listings}
    readable_ids = {channel_id for channel_id in channel_ids if await server.can_read(channel_id)}
    return [listing for listing in listings if listing.origin.channel_id in readable_ids]


async def can_change(context: Context, listing: Listing) -> bool:
    """Return whether the user owns the listing, manages the server or moderates the listing's channel."""
    if context.user.is_manager or listing.is_owned_by(context.user.id):
        return True
    return await require_server(context).can_moderate(listing.origin.channel_id)


async def find_listing(
    context: Context, listing_id: str, *, for_change: bool = False
) -> tuple[Context, Listing]:
    """Return a listing in any status, and the user's context in its server, also from a direct message.

    An unreadable listing raises the same `UserError` as a missing one.
    """
    listing = await context.services.board.get_listing(listing_id)
    if (
        listing
        and context.server is None
        and get_platform(listing.origin.server_id) == context.adapter.platform
    ):
        context = (
            await context.adapter.build_context(listing.origin.server_id, None, context.user.id) or context
        )
        if not await is_board_enabled(context):
            raise PermissionDeniedError("/food is disabled in that server.")
    if not (
        listing
        and listing.origin.server_id == context.server_id
        and await filter_readable(context, [listing])
    ):
        raise UserError(_NOT_FOUND_MESSAGE)
    if (for_change or listing.status is Status.UNCONFIRMED) and not await can_change(context, listing):
        raise PermissionDeniedError(
            "Only whoever posted this event, or a moderator of its channel, can change it."
        )
    return context, listing


async def find_occurrence(
    context: Context, listing_id: str, day: date | None = None, *, for_change: bool = False
) -> tuple[Context, Occurrence]:
    """Like `find_listing`, for the occurrence of an open listing on `day`, or else its next one."""
    context, listing = await find_listing(context, listing_id, for_change=for_change)
    occurrences = listing.iter_occurrences() if listing.is_open else ()
    if occurrence := next((entry for entry in occurrences if day is None or entry.day == day), None):
        return context, occurrence
    raise UserError(_NOT_FOUND_MESSAGE)


async def list_duplicates(context: Context, occurrence: Occurrence) -> list[Occurrence]:
    """Return `occurrence` and its cross-posts of the same status, in order of posting."""
    listing = occurrence.listing
    return find_duplicates(
        occurrence,
        await context.services.board.list_listings(listing.origin.server_id, status=listing.status),
    )


async def list_change_targets(
    context: Context, occurrence: Occurrence, *, whole_series: bool = False
) -> list[Occurrence]:
    """Return `occurrence` and those of its cross-posts that the user may also change."""
    duplicates = await list_duplicates(context, occurrence)
    if whole_series:
        rule = occurrence.to_schedule().rrule
        duplicates = [entry._replace(day=None) for entry in duplicates if entry.to_schedule().rrule == rule]
    return [entry for entry in duplicates if await can_change(context, entry.listing)]
