"""Resolves channel permissions for a member or for @everyone."""

import discord

from common.errors import TransientError, UserError
from common.ids import get_raw_id, qualify_id
from handlers.adapters.discord import PLATFORM
from handlers.adapters.discord.errors import translate_discord_errors

type GuildChannel = discord.abc.GuildChannel | discord.Thread


def qualify_snowflake(snowflake: int) -> str:
    """Return the platform-qualified form of a Discord id."""
    return qualify_id(PLATFORM, snowflake)


def parse_snowflake(qualified_id: str) -> int:
    """Reverse `qualify_snowflake`."""
    return int(get_raw_id(qualified_id))


def get_read_permissions(channel: object) -> discord.Permissions:
    """Return the permissions needed to read `channel`; the chat of a voice channel also needs Connect."""
    is_voice = isinstance(channel, discord.VoiceChannel | discord.StageChannel)
    return discord.Permissions(view_channel=True, read_message_history=True, connect=is_voice)


async def find_channel(guild: discord.Guild, channel_id: int) -> GuildChannel | None:
    """Return the channel, or None if it is deleted or hidden. Raises `TransientError` in an outage."""
    try:
        with translate_discord_errors("look up a channel", "View Channel"):
            # The cache drops a thread once it is archived.
            return guild.get_channel_or_thread(channel_id) or await guild.fetch_channel(channel_id)
    except TransientError:
        raise
    except UserError, discord.DiscordException:
        return None


async def resolve_permissions(
    channel: GuildChannel | None, member: discord.Member | None
) -> discord.Permissions:
    """Return the member's permissions: none in a missing channel or a private thread they have not joined."""
    if member is None or channel is None:
        return discord.Permissions.none()
    try:
        permissions = channel.permissions_for(member)
        if isinstance(channel, discord.Thread) and channel.is_private() and not permissions.manage_threads:
            await channel.fetch_member(member.id)
    except discord.DiscordException:
        return discord.Permissions.none()
    return permissions


def is_readable_by_everyone(channel: GuildChannel | None) -> bool:
    """Return whether @everyone can read `channel`, no overwrite denies it, and it has no age restriction."""
    if isinstance(channel, discord.Thread):
        channel = None if channel.is_private() else channel.parent
    if channel is None or getattr(channel, "nsfw", False):
        return False
    required = get_read_permissions(channel)
    denials = (overwrite.pair()[1] for overwrite in channel.overwrites.values())
    is_denied = any(denied.value & required.value for denied in denials)
    return required <= channel.permissions_for(channel.guild.default_role) and not is_denied
