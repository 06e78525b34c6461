"""The gateway client, which routes each Discord event to the core."""

import logging
from collections.abc import Iterable
from datetime import date
from typing import Any

import aiohttp
import discord

from handlers.adapters.discord.application import Application
from handlers.adapters.discord.contexts import ContextFactory
from handlers.adapters.discord.guild_cleanup import purge_removed_guilds
from handlers.adapters.discord.interactions import handle_interaction
from handlers.adapters.discord.messages import convert_message
from handlers.adapters.discord.permissions import qualify_snowflake
from handlers.adapters.discord.settings import DiscordSettings
from handlers.adapters.discord.tree import build_command_tree, sync_command_tree
from handlers.core import events
from handlers.core.adapter import Adapter
from handlers.core.runtime import Runtime
from services.background import PeriodicTask

CLEANUP_INTERVAL_SECONDS = 3600
MAX_CONNECTIONS = 400  # keeps a burst below the process's open-file limit

log = logging.getLogger(__name__)


class DiscordClient(discord.AutoShardedClient):
    """Event handlers submit to the listener queue before their first `await`, which preserves event order."""

    def __init__(
        self, runtime: Runtime, adapter: Adapter, settings: DiscordSettings, application: Application
    ) -> None:
        super().__init__(
            # `guild_messages` is unprivileged, and delivers deletions even without message content.
            intents=discord.Intents(
                guilds=True, guild_messages=True, message_content=application.has_message_content
            ),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,  # do not cache message text
            activity=discord.CustomActivity("/help"),
            shard_count=settings.shard_count,
            shard_ids=settings.shards,  # type: ignore[arg-type]  # None selects all shards
            connector=aiohttp.TCPConnector(limit=MAX_CONNECTIONS),
        )
        self.contexts = ContextFactory(runtime, adapter, self, application.owner_ids)
        self.tree = build_command_tree(self.contexts)
        self._services, self._submit_event = runtime.services, runtime.listener_queue.submit_event
        self._cleanup_task = PeriodicTask(self._purge_removed_guilds, CLEANUP_INTERVAL_SECONDS)

    @property
    def is_connected(self) -> bool:
        return self.is_ready() and not any(shard.is_closed() for shard in self.shards.values())

    async def setup_hook(self) -> None:
        if 0 in (self.shard_ids or [0]):  # commands are global, so only one process registers them
            await sync_command_tree(self.tree)
        self._cleanup_task.start_task()

    async def close(self) -> None:
        await self._cleanup_task.stop_task()
        await super().close()

    async def on_ready(self) -> None:
        print(f"Discord: connected as {self.user}, in {len(self.guilds):,} server(s)", flush=True)

    async def on_error(self, event: str, /, *_: Any, **__: Any) -> None:
        log.exception("Handling %s failed", event)

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        if interaction.type in (discord.InteractionType.component, discord.InteractionType.modal_submit):
            await handle_interaction(self.contexts, interaction)

    async def on_message(self, message: discord.Message) -> None:
        self._submit_message(events.MessageCreated, message)

    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        self._submit_message(events.MessageEdited, event.message)

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        self._submit_deletions(event.guild_id, event.channel_id, [event.message_id])

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        self._submit_deletions(event.guild_id, event.channel_id, event.message_ids)

    async def on_guild_remove(self, guild: discord.Guild) -> None:
        await self._services.delete_server_data(qualify_snowflake(guild.id))

    async def on_guild_available(self, guild: discord.Guild) -> None:
        """Discord replays nothing to a new session, unlike a resumed one."""
        self._submit_event(events.PermissionsChanged(self.contexts.from_event(guild)))
        self._submit_event(events.ResyncRequired(self.contexts.from_event(guild)))

    async def on_guild_channel_update(self, _before: object, channel: discord.abc.GuildChannel) -> None:
        self._submit_event(events.PermissionsChanged(self.contexts.from_event(channel.guild)))

    async def on_guild_role_update(self, _before: object, role: discord.Role) -> None:
        if role.is_default():
            self._submit_event(events.PermissionsChanged(self.contexts.from_event(role.guild)))

    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        self._submit_event(events.ChannelDeleted(self.contexts.from_event(channel.guild, channel.id)))

    async def on_raw_thread_delete(self, event: discord.RawThreadDeleteEvent) -> None:
        if guild := self.get_guild(event.guild_id):
            self._submit_event(events.ChannelDeleted(self.contexts.from_event(guild, event.thread_id)))

    def _submit_message(
        self, event_type: type[events.MessageCreated | events.MessageEdited], message: discord.Message
    ) -> None:
        # Without the intent the content is empty, and an edit would look like a withdrawn announcement.
        if message.guild and message.author != self.user and self.intents.message_content:
            context = self.contexts.from_event(message.guild, message.channel.id, message.author)
            self._submit_event(event_type(context, convert_message(message)))

    def _submit_deletions(self, guild_id: int | None, channel_id: int, message_ids: Iterable[int]) -> None:
        if guild := self.get_guild(guild_id or 0):
            context = self.contexts.from_event(guild, channel_id)
            self._submit_event(events.MessagesDeleted(context, list(map(str, message_ids))))

    async def _purge_removed_guilds(self) -> None:
        def is_own_shard(guild_id: int) -> bool:
            return (guild_id >> 22) % (self.shard_count or 1) in self.shards

        if self.is_connected:
            guild_ids = {guild.id for guild in self.guilds}
            await purge_removed_guilds(self._services, guild_ids, is_own_shard, date.today())
