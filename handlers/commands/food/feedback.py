"""The bot's visible responses to a message in a channel: the reaction, and replies that are sent once."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime

from common.errors import TransientError, UserError
from handlers.commands.food.access import require_server
from handlers.commands.food.formatting import PIZZA_EMOJI
from handlers.core.cards import Card
from handlers.core.context import Context
from handlers.core.dispatch import remove_unsupported_controls
from handlers.core.messages import Message, MessageKey
from services.board.listing import Change, Listing, Origin, Status
from services.board.notices import Notice

log = logging.getLogger(__name__)


async def update_reactions(
    context: Context, changes: Sequence[Change], message: Message | None = None
) -> None:
    """Give a message the reaction exactly while it has an active listing. Failures are only logged."""
    origins = {
        change.listing.message_hash: change.listing.origin
        for change in changes
        if change.listing.origin.message_id and _is_active(change.old) != _is_active(change.new)
    }
    for origin in origins.values():
        with _log_failure():
            await _update_reaction(context, origin, changes, message)


async def send_reply_once(
    context: Context,
    message: Message,
    card: Card,
    subject: str,
    *,
    kind: Notice,
    until: datetime | None = None,
    hourly_limit: int | None = None,
) -> None:
    """Reply with `card` unless `subject` has been answered. After a `TransientError`, a retry sends it."""
    notifications, server_id = context.services.notifications, require_server(context).id
    if not await notifications.claim_notice(server_id, kind, subject, until, hourly_limit):
        return
    try:
        await context.channel.send_reply(message, remove_unsupported_controls(context, card))
    except TransientError:
        await notifications.release_notice(server_id, kind, subject)
        raise
    except UserError as error:
        log.info("The food board could not reply: %s", error)


async def _update_reaction(
    context: Context, origin: Origin, changes: Sequence[Change], message: Message | None
) -> None:
    key = MessageKey(origin.channel_id, origin.message_id)
    listings = await context.services.board.list_listings(origin.server_id, **key._asdict())
    activated_ids = {change.listing.id for change in changes if not _is_active(change.old)}
    active_ids = {listing.id for listing in listings if _is_active(listing)}
    if not active_ids:
        await require_server(context).remove_reaction(key, PIZZA_EMOJI)
    elif active_ids <= activated_ids:
        is_same_channel = context.channel.id == origin.channel_id
        target = (
            context
            if is_same_channel
            else await context.adapter.build_context(origin.server_id, origin.channel_id)
        )
        if target:
            message = message or Message(origin.message_id, origin.author_id, "", datetime.now(UTC))
            await target.channel.add_reaction(message, PIZZA_EMOJI)


def _is_active(listing: Listing | None) -> bool:
    return listing is not None and listing.status is Status.ACTIVE


@contextmanager
def _log_failure() -> Iterator[None]:
    """The board has already changed, so an error here must not be reported as a failure of the change."""
    try:
        yield
    except UserError as error:
        log.info("The food board could not update a reaction: %s", error)
    except Exception:
        log.exception("The food board failed to update a reaction")
