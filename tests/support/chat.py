"""An in-memory adapter, for calling commands with the real services and no platform."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

from common.errors import UserError
from handlers.core import dispatch
from handlers.core.cards import Card, CommandInvocation, Time, list_elements
from handlers.core.context import Context
from handlers.core.messages import Message, User
from handlers.core.platform import Capability, MessageNotFoundError

MEMBER, MANAGER, OPERATOR = User("test:1"), User("test:2", is_manager=True), User("test:3", is_operator=True)


@dataclass
class MemoryChannel:
    id: str = "test:10"
    parent_channel_id: str = "test:10"
    name: str = "#general"
    has_intent: bool = True
    messages: list = field(default_factory=list)
    replies: list = field(default_factory=list)  # (message, card)
    reactions: list = field(default_factory=list)  # (message, emoji)

    def add_message(self, text, author=MEMBER.id, **attributes):
        attributes = {"sent_at": datetime.now(UTC)} | attributes
        self.messages.append(Message(str(1000 + len(self.messages)), author, text, **attributes))
        return self.messages[-1]

    def require_message_content(self):
        if not self.has_intent:
            raise UserError("Enable Message Content Intent.")

    async def fetch_history(self, limit, after=None):
        self.require_message_content()
        return [message for message in self.messages if after is None or message.sent_at > after][-limit:]

    async def fetch_message(self, message_id):
        for message in self.messages:
            if message.id == message_id:
                return message
        raise MessageNotFoundError("That message is gone.")

    async def send_reply(self, message, card, *, remove_after=None):
        self.replies.append((message, card))

    async def add_reaction(self, message, emoji):
        self.reactions.append((message, emoji))


@dataclass
class MemoryServer:
    id: str = "test:100"
    hidden: set = field(default_factory=set)  # ids of channels that the invoking user cannot read
    name: str = "Campus"
    role_notifier: object = None
    event_scheduler: object = None
    moderated: set = field(default_factory=set)  # ids of channels that the invoking user moderates
    removed_reactions: list = field(default_factory=list)  # message ids
    channels: list = field(default_factory=list)

    async def can_read(self, channel_id):
        return channel_id not in self.hidden

    async def can_moderate(self, channel_id):
        return channel_id in self.moderated

    async def is_public_channel(self, channel_id):
        return channel_id not in self.hidden

    async def can_repost(self, source_id, target_id):
        return source_id not in self.hidden

    async def list_readable_channels(self):
        return [channel for channel in self.channels if channel.id not in self.hidden]

    async def remove_reaction(self, message_key, emoji):
        self.removed_reactions.append(message_key.message_id)


class Chat:
    """Both the adapter and the test's driver."""

    platform, is_ready = "test", True

    def __init__(self, runtime):
        self.runtime, self.services, self.channel = runtime, runtime.services, MemoryChannel()
        self.server = MemoryServer(channels=[self.channel])
        self.capabilities = ~(Capability.SCHEDULED_EVENTS | Capability.MESSAGE_BUFFER)
        self.progress, self.direct_messages = [], []
        runtime.adapters[self.platform] = self

    def create_context(self, by=MEMBER):
        return Context(self.runtime, self, by, self.channel, self.server, self._show_progress)

    async def build_context(self, server_id, channel_id=None, user_id=None):
        return self.create_context(User(user_id or "")) if server_id == self.server.id else None

    async def send_direct_message(self, user_id, card, idempotency_key):
        self.direct_messages.append((user_id, card))

    async def run_command(self, command, /, by=MEMBER, **arguments):
        """Return the form, card or cards. A `UserError` becomes a card; other exceptions propagate."""
        try:
            reply = await dispatch.execute_command(
                self.create_context(by), CommandInvocation(command, arguments)
            )
        except UserError as error:
            return dispatch.build_error_card(error)
        return reply.form or (reply.cards[0] if len(reply.cards) == 1 else reply.cards)

    async def click_button(self, card, label, /, by=MEMBER, **entered):
        call = next(control.call for control in card.controls if control.label.startswith(label))
        return await self.run_command(call.command, by, **{**call.arguments, **entered})

    async def _show_progress(self, card):
        self.progress.append(card)


def get_card_text(reply):
    """Return all visible text of one or several cards."""
    texts = []
    for card in [reply] if isinstance(reply, Card) else reply:
        texts += [card.title, card.meter.label if card.meter else "", card.text, card.quote, card.legend]
        for entry in card.fields:
            texts += [
                entry.name,
                entry.text,
                *(text for bar in entry.bars for text in (bar.label, bar.detail)),
            ]
        texts += [card.copy, card.footer]
    return "\n".join("".join(map(_get_element_text, list_elements(text))) for text in texts if text)


def _get_element_text(element):
    if isinstance(element, Time):
        return element.at.isoformat()
    return element if isinstance(element, str) else element.text
