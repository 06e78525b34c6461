"""The Telegram implementations of `Channel` and `Server`."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING

from aiogram import methods, types

from common.errors import PermissionDeniedError, UserError
from common.ids import qualify_id
from handlers.adapters.telegram import PLATFORM
from handlers.adapters.telegram.account import PRIVACY_MODE_ADVICE
from handlers.adapters.telegram.messages import Conversation
from handlers.adapters.telegram.sender import Destination, MessageHandle
from handlers.core.cards import Card
from handlers.core.message_buffer import LISTENER_NAME
from handlers.core.messages import Message, MessageKey
from handlers.core.platform import Channel, Server

if TYPE_CHECKING:
    from handlers.adapters.telegram.contexts import ContextFactory

_REACTIONS = {"\N{SLICE OF PIZZA}": "\N{STRAWBERRY}"}  # Telegram allows a fixed set, without pizza
_DEFAULT_REACTION = "\N{EYES}"


@dataclass(frozen=True)
class Membership:
    """One user's standing in a chat, and the bot's."""

    user_id: int = 0
    username: str | None = None
    is_member: bool = True
    is_admin: bool = False
    is_bot_admin: bool = False
    has_message_content: bool = True  # privacy mode does not hide the chat's messages from the bot


@dataclass(frozen=True, kw_only=True)
class TelegramChannel(Channel):
    """A group, a forum topic or a private chat."""

    contexts: ContextFactory
    conversation: Conversation
    membership: Membership
    target_message: Message | None = None  # arrives with a reply; the Bot API cannot fetch a message

    def require_message_content(self) -> None:
        if not self.conversation.is_group:
            raise UserError("This reads a group's messages. Use it in a group that has added the bot.")
        if not self.membership.has_message_content:
            raise UserError(PRIVACY_MODE_ADVICE)

    async def fetch_history(self, limit: int, after: datetime | None = None) -> list[Message]:
        self.require_message_content()
        runtime, membership, server_id = self.contexts.runtime, self.membership, self.conversation.server_id
        if not membership.is_member:
            raise PermissionDeniedError("Only members of the group can read its history.")
        settings = await runtime.services.server_settings.get_settings(server_id)
        if LISTENER_NAME not in settings.listeners.get(self.parent_channel_id, ()):
            label = runtime.registry.listeners[LISTENER_NAME].label
            raise UserError(f'Telegram gives a bot no history. An admin can enable "{label}" in /settings.')
        # A group can hide earlier messages from a new member.
        joined_at = self.contexts.join_times.get((self.conversation.chat_id, membership.user_id))
        cutoff = max(filter(None, (after, joined_at)), default=None)
        messages = runtime.message_buffer.list_messages((server_id, self.id), limit, cutoff)
        # A mention by username carries no user id.
        mention, user_id = f"<@{membership.username}>".lower(), qualify_id(PLATFORM, membership.user_id)
        return [
            replace(message, mentioned_user_ids=message.mentioned_user_ids | {user_id})
            if membership.username and mention in message.text.lower()
            else message
            for message in messages
        ]

    async def fetch_message(self, message_id: str) -> Message:
        if self.target_message and self.target_message.id == message_id:
            return self.target_message
        raise UserError("Telegram no longer gives the bot that message. Reply to it with /analyse.")

    async def send_reply(self, message: Message, card: Card, *, remove_after: float | None = None) -> None:
        reply_to = types.ReplyParameters(message_id=int(message.id))
        handle = await self.contexts.sender.send_message(
            Destination(self.conversation, reply_to=reply_to, is_silent=True),
            self.contexts.renderer.render_cards([card]),
        )
        if remove_after is not None:
            self.contexts.delayed_calls.schedule_call(
                remove_after, lambda: self.contexts.sender.delete_message(handle)
            )

    async def add_reaction(self, message: Message, emoji: str) -> None:
        reaction = types.ReactionTypeEmoji(emoji=_REACTIONS.get(emoji, _DEFAULT_REACTION))
        await self.contexts.api.call_method(
            methods.SetMessageReaction(
                chat_id=self.conversation.chat_id, message_id=int(message.id), reaction=[reaction]
            )
        )

    async def send_card(self, card: Card, *, pin: bool = False) -> str:
        rendered = self.contexts.renderer.render_cards([card])
        handle = await self.contexts.sender.send_message(Destination(self.conversation), rendered)
        if pin:
            with suppress(UserError):  # pinning needs an admin right, and the card is posted already
                await self.contexts.api.call_method(
                    methods.PinChatMessage(
                        chat_id=handle.chat_id, message_id=handle.message_id, disable_notification=True
                    )
                )
        return str(handle.message_id)

    async def edit_card(self, message_id: str, card: Card) -> None:
        handle = MessageHandle(self.conversation.chat_id, int(message_id))
        await self.contexts.sender.edit_text(handle, self.contexts.renderer.render_cards([card]))


@dataclass(frozen=True, kw_only=True)
class TelegramServer(Server):
    """A group. Every member can read all of its topics."""

    contexts: ContextFactory
    membership: Membership

    async def can_read(self, channel_id: str) -> bool:
        return self.membership.is_member and await self.is_public_channel(channel_id)

    async def can_moderate(self, channel_id: str) -> bool:
        return self.membership.is_admin

    async def is_public_channel(self, channel_id: str) -> bool:
        return channel_id.partition("/")[0] == self.id

    async def list_readable_channels(self) -> list[Channel]:
        buffer_keys = self.contexts.runtime.message_buffer.list_keys()
        channel_ids = {
            self.id,
            *(channel_id for server_id, channel_id in buffer_keys if server_id == self.id),
        }
        return [
            self.contexts.build_channel(Conversation.from_channel_id(channel_id, self.name), self.membership)
            for channel_id in sorted(channel_ids)
            if self.membership.is_member
        ]

    async def remove_reaction(self, message_key: MessageKey, emoji: str) -> None:
        chat_id = Conversation.from_channel_id(message_key.channel_id).chat_id
        await self.contexts.api.call_method(
            methods.SetMessageReaction(chat_id=chat_id, message_id=int(message_key.message_id), reaction=[])
        )
