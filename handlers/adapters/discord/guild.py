"""The Discord implementations of `Server`, `RoleNotifier` and `EventScheduler`."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import discord

from common.errors import UserError
from handlers.adapters.discord.channel import SEND_PERMISSIONS, DiscordChannel
from handlers.adapters.discord.custom_ids import CustomIdCodec
from handlers.adapters.discord.errors import translate_discord_errors
from handlers.adapters.discord.permissions import (
    GuildChannel,
    find_channel,
    get_read_permissions,
    is_readable_by_everyone,
    parse_snowflake,
    resolve_permissions,
)
from handlers.adapters.discord.render import render_cards
from handlers.core.cards import Card
from handlers.core.messages import MessageKey
from handlers.core.platform import Channel, MessageNotFoundError, ScheduledEvent, Server
from handlers.core.utf16 import truncate_utf16

_MAX_EVENT_FIELD_LENGTH = 100
_MIN_EVENT_LEAD_TIME = timedelta(minutes=1)  # Discord rejects a start in the past


@dataclass(frozen=True, kw_only=True)
class DiscordServer(Server):
    """A guild, accessed with the permissions of `member`."""

    client: discord.Client
    codec: CustomIdCodec
    guild: discord.Guild
    member: discord.Member | None  # None for a webhook, or a user who has left
    interaction: discord.Interaction | None = None

    async def can_read(self, channel_id: str) -> bool:
        channel, permissions = await self._resolve_permissions(parse_snowflake(channel_id))
        return get_read_permissions(channel) <= permissions

    async def can_moderate(self, channel_id: str) -> bool:
        return (await self._resolve_permissions(parse_snowflake(channel_id)))[1].manage_messages

    async def is_public_channel(self, channel_id: str) -> bool:
        return is_readable_by_everyone(await find_channel(self.guild, parse_snowflake(channel_id)))

    async def list_readable_channels(self) -> list[Channel]:
        guild = self.guild
        candidates: list[GuildChannel] = [*guild.text_channels, *guild.voice_channels, *guild.threads]
        return [
            DiscordChannel.from_snowflake(self.client, self.codec, channel.id, guild.id, channel)
            for channel in candidates
            if get_read_permissions(channel) <= await resolve_permissions(channel, guild.me)
            and get_read_permissions(channel) <= await resolve_permissions(channel, self.member)
        ]

    async def remove_reaction(self, message_key: MessageKey, emoji: str) -> None:
        assert self.client.user
        channel = self.client.get_partial_messageable(parse_snowflake(message_key.channel_id))
        with translate_discord_errors("remove the reaction", "Read Message History"):
            await channel.get_partial_message(int(message_key.message_id)).remove_reaction(
                emoji, self.client.user
            )

    async def _resolve_permissions(self, channel_id: int) -> tuple[object, discord.Permissions]:
        if self.interaction and self.interaction.channel_id == channel_id:
            # The cache obfuscates the overwrites of a channel that the bot cannot view.
            return self.interaction.channel, self.interaction.permissions
        channel = await find_channel(self.guild, channel_id)
        return channel, await resolve_permissions(channel, self.member)


@dataclass(frozen=True)
class DiscordRoleNotifier:
    """Mentions one role and nobody else."""

    client: discord.Client
    codec: CustomIdCodec
    guild: discord.Guild

    def require_mentionable(self, role_id: str) -> None:
        role = self.guild.get_role(int(role_id)) if role_id.isdecimal() else None
        if role is None or role.is_default():
            raise UserError("Choose an existing role other than @everyone.")
        if not (role.mentionable or self.guild.me.guild_permissions.mention_everyone):
            raise UserError(
                "A mention of that role would notify nobody. In the role's settings, enable "
                '"Allow anyone to @mention this role".'
            )

    async def mention_role(self, role_id: str, channel_id: str, card: Card) -> None:
        self.require_mentionable(role_id)
        channel = self.client.get_partial_messageable(parse_snowflake(channel_id), guild_id=self.guild.id)
        role = discord.Object(role_id)
        mentions = discord.AllowedMentions(everyone=False, users=False, roles=[role], replied_user=False)
        with translate_discord_errors("mention the role", SEND_PERMISSIONS):
            arguments = render_cards([card], self.codec).to_send_arguments()
            await channel.send(f"<@&{role.id}>", **arguments, allowed_mentions=mentions)


@dataclass(frozen=True)
class DiscordEventScheduler:
    """Manages the guild's external scheduled events."""

    guild: discord.Guild

    async def save_event(self, event: ScheduledEvent, event_id: str | None = None) -> str:
        earliest_start = discord.utils.utcnow() + _MIN_EVENT_LEAD_TIME
        fields: dict[str, Any] = {
            "name": truncate_utf16(event.title, _MAX_EVENT_FIELD_LENGTH),
            "location": truncate_utf16(event.location or "Place not given", _MAX_EVENT_FIELD_LENGTH),
            "start_time": max(event.start, earliest_start),
            "end_time": max(event.end, earliest_start + _MIN_EVENT_LEAD_TIME),
        }
        with translate_discord_errors("save the server event", "Create Events"):
            if event_id is None:
                saved = await self.guild.create_scheduled_event(
                    **fields,
                    description=event.link or discord.utils.MISSING,
                    entity_type=discord.EntityType.external,
                    privacy_level=discord.PrivacyLevel.guild_only,
                )
            else:
                saved = await self.guild.fetch_scheduled_event(int(event_id))
                if saved.status is not discord.EventStatus.scheduled:
                    del fields["start_time"]  # immutable once the event has started
                await saved.edit(**fields)
        return str(saved.id)

    async def delete_event(self, event_id: str) -> None:
        with (
            suppress(MessageNotFoundError),
            translate_discord_errors("delete the server event", "Create Events"),
        ):
            await (await self.guild.fetch_scheduled_event(int(event_id))).delete()
