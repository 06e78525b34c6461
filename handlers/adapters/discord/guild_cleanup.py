"""Deletes the data of guilds that removed the bot while it was offline, for which Discord sends no event."""

from collections.abc import Callable, Container
from datetime import date

from handlers.adapters.discord import PLATFORM
from handlers.adapters.discord.permissions import parse_snowflake
from handlers.core.server_lifecycle import purge_removed_servers
from services.container import Services


async def purge_removed_guilds(
    services: Services, guild_ids: Container[int], is_own_shard: Callable[[int], bool], today: date
) -> None:
    """Apply `purge_removed_servers` to this process's shards, whose guilds are `guild_ids`."""

    async def is_member(server_id: str) -> bool | None:
        guild_id = parse_snowflake(server_id)
        return guild_id in guild_ids if is_own_shard(guild_id) else None

    await purge_removed_servers(services, PLATFORM, is_member, today)
