"""Platform events, and their delivery to the listeners."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial

from handlers.core.command import Listener
from handlers.core.context import Context
from handlers.core.dispatch import list_supported_listeners
from handlers.core.messages import Message
from services.servers.settings import ServerSettings

type HookCall = Callable[[], Awaitable[None]]


@dataclass(frozen=True)
class MessageCreated:
    """Somebody other than the bot sent a message."""

    context: Context
    message: Message


@dataclass(frozen=True)
class MessageEdited:
    """A message's content changed."""

    context: Context
    message: Message


@dataclass(frozen=True)
class MessagesDeleted:
    """Messages were deleted from `context.channel`."""

    context: Context
    message_ids: Sequence[str]


@dataclass(frozen=True)
class ChannelDeleted:
    """`context.channel` was deleted, with its threads."""

    context: Context


@dataclass(frozen=True)
class PermissionsChanged:
    """The set of members who can read some channel of the server may have changed."""

    context: Context


@dataclass(frozen=True)
class ResyncRequired:
    """Events of the server may have been missed: a new session started, or the queue overflowed."""

    context: Context


type Event = (
    MessageCreated | MessageEdited | MessagesDeleted | ChannelDeleted | PermissionsChanged | ResyncRequired
)


def get_enabled_listeners(context: Context, settings: ServerSettings) -> list[Listener]:
    """Return the listeners that receive the messages of `context.channel`."""
    names = settings.listeners.get(context.channel.parent_channel_id, frozenset())
    enabled_names = names - settings.disabled_commands
    return [listener for listener in list_supported_listeners(context) if listener.name in enabled_names]


async def list_hook_calls(event: Event) -> list[tuple[Listener, HookCall]]:
    """Return the hook calls that deliver `event`, each with its listener."""
    context = event.context
    if isinstance(event, MessageCreated | MessageEdited):
        listeners = get_enabled_listeners(context, await context.get_server_settings())
    else:
        listeners = list_supported_listeners(context)
    return [(listener, call) for listener in listeners for call in _bind_hooks(listener, event)]


def _bind_hooks(listener: Listener, event: Event) -> list[HookCall]:
    match event:
        case MessageCreated(context, message):
            return [partial(listener.on_message, context, message)]
        case MessageEdited(context, message) if listener.on_edit:
            return [partial(listener.on_edit, context, message)]
        case MessagesDeleted(context, message_ids) if listener.on_delete:
            return [partial(listener.on_delete, context, message_id) for message_id in message_ids]
        case ChannelDeleted(context) if listener.on_channel_delete:
            return [partial(listener.on_channel_delete, context)]
        case PermissionsChanged(context) if listener.on_permissions_change:
            return [partial(listener.on_permissions_change, context)]
        case ResyncRequired(context) if listener.on_resync:
            return [partial(listener.on_resync, context)]
        case _:
            return []
