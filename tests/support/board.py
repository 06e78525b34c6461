"""Drivers for the board's tests: a watched channel in fake Discord, and an in-memory server."""

import itertools
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import override

from common.errors import UserError
from handlers.commands.food.listener import LISTENER
from handlers.commands.food.tasks import send_due_deliveries
from handlers.core import dispatch
from handlers.core.cards import CommandInvocation
from handlers.core.context import Context
from handlers.core.messages import Message, User
from handlers.core.platform import Capability, Channel, MessageNotFoundError, RoleNotifier, Server
from tests.fakes.discord import fixtures

SERVER_ID, GENERAL, EVENTS, STAFF = "test:100", "test:10", "test:11", "test:12"
POSTER, MEMBER, MODERATOR, BOT = User("test:1"), User("test:4"), User("test:5"), User("test:6")
MANAGER = User("test:2", is_manager=True)


def format_timestamp(hours_from_now):
    """Return a timestamp in the neutral markup, which needs no time zone."""
    return f"<t:{(datetime.now(UTC) + timedelta(hours=hours_from_now)).timestamp():.0f}:F>"


async def watch_for_food(discord, **where):
    """Enable the listener in a channel of fake Discord, and return the settings panel."""
    panel = await discord.run_command("settings", by=fixtures.MANAGER, **where)
    await discord.click_control(panel.message, "Passive features", ["food"], by=fixtures.MANAGER)
    return panel


@dataclass
class ChannelState:
    name: str
    readers: set | None = None  # None if every member may read it
    messages: dict = field(default_factory=dict)
    cards: dict = field(default_factory=dict)  # posted by the bot, by message id
    replies: list = field(default_factory=list)
    reacted_ids: set = field(default_factory=set)


@dataclass(frozen=True, kw_only=True)
class _Channel(Channel):
    board: object
    state: ChannelState

    async def fetch_history(self, limit, after=None):
        self.board.record_call("fetch_history")
        return [entry for entry in self.state.messages.values() if not after or entry.sent_at > after][
            -limit:
        ]

    async def fetch_message(self, message_id):
        self.board.record_call("fetch_message")
        if message_id not in self.state.messages:
            raise MessageNotFoundError("The message is deleted.")
        return self.state.messages[message_id]

    async def send_reply(self, message, card, *, remove_after=None):
        self.board.record_call("send_reply")
        self.state.replies.append(card)

    async def add_reaction(self, message, emoji):
        self.board.record_call("add_reaction")
        self.state.reacted_ids.add(message.id)

    async def send_card(self, card, *, pin=False):
        message_id = self.board.generate_id()
        self.state.cards[message_id] = card
        return message_id

    async def edit_card(self, message_id, card):
        self.board.record_call("edit_card")
        if message_id not in self.state.cards:
            raise MessageNotFoundError("The message is deleted.")
        self.state.cards[message_id] = card


@dataclass(frozen=True, kw_only=True)
class _Server(Server):
    board: object
    user: User

    async def can_read(self, channel_id):
        readers = self.board.channels[channel_id].readers
        return readers is None or self.user.id in readers

    async def can_moderate(self, channel_id):
        return self.user == MODERATOR

    async def is_public_channel(self, channel_id):
        return self.board.channels[channel_id].readers is None

    async def list_readable_channels(self):
        return [self.board.build_channel(id_) for id_ in self.board.channels if await self.can_read(id_)]

    async def remove_reaction(self, message_key, emoji):
        self.board.record_call("remove_reaction")
        self.board.channels[message_key.channel_id].reacted_ids.discard(message_key.message_id)


