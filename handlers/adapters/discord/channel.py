"""The Discord implementation of `Channel`."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

import discord

from common.errors import PermissionDeniedError, UserError
from handlers.adapters.discord.custom_ids import CustomIdCodec
from handlers.adapters.discord.errors import translate_discord_errors
from handlers.adapters.discord.messages import convert_message
from handlers.adapters.discord.permissions import qualify_snowflake
from handlers.adapters.discord.render import render_cards
from handlers.core.cards import Card
from handlers.core.messages import Message
from handlers.core.platform import Channel

READ_PERMISSIONS = "View Channel and Read Message History"
SEND_PERMISSIONS = "Send Messages and Embed Links"


@dataclass(frozen=True, kw_only=True)
class DiscordChannel(Channel):
    """A channel, thread or direct message."""

    client: discord.Client
    codec: CustomIdCodec
    messageable: discord.PartialMessageable | discord.Thread
    is_readable: bool  # by the invoking user
    target_message: Message | None = None  # of a context menu, which arrives regardless of intents

    @classmethod
    def from_snowflake(
        cls,
        client: discord.Client,
        codec: CustomIdCodec,
        channel_id: int,
        guild_id: int | None,
        resolved: object,
        *,
        is_readable: bool = True,
        target_message: Message | None = None,
    ) -> DiscordChannel:
        """Build a channel. `resolved` is discord.py's channel object, or None if it is not cached."""
        thread = resolved if isinstance(resolved, discord.Thread) else None
        name = getattr((thread and thread.parent) or resolved, "name", None)
        return cls(
            id=qualify_snowflake(channel_id),
            parent_channel_id=qualify_snowflake(thread.parent_id if thread else channel_id),
            name=f"#{name}" if name else "this conversation",
            client=client,
            codec=codec,
            messageable=thread or client.get_partial_messageable(channel_id, guild_id=guild_id),
            is_readable=is_readable,
            target_message=target_message,
        )

    def require_message_content(self) -> None:
        if not self.client.intents.message_content:
            raise UserError(
                "The bot cannot read messages. Its operator can enable Message Content Intent on the Bot "
                "page of the Discord Developer Portal, and restart it."
            )

    async def fetch_history(self, limit: int, after: datetime | None = None) -> list[Message]:
        self._require_read_access()
        self.require_message_content()
        messages = []
        with translate_discord_errors("read messages", READ_PERMISSIONS):
            async for message in self.messageable.history(limit=limit):
                if after and message.created_at <= after:
                    break
                messages.append(convert_message(message))
        return messages[::-1]

    async def fetch_message(self, message_id: str) -> Message:
        if self.target_message and self.target_message.id == message_id:
            return self.target_message
        self._require_read_access()
        with translate_discord_errors("read that message", READ_PERMISSIONS):
            return convert_message(await self.messageable.fetch_message(int(message_id)))

    async def send_reply(self, message: Message, card: Card, *, remove_after: float | None = None) -> None:
        with translate_discord_errors("reply", SEND_PERMISSIONS):
            original = self.messageable.get_partial_message(int(message.id))
            reply = await original.reply(**render_cards([card], self.codec).to_send_arguments(), silent=True)
        if remove_after is not None:
            await reply.delete(delay=remove_after)

    async def add_reaction(self, message: Message, emoji: str) -> None:
        with translate_discord_errors("react", "Add Reactions and Read Message History"):
            await self.messageable.get_partial_message(int(message.id)).add_reaction(emoji)

    async def send_card(self, card: Card, *, pin: bool = False) -> str:
        with translate_discord_errors("post a message", SEND_PERMISSIONS):
            message = await self.messageable.send(**render_cards([card], self.codec).to_send_arguments())
        if pin:
            # Pin Messages is not among the invitation's permissions; without it a manager pins by hand.
            with suppress(UserError), translate_discord_errors("pin the message", "Pin Messages"):
                await message.pin()
        return str(message.id)

    async def edit_card(self, message_id: str, card: Card) -> None:
        with translate_discord_errors("edit a message", SEND_PERMISSIONS):
            message = self.messageable.get_partial_message(int(message_id))
            await message.edit(**render_cards([card], self.codec).to_edit_arguments())

    def _require_read_access(self) -> None:
        if not self.is_readable:
            raise PermissionDeniedError("This needs Read Message History, which you lack in this channel.")
