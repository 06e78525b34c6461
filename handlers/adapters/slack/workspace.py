"""The Slack implementation of `Server`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from common.ids import get_raw_id
from handlers.adapters.slack.channel import update_reaction
from handlers.adapters.slack.directory import Member
from handlers.core.messages import MessageKey
from handlers.core.platform import Channel, Server

if TYPE_CHECKING:
    from handlers.adapters.slack.contexts import ContextFactory


@dataclass(frozen=True, kw_only=True)
class SlackServer(Server):
    """A workspace, accessed with the permissions of `member`."""

    contexts: ContextFactory
    member: Member
    current_channel_id: str | None = None  # where the member just acted, which proves their access

    async def can_read(self, channel_id: str) -> bool:
        raw_id = get_raw_id(channel_id)
        return raw_id == self.current_channel_id or await self.contexts.directory.can_read(
            self.member, raw_id
        )

    async def can_moderate(self, channel_id: str) -> bool:
        return self.member.is_admin and await self.can_read(channel_id)

    async def is_public_channel(self, channel_id: str) -> bool:
        return (await self.contexts.directory.channels.get_value(get_raw_id(channel_id))).is_public

    async def can_repost(self, source_id: str, target_id: str) -> bool:
        """A guest in the target channel cannot read the public channels."""
        return await self.is_public_channel(source_id) and not await self.contexts.directory.has_guests(
            get_raw_id(target_id)
        )

    async def list_readable_channels(self) -> list[Channel]:
        directory, member = self.contexts.directory, self.member
        bot_channels = await directory.user_channels.get_value(self.contexts.installation.bot_user_id)
        own_channels = await directory.user_channels.get_value(member.id)
        return [
            self.contexts.build_channel(raw_id, name)
            for raw_id, name in bot_channels.items()
            if not member.is_deactivated
            and (
                raw_id in own_channels
                or (not member.is_guest and (await directory.channels.get_value(raw_id)).is_public)
            )
        ]

    async def remove_reaction(self, message_key: MessageKey, emoji: str) -> None:
        await update_reaction(self.contexts, "reactions.remove", message_key, emoji)
