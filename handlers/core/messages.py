"""Users, messages and files in platform-neutral form."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

MAX_UPLOAD_BYTES = 12 << 20


@dataclass(frozen=True)
class User:
    """The invoking user, or the author of a message event."""

    id: str
    is_manager: bool = False  # may change this server's settings
    is_operator: bool = False  # hosts the bot, and may change the models that all servers share


class MessageKey(NamedTuple):
    """Identifies a message. A message id alone is unique only within its channel."""

    channel_id: str
    message_id: str


@dataclass(frozen=True)
class Attachment:
    """A file attached to a message. `download` fetches it from the platform's own attachment address."""

    name: str
    content_type: str
    size_bytes: int
    download: Callable[[], Awaitable[bytes]]


@dataclass(frozen=True)
class Message:
    """A chat message. `text` uses the neutral markup of `nlp.text.markup`."""

    id: str
    author_id: str
    text: str  # includes forwarded text, embeds and image descriptions
    sent_at: datetime
    link: str = ""
    reply_to: str | None = None  # a message id in the same channel
    from_bot: bool = False
    from_webhook: bool = False  # implies `from_bot`
    thread_root: MessageKey | None = None  # the message that started the thread containing this one
    title: str = ""  # of the forum post that this message starts
    author_name: str = ""
    mentioned_user_ids: frozenset[str] = frozenset()
    mentions_everyone: bool = False
    reaction_count: int = 0
    attachments: Sequence[Attachment] = ()


@dataclass(frozen=True)
class Upload:
    """A file passed as a command option."""

    name: str
    content: bytes
