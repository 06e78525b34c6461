"""The board's listener. Every hook is idempotent, and lets `TransientError` propagate for a retry."""

from handlers.commands.food.access import require_server
from handlers.commands.food.announcements import handle_message
from handlers.commands.food.browse import build_personal_card
from handlers.commands.food.resync import reconcile_server
from handlers.commands.food.time_zone import ensure_time_zone
from handlers.core.cards import Card, CommandInvocation, Form
from handlers.core.command import Listener, define_command
from handlers.core.context import Context
from handlers.core.messages import Message
from handlers.core.platform import Capability


async def on_message(context: Context, message: Message) -> None:
    """List the events of a new message, or apply it to the event that it is about."""
    await handle_message(context, message, is_edit=False)


async def on_edit(context: Context, message: Message) -> None:
    """Update the listings of an edited message."""
    await handle_message(context, message, is_edit=True)


async def on_delete(context: Context, message_id: str) -> None:
    """Remove the listings of a deleted message."""
    server_id = require_server(context).id
    await context.services.board.remove_listings(
        server_id, channel_id=context.channel.id, message_id=message_id
    )


async def on_channel_delete(context: Context) -> None:
    """Remove the listings of a deleted channel and of its threads."""
    board, server_id = context.services.board, require_server(context).id
    await board.remove_listings(server_id, channel_id=context.channel.id)
    await board.remove_listings(server_id, parent_channel_id=context.channel.id)


async def on_permissions_change(context: Context) -> None:
    """Store which channels are public. The published board and the scheduled events follow that."""
    board, server = context.services.board, require_server(context)
    channel_ids = {listing.origin.channel_id for listing in await board.list_listings(server.id)}
    if channel_ids:
        visibility = {channel_id: await server.is_public_channel(channel_id) for channel_id in channel_ids}
        await board.set_channel_visibility(server.id, visibility)


@define_command("food.list_with_zone", requires=Capability.MESSAGE_LOOKUP)
async def list_with_zone(context: Context, message_id: str, zone: str = "") -> Card | Form:
    """Set the server's time zone, and process the message that was waiting for it."""
    continuation = CommandInvocation("food.list_with_zone", {"message_id": message_id})
    if question := await ensure_time_zone(context, zone, continuation):
        return question
    await handle_message(context, await context.channel.fetch_message(message_id), is_edit=True)
    listings = await context.services.board.list_listings(
        require_server(context).id, channel_id=context.channel.id, message_id=message_id
    )
    if listing := next((listing for listing in listings if listing.is_open), None):
        return await build_personal_card(context, listing, "The time zone is set, and this is on the board.")
    return Card("The time zone is set", "That message has no new event to list.", "good")


LISTENER = Listener(
    "food",
    "List free food on the board",
    on_message,
    on_edit,
    on_delete,
    on_channel_delete,
    on_permissions_change,
    reconcile_server,
)
COMMANDS = (list_with_zone,)
