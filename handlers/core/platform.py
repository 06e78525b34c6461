"""The operations that commands perform on a platform.

An adapter subclasses `Channel` and `Server`, and overrides the methods that its capabilities cover.
Every method reports an expected failure as a `UserError`, and a retryable one as a `TransientError`.
"""

from dataclasses import dataclass
from datetime import datetime
from enum import Flag, auto
from typing import Protocol

from common.errors import UnsupportedError, UserError
from handlers.core.cards import Card
from handlers.core.messages import Message, MessageKey


class Capability(Flag):
    """Optional platform features. Commands declare those they require, and adapters those they provide."""

    NONE = 0
    HISTORY = auto()
    MESSAGE_LOOKUP = auto()
    DELETION_EVENTS = auto()
    FORMS = auto()
    ROLES = auto()
    SCHEDULED_EVENTS = auto()
    DIRECT_MESSAGES = auto()
    UPLOADS = auto()
    CHANNEL_POSTS = auto()  # `Channel.send_card` and `Channel.edit_card`
    MESSAGE_BUFFER = auto()  # `HISTORY` is served from `Runtime.message_buffer`, where a manager enables it


class MessageNotFoundError(UserError):
    """The platform confirmed that the message or its channel no longer exists."""


@dataclass(frozen=True, kw_only=True)
class Channel:
    """A conversation, accessed with the invoking user's permissions."""

    id: str
    parent_channel_id: str  # a thread's parent, else `id`; settings are stored under this id
    name: str

    def require_message_content(self) -> None:
        """Raise `UserError` if the platform withholds message text from the bot."""

    async def fetch_history(self, limit: int, after: datetime | None = None) -> list[Message]:
        """Return the newest `limit` messages sent later than `after`, oldest first."""
        raise UnsupportedError("This platform does not let a bot read message history.")

    async def fetch_message(self, message_id: str) -> Message:
        """Return one message. Raises `MessageNotFoundError` if it was deleted.

        Its text is empty where `require_message_content` raises.
        """
        raise UnsupportedError("This platform does not let a bot look up a message.")

    async def send_reply(self, message: Message, card: Card, *, remove_after: float | None = None) -> None:
        """Reply publicly without notifying anyone, and delete the reply after `remove_after` seconds."""
        raise UnsupportedError("This platform does not support replies here.")

    async def add_reaction(self, message: Message, emoji: str) -> None:
        """React to `message` with `emoji`, or with the nearest one that the platform allows."""
        raise UnsupportedError("This platform does not support reactions here.")

    async def send_card(self, card: Card, *, pin: bool = False) -> str:
        """Post `card` publicly and return its message id."""
        raise UnsupportedError("This platform does not let the bot post unprompted.")

    async def edit_card(self, message_id: str, card: Card) -> None:
        """Replace a card posted by `send_card`. Raises `MessageNotFoundError` if it was deleted."""
        raise UnsupportedError("This platform does not let the bot edit its messages.")


class RoleNotifier(Protocol):
    """Role mentions, on platforms with `Capability.ROLES`."""

    def require_mentionable(self, role_id: str) -> None:
        """Raise `UserError` if a mention of the role by the bot would notify nobody."""

    async def mention_role(self, role_id: str, channel_id: str, card: Card) -> None:
        """Post `card` in the channel with a mention. The platform notifies only members who can read it."""


@dataclass(frozen=True)
class ScheduledEvent:
    """An entry in a platform's own event calendar."""

    title: str
    location: str
    start: datetime
    end: datetime
    link: str = ""


class EventScheduler(Protocol):
    """The server's event calendar, on platforms with `Capability.SCHEDULED_EVENTS`."""

    async def save_event(self, event: ScheduledEvent, event_id: str | None = None) -> str:
        """Create the event, or update the one with `event_id`, and return its id."""

    async def delete_event(self, event_id: str) -> None:
        """Delete the event if it still exists."""


@dataclass(frozen=True, kw_only=True)
class Server:
    """A community, accessed with the invoking user's permissions. The defaults deny all access."""

    id: str
    name: str
    role_notifier: RoleNotifier | None = None
    event_scheduler: EventScheduler | None = None

    async def can_read(self, channel_id: str) -> bool:
        """Return whether the invoking user may read the channel."""
        return False

    async def can_moderate(self, channel_id: str) -> bool:
        """Return whether the invoking user may manage other members' messages in the channel."""
        return False

    async def is_public_channel(self, channel_id: str) -> bool:
        """Return whether every member of the server may read the channel."""
        return False

    async def can_repost(self, source_id: str, target_id: str) -> bool:
        """Return whether every reader of channel `target_id` may read channel `source_id`."""
        return await self.is_public_channel(source_id)

    async def list_readable_channels(self) -> list[Channel]:
        """Return the channels and active threads that both the invoking user and the bot may read."""
        return []

    async def remove_reaction(self, message_key: MessageKey, emoji: str) -> None:
        """Remove a reaction that the bot added."""
