"""Recent messages in memory, for platforms that give a bot no history."""

from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from handlers.core.messages import Message

LISTENER_NAME = "history"
RETENTION_HOURS = 48
RETENTION_PERIOD = timedelta(hours=RETENTION_HOURS)
MAX_MESSAGES_PER_CHANNEL = 2000
MAX_TOTAL_BYTES = 64 << 20
_MESSAGE_OVERHEAD_BYTES = 800

type BufferKey = tuple[str, str]  # a server id and a channel id


class MessageBuffer:
    """Above `MAX_TOTAL_BYTES`, the channel with the largest message count loses its oldest messages."""

    def __init__(self) -> None:
        self._channels: dict[BufferKey, dict[str, Message]] = {}
        self._total_bytes = 0

    def add_message(self, key: BufferKey, message: Message) -> None:
        """Append `message`, or replace the one with the same id. Attachments are not kept."""
        messages = self._channels.setdefault(key, {})
        if previous := messages.get(message.id):
            self._total_bytes -= _estimate_size(previous)
        messages[message.id] = replace(message, attachments=())
        self._total_bytes += _estimate_size(message)
        self._evict_oldest(key, len(messages) - MAX_MESSAGES_PER_CHANNEL)
        while self._total_bytes > MAX_TOTAL_BYTES:
            largest_key = max(self._channels, key=lambda candidate: len(self._channels[candidate]))
            self._evict_oldest(largest_key, 1 + len(self._channels[largest_key]) // 10)

    def update_message(self, key: BufferKey, message: Message) -> None:
        """Replace the buffered message with the same id, if there is one."""
        if message.id in self._channels.get(key, ()):
            self.add_message(key, message)

    def list_messages(self, key: BufferKey, limit: int, after: datetime | None = None) -> list[Message]:
        """Return the newest `limit` unexpired messages sent later than `after`, oldest first."""
        cutoff = datetime.now(UTC) - RETENTION_PERIOD
        cutoff = max(cutoff, after) if after else cutoff
        return [message for message in self._channels.get(key, {}).values() if message.sent_at > cutoff][
            -limit:
        ]

    def list_keys(self) -> list[BufferKey]:
        """Return the channels that have messages."""
        return list(self._channels)

    def delete_expired_messages(self) -> None:
        """Delete the messages older than `RETENTION_PERIOD`."""
        cutoff = datetime.now(UTC) - RETENTION_PERIOD
        self._delete_messages(lambda _, message: message.sent_at <= cutoff)

    def delete_user_messages(self, user_id: str) -> None:
        """Delete one author's messages in every channel."""
        self._delete_messages(lambda _, message: message.author_id == user_id)

    def delete_server_messages(self, server_id: str) -> None:
        """Delete the messages of every channel of one server."""
        self._delete_messages(lambda key, _: key[0] == server_id)

    def _delete_messages(self, predicate: Callable[[BufferKey, Message], bool]) -> None:
        for key, messages in list(self._channels.items()):
            for message in [message for message in messages.values() if predicate(key, message)]:
                self._remove_message(key, message.id)

    def _evict_oldest(self, key: BufferKey, message_count: int) -> None:
        for _ in range(message_count):
            self._remove_message(key, next(iter(self._channels[key])))

    def _remove_message(self, key: BufferKey, message_id: str) -> None:
        self._total_bytes -= _estimate_size(self._channels[key].pop(message_id))
        if not self._channels[key]:
            del self._channels[key]


def _estimate_size(message: Message) -> int:
    return _MESSAGE_OVERHEAD_BYTES + len(message.text.encode(errors="replace"))
