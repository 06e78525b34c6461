"""Builds a `Context` from an interaction, a gateway event or stored ids."""

from contextlib import suppress
from dataclasses import replace

import discord

from handlers.adapters.discord.channel import DiscordChannel
from handlers.adapters.discord.custom_ids import CustomIdCodec
from handlers.adapters.discord.errors import translate_discord_errors
from handlers.adapters.discord.guild import DiscordEventScheduler, DiscordRoleNotifier, DiscordServer
from handlers.adapters.discord.permissions import (
    find_channel,
    get_read_permissions,
    parse_snowflake,
    qualify_snowflake,
)
from handlers.core.adapter import Adapter
from handlers.core.context import Context, ProgressRenderer, discard_progress
from handlers.core.messages import Message, User
from handlers.core.platform import MessageNotFoundError
from handlers.core.runtime import Runtime


class ContextFactory:
    """Holds what every Discord context shares."""

    def __init__(
        self, runtime: Runtime, adapter: Adapter, client: discord.Client, owner_ids: frozenset[int]
    ) -> None:
        self.runtime, self.client, self._adapter = runtime, client, adapter
        self.codec = CustomIdCodec(runtime.registry)
        # An unqualified entry of PIZZABOT_OPERATOR_IDS is a Discord user id.
        configured_ids = runtime.services.settings.operator_ids
        snowflakes = {*owner_ids, *(int(entry) for entry in configured_ids if entry.isdecimal())}
        self._operator_ids = configured_ids | set(map(qualify_snowflake, snowflakes))

    def from_interaction(
        self,
        interaction: discord.Interaction,
        show_progress: ProgressRenderer = discard_progress,
        target_message: Message | None = None,
    ) -> Context:
        """Return the context of a command, click or form."""
        # A user-installed app also runs in guilds that never added the bot; it stores nothing for those.
        guild = interaction.guild if interaction.is_guild_integration() else None
        permissions, user_id = interaction.permissions, qualify_snowflake(interaction.user.id)
        user = User(user_id, guild is not None and permissions.manage_guild, user_id in self._operator_ids)
        channel = DiscordChannel.from_snowflake(
            self.client,
            self.codec,
            interaction.channel_id or 0,
            interaction.guild_id,
            interaction.channel,
            is_readable=interaction.guild_id is None
            or get_read_permissions(interaction.channel) <= permissions,
            target_message=target_message,
        )
        server = self._build_server(guild, interaction.user, interaction) if guild else None
        return Context(self.runtime, self._adapter, user, channel, server, show_progress)

    def from_event(
        self, guild: discord.Guild, channel_id: int = 0, author: discord.abc.User | None = None
    ) -> Context:
        """Return a listener's context. Without `channel_id`, the channel is a placeholder."""
        resolved = guild.get_channel_or_thread(channel_id)
        channel = DiscordChannel.from_snowflake(self.client, self.codec, channel_id, guild.id, resolved)
        is_manager = isinstance(author, discord.Member) and author.guild_permissions.manage_guild
        user = User(qualify_snowflake(author.id) if author else "", is_manager)
        return Context(self.runtime, self._adapter, user, channel, self._build_server(guild, author))

    async def from_ids(self, guild: discord.Guild, channel_id: str | None, user_id: str | None) -> Context:
        """Return a context for background work, with the permissions of `user_id` or else of the bot."""
        member = None if user_id else guild.me
        if user_id:
            with suppress(MessageNotFoundError), translate_discord_errors("look up a member", "membership"):
                member = await guild.fetch_member(parse_snowflake(user_id))
        context = self.from_event(guild, author=member)
        if channel_id is None:
            return context
        assert context.server
        snowflake = parse_snowflake(channel_id)
        channel = DiscordChannel.from_snowflake(
            self.client,
            self.codec,
            snowflake,
            guild.id,
            await find_channel(guild, snowflake),
            is_readable=user_id is None or await context.server.can_read(channel_id),
        )
        return replace(context, channel=channel)

    def _build_server(
        self,
        guild: discord.Guild,
        user: discord.abc.User | None,
        interaction: discord.Interaction | None = None,
    ) -> DiscordServer:
        return DiscordServer(
            id=qualify_snowflake(guild.id),
            name=guild.name,
            role_notifier=DiscordRoleNotifier(self.client, self.codec, guild),
            event_scheduler=DiscordEventScheduler(guild),
            client=self.client,
            codec=self.codec,
            guild=guild,
            member=user if isinstance(user, discord.Member) else None,
            interaction=interaction,
        )
