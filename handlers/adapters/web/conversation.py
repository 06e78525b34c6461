"""The web chat as one server with a channel per browser. The client stores its messages and sends them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cache
from typing import Annotated
from zoneinfo import available_timezones

from aiohttp import web
from pydantic import AwareDatetime, Field

from common.ids import LOCAL_ID, WEB_PLATFORM, get_platform
from handlers.adapters.web.identity import IDENTITY
from handlers.adapters.web.routing import ADAPTER, RUNTIME
from handlers.adapters.web.serialization import Body
from handlers.core.cards import Card
from handlers.core.command import MAX_TEXT
from handlers.core.context import Context
from handlers.core.messages import Message, MessageKey
from handlers.core.platform import Channel, MessageNotFoundError, Server
from services.servers.settings import ServerSettings

MAX_HISTORY = 1000
CHANNEL_NAME = "this chat"

_Id = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,32}$")]
_list_time_zones = cache(available_timezones)


class ClientMessage(Body):
    """A message as the client stores it."""

    id: _Id
    text: str = Field(max_length=MAX_TEXT)
    sent_at: AwareDatetime = Field(
        default_factory=lambda: datetime.now(UTC),
        gt=datetime(2000, 1, 1, tzinfo=UTC),
        lt=datetime(2200, 1, 1, tzinfo=UTC),
    )
    author: _Id | None = None  # a display name within this conversation; None for the sender
    reply_to: _Id | None = None


class ConversationBody(Body):
    """The client state that accompanies a command or a message."""

    history: list[ClientMessage] = Field([], max_length=MAX_HISTORY)
    time_zone: str | None = Field(None, max_length=64)


@dataclass(frozen=True)
class Posted:
    """A card that the bot posted in reply to message `to`."""

    to: str
    card: Card
    remove_after: float | None


@dataclass(frozen=True)
class Reaction:
    """A reaction that the bot added to message `to`, or removed from it."""

    to: str
    emoji: str
    removed: bool = False


@dataclass(frozen=True, kw_only=True)
class Conversation(Channel):
    """One browser's channel during one request. It collects the bot's actions for the response."""

    messages: Sequence[Message]
    events: list[Posted | Reaction] = field(default_factory=list)
    parent_channel_id: str = LOCAL_ID
    name: str = CHANNEL_NAME

    async def fetch_history(self, limit: int, after: datetime | None = None) -> list[Message]:
        messages = [message for message in self.messages if after is None or message.sent_at > after]
        return messages[max(0, len(messages) - limit) :]

    async def fetch_message(self, message_id: str) -> Message:
        for message in reversed(self.messages):
            if message.id == message_id:
                return message
        raise MessageNotFoundError("That message is no longer in this conversation.")

    async def send_reply(self, message: Message, card: Card, *, remove_after: float | None = None) -> None:
        self.events.append(Posted(message.id, card, remove_after))

    async def add_reaction(self, message: Message, emoji: str) -> None:
        self.events.append(Reaction(message.id, emoji))


@dataclass(frozen=True, kw_only=True)
class WebServer(Server):
    """All visitors share its board, so each channel counts as public; only the operator moderates."""

    conversation: Conversation | None = None  # None outside a request
    is_operator: bool = False
    id: str = LOCAL_ID
    name: str = "the web chat"

    async def can_read(self, channel_id: str) -> bool:
        return get_platform(channel_id) == WEB_PLATFORM

    is_public_channel = can_read

    async def can_moderate(self, channel_id: str) -> bool:
        return self.is_operator

    async def list_readable_channels(self) -> list[Channel]:
        return [self.conversation] if self.conversation else []

    async def remove_reaction(self, message_key: MessageKey, emoji: str) -> None:
        if self.conversation and self.conversation.id == message_key.channel_id:
            self.conversation.events.append(Reaction(message_key.message_id, emoji, removed=True))


@dataclass(frozen=True)
class WebContext(Context):
    """Uses the client's time zone while the server has none, because a visitor may not set one."""

    client_time_zone: str | None = None

    async def get_server_settings(self) -> ServerSettings:
        settings = await super().get_server_settings()
        if settings.time_zone is None and self.client_time_zone:
            return replace(settings, time_zone=self.client_time_zone)
        return settings


def build_context(
    request: web.Request, body: ConversationBody | None = None, own_message: ClientMessage | None = None
) -> tuple[Context, Conversation]:
    """Return the sender's context and conversation. `own_message` is appended to the history."""
    runtime, identity, body = request.app[RUNTIME], request[IDENTITY], body or ConversationBody()
    base_url = (runtime.services.settings.public_url or f"{request.scheme}://{request.host}").rstrip("/")
    user = identity.user

    def convert_message(message: ClientMessage) -> Message:
        # `author` is unverified, so its id is scoped to the sender and can never equal another user's.
        is_own = message is own_message or message.author is None
        return Message(
            message.id,
            user.id if is_own else f"{user.id}/{message.author}",
            message.text,
            message.sent_at,
            f"{base_url}/#message-{message.id}",
            message.reply_to,
            author_name=message.author or "You",
        )

    messages = [convert_message(message) for message in (*body.history, own_message) if message]
    conversation = Conversation(id=identity.channel_id, messages=messages)
    server = WebServer(conversation=conversation, is_operator=identity.is_operator)
    time_zone = body.time_zone if body.time_zone and body.time_zone in _list_time_zones() else None
    context = WebContext(
        runtime,
        request.app[ADAPTER],
        user,
        conversation,
        server,
        is_single_user=True,
        client_time_zone=time_zone,
    )
    return context, conversation
