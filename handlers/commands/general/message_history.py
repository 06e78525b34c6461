"""The opt-in listener that fills the message buffer, on platforms that give a bot no history."""

from handlers.core.command import Listener, ScheduledTask
from handlers.core.context import Context
from handlers.core.message_buffer import LISTENER_NAME, RETENTION_HOURS
from handlers.core.messages import Message
from handlers.core.platform import Capability
from handlers.core.runtime import Runtime


async def buffer_message(context: Context, message: Message) -> None:
    """Append `message` to its channel's buffer."""
    context.runtime.message_buffer.add_message((context.server_id or "", context.channel.id), message)


async def update_buffered_message(context: Context, message: Message) -> None:
    """Apply an edit to the buffer."""
    context.runtime.message_buffer.update_message((context.server_id or "", context.channel.id), message)


async def purge_message_buffer(runtime: Runtime) -> None:
    """Delete expired messages, and those of servers that have disabled the listener."""
    buffer = runtime.message_buffer
    buffer.delete_expired_messages()
    for server_id in {server_id for server_id, _ in buffer.list_keys()}:
        settings = await runtime.services.server_settings.get_settings(server_id)
        if not any(LISTENER_NAME in names for names in settings.listeners.values()):
            buffer.delete_server_messages(server_id)


LISTENER = Listener(
    LISTENER_NAME,
    f"Keep {RETENTION_HOURS} hours of history in memory",
    buffer_message,
    update_buffered_message,
    requires=Capability.MESSAGE_BUFFER,
)
TASKS = (ScheduledTask(purge_message_buffer, interval_seconds=10),)
