"""Looks up users and conversations, and decides who may read what. Payloads carry no rights."""

from dataclasses import dataclass

from cachetools import TTLCache

from handlers.adapters.slack.api import Payload, RejectedError, SlackApi
from handlers.adapters.slack.installation import Installation
from handlers.core.flow_control import MAX_KEYS, LookupCache

LOOKUP_TTL_SECONDS = 30  # events also invalidate these entries
USER_LIST_TTL_SECONDS = 600
PAGE_SIZE = 999


@dataclass(frozen=True)
class Member:
    """A user. The defaults grant nothing, and stand for a user whom Slack does not describe."""

    id: str
    name: str = ""
    is_admin: bool = False
    is_guest: bool = True  # or from another organization; reads only the conversations that they are in
    is_deactivated: bool = False


@dataclass(frozen=True)
class ChannelInfo:
    """A conversation. The defaults stand for one that the bot cannot see."""

    name: str = ""
    is_public: bool = False
    is_external: bool = True  # shared with another organization


class Directory:
    """Each lookup raises `TransientError` during an outage."""

    def __init__(self, api: SlackApi, installation: Installation) -> None:
        self._api, self._installation = api, installation
        self.members = LookupCache(self._fetch_member, LOOKUP_TTL_SECONDS)
        self.channels = LookupCache(self._fetch_channel, LOOKUP_TTL_SECONDS)
        self.channel_members = LookupCache(self._fetch_channel_members, LOOKUP_TTL_SECONDS)
        self.user_channels = LookupCache(self._fetch_user_channels, LOOKUP_TTL_SECONDS)
        self.team_members = LookupCache(self._fetch_team_members, USER_LIST_TTL_SECONDS)
        self._changed_members: TTLCache[str, Member] = TTLCache(MAX_KEYS, USER_LIST_TTL_SECONDS)

    def update_user(self, user: Payload) -> None:
        """Apply a `user_change` event. These are too frequent to fetch the whole list again for each."""
        member = self._changed_members[user["id"]] = self._convert_user(user)
        self.members.set_value(member.id, member)

    async def can_read(self, member: Member, channel_id: str) -> bool:
        """Return whether `member` may read the conversation."""
        if member.is_deactivated:
            return False
        if not member.is_guest and (await self.channels.get_value(channel_id)).is_public:
            return True
        return member.id in await self.channel_members.get_value(channel_id)

    async def has_guests(self, channel_id: str) -> bool:
        """Return whether the conversation may have a reader who cannot read the public channels."""
        if (await self.channels.get_value(channel_id)).is_external:
            return True
        members = await self.team_members.get_value(self._installation.team_id)
        for member_id in await self.channel_members.get_value(channel_id):
            member = self._changed_members.get(member_id) or members.get(member_id)
            if (member or await self.members.get_value(member_id)).is_guest:
                return True
        return False

    async def _fetch_user_channels(self, user_id: str) -> dict[str, str]:
        """Return the names, by id, of the channels that `user_id` is in."""
        pages = self._api.iter_pages(
            "users.conversations",
            "channels",
            user=user_id,
            types="public_channel,private_channel",
            exclude_archived=True,
            limit=PAGE_SIZE,
        )
        channels = [channel async for page in pages for channel in page]
        for channel in channels:
            self.channels.set_value(channel["id"], _convert_channel(channel))
        return {channel["id"]: channel["name"] for channel in channels}

    async def _fetch_member(self, user_id: str) -> Member:
        try:
            return self._convert_user((await self._api.call_method("users.info", user=user_id))["user"])
        except RejectedError:
            return Member(user_id)

    async def _fetch_team_members(self, team_id: str) -> dict[str, Member]:
        pages = self._api.iter_pages("users.list", "members", limit=PAGE_SIZE)
        return {user["id"]: self._convert_user(user) async for page in pages for user in page}

    async def _fetch_channel(self, channel_id: str) -> ChannelInfo:
        try:
            return _convert_channel(
                (await self._api.call_method("conversations.info", channel=channel_id))["channel"]
            )
        except RejectedError:
            return ChannelInfo()

    async def _fetch_channel_members(self, channel_id: str) -> frozenset[str]:
        pages = self._api.iter_pages("conversations.members", "members", channel=channel_id, limit=PAGE_SIZE)
        try:
            return frozenset([member_id async for page in pages for member_id in page])
        except RejectedError:
            return frozenset()

    def _convert_user(self, user: Payload) -> Member:
        team_id, profile = self._installation.team_id, user.get("profile", {})
        is_internal = team_id in (user.get("team_id"), *user.get("enterprise_user", {}).get("teams", ()))
        is_guest = not is_internal or any(user.get(key) for key in ("is_restricted", "is_ultra_restricted"))
        return Member(
            user["id"],
            profile.get("display_name") or profile.get("real_name") or user.get("name", ""),
            is_admin=not is_guest and any(user.get(key) for key in ("is_admin", "is_owner")),
            is_guest=is_guest,
            is_deactivated=user.get("deleted", False),
        )


def _convert_channel(channel: Payload) -> ChannelInfo:
    is_public = not any(channel.get(key) for key in ("is_private", "is_im", "is_mpim"))
    return ChannelInfo(channel.get("name", ""), is_public, channel.get("is_ext_shared", False))