class BoardDriver(RoleNotifier):
    """An adapter with three channels and per-user permissions, and the actions of its users."""

    platform, is_ready = "test", True

    def __init__(self, runtime):
        self.runtime, self.services = runtime, runtime.services
        self.capabilities = ~Capability.MESSAGE_BUFFER
        self.channels = {
            GENERAL: ChannelState("#general"),
            EVENTS: ChannelState("#events"),
            STAFF: ChannelState("#staff", {MANAGER.id, MODERATOR.id, BOT.id}),
        }
        self.general = self.channels[GENERAL]
        self.direct_messages, self.pings, self.scheduled_events, self.calls = [], [], {}, []
        self.failures = {}  # the exception that a method raises once, by method name
        self._ids = itertools.count(1000)
        runtime.adapters[self.platform] = self

    def generate_id(self):
        return str(next(self._ids))

    def record_call(self, name):
        self.calls.append(name)
        if error := self.failures.pop(name, None):
            raise error

    def build_channel(self, channel_id):
        state = self.channels[channel_id]
        return _Channel(id=channel_id, parent_channel_id=channel_id, name=state.name, board=self, state=state)

    def create_context(self, user=BOT, channel_id=GENERAL):
        """A `channel_id` of None is a direct message."""
        server = _Server(
            id=SERVER_ID, name="Campus", role_notifier=self, event_scheduler=self, board=self, user=user
        )
        return Context(
            self.runtime,
            self,
            user,
            self.build_channel(channel_id or GENERAL),
            server if channel_id else None,
        )

    async def build_context(self, server_id, channel_id=None, user_id=None):
        user = MANAGER if user_id == MANAGER.id else User(user_id or BOT.id)
        return self.create_context(user, channel_id or GENERAL) if server_id == SERVER_ID else None

    async def send_direct_message(self, user_id, card, idempotency_key):
        self.record_call("send_direct_message")
        self.direct_messages.append((user_id, card))

    def require_mentionable(self, role_id):
        pass

    @override
    async def mention_role(self, role_id, channel_id, card):
        self.record_call("mention_role")
        self.pings.append(card)

    async def save_event(self, event, event_id=None):
        event_id = event_id or self.generate_id()
        self.scheduled_events[event_id] = event
        return event_id

    async def delete_event(self, event_id):
        self.record_call("delete_event")
        self.scheduled_events.pop(event_id, None)

    async def run_command(self, command, /, by=POSTER, channel_id=GENERAL, **arguments):
        """Return the form or card. A `UserError` becomes a card."""
        try:
            context = self.create_context(by, channel_id)
            reply = await dispatch.execute_command(context, CommandInvocation(command, arguments))
        except UserError as error:
            return dispatch.build_error_card(error)
        return reply.form or reply.cards[0]

    async def click_control(self, card, label, /, by=POSTER, channel_id=GENERAL, **arguments):
        (call,) = (control.call for control in card.controls if control.label.startswith(label))
        return await self.run_command(call.command, by, channel_id, **{**call.arguments, **arguments})

    async def submit_form(self, form, /, by=POSTER, **values):
        values = {entry.name: entry.value for entry in form.inputs} | values
        return await self.run_command(form.call.command, by, **form.call.arguments, **values)

    def add_message(self, text, by=POSTER, channel_id=GENERAL, **attributes):
        """Add a message to the history without an event, as if the bot were offline."""
        message = Message(
            **{"id": self.generate_id(), "author_id": by.id, "text": text, "sent_at": datetime.now(UTC)}
            | attributes
        )
        self.channels[channel_id].messages[message.id] = message
        return message

    async def post_message(self, text, by=POSTER, channel_id=GENERAL, **attributes):
        message = self.add_message(text, by, channel_id, **attributes)
        await LISTENER.on_message(self.create_context(by, channel_id), message)
        return message

    async def post_reply(self, message, text, by=POSTER):
        return await self.post_message(text, by, reply_to=message.id)

    async def edit_message(self, message, text):
        self.general.messages[message.id] = replace(message, text=text)
        await LISTENER.on_edit(
            self.create_context(User(message.author_id)), self.general.messages[message.id]
        )

    async def delete_message(self, message, channel_id=GENERAL):
        del self.channels[channel_id].messages[message.id]
        await LISTENER.on_delete(self.create_context(channel_id=channel_id), message.id)

    async def reconcile_server(self):
        await LISTENER.on_resync(self.create_context())

    async def flush_outbox(self):
        """Send what is due, and return the titles of the new direct messages."""
        previous_count = len(self.direct_messages)
        while await self.services.notifications.list_due_server_ids():
            await send_due_deliveries(self.runtime)
        return [card.title for _, card in self.direct_messages[previous_count:]]

    async def list_listings(self):
        return await self.services.board.list_active_listings(SERVER_ID)

    async def list_events(self):
        """Return the next occurrence of each active listing as "Fri 05 17:00 Room 4", in its local time."""
        events = [listing.next_occurrence.details for listing in await self.list_listings()]
        return [f"{details.start:%a %d %H:%M} {details.location}".strip() for details in events]
