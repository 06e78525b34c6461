"""Builds a `Context` for a user's request, a channel's event or stored ids."""

import asyncio
import re
from dataclasses import dataclass, field, replace

from common.errors import TransientError
from common.ids import get_raw_id, qualify_id
from handlers.adapters.slack import PLATFORM
from handlers.adapters.slack.api import Payload, SlackApi
from handlers.adapters.slack.blocks import Renderer
from handlers.adapters.slack.channel import SlackChannel
from handlers.adapters.slack.directory import Directory, Member
from handlers.adapters.slack.installation import Installation
from handlers.adapters.slack.messages import convert_message
from handlers.adapters.slack.workspace import SlackServer
from handlers.core.adapter import Adapter
from handlers.core.context import Context, ProgressRenderer, discard_progress
from handlers.core.flow_control import DelayedCalls
from handlers.core.messages import Message, User
from handlers.core.reply_store import ReplyStore
from handlers.core.runtime import Runtime

MEMBER_TIMEOUT_SECONDS = 1.5  # leaves time to open a modal, whose trigger lasts 3 s


@dataclass(frozen=True)
class Request:
    """Who acted and where, and the means of answering that Slack supplied."""

    user_id: str
    channel_id: str
    channel_name: str = ""
    thread_ts: str | None = None
    response_url: str | None = None
    trigger_id: str | None = None
    replaces: bool = field(default=False, kw_only=True)  # the reply replaces the pressed, private message


class ContextFactory:
    """Holds what every Slack context shares."""

    def __init__(self, runtime: Runtime, adapter: Adapter, api: SlackApi, installation: Installation) -> None:
        self.runtime, self.api, self.installation, self._adapter = runtime, api, installation, adapter
        self.server_id = qualify_id(PLATFORM, installation.team_id)
        self.directory, self.renderer = Directory(api, installation), Renderer(runtime.registry)
        self.replies, self.delayed_calls = ReplyStore(), DelayedCalls()
        self.command_prefix = re.compile(rf"\s*<@{installation.bot_user_id}(?:\|[^>]*)?>[\s:,]*")
        self._bot_member = Member(installation.bot_user_id, is_guest=False)

    async def from_request(
        self,
        request: Request,
        target_message: Message | None = None,
        show_progress: ProgressRenderer = discard_progress,
    ) -> Context:
        """Return a request's context. If the user's rights cannot be fetched in time, they are a guest's."""
        try:
            async with asyncio.timeout(MEMBER_TIMEOUT_SECONDS):
                member = await self.directory.members.get_value(request.user_id)
        except TransientError, TimeoutError:
            member = Member(request.user_id)
        channel = self.build_channel(request.channel_id, request.channel_name)
        channel = replace(channel, thread_ts=request.thread_ts, target_message=target_message)
        server = replace(self._build_server(member), current_channel_id=request.channel_id)
        return replace(self._build_context(channel, server), show_progress=show_progress)

    def from_event(self, channel_id: str = "", author_id: str | None = None) -> Context:
        """Return a listener's context. Without `channel_id`, the channel is a placeholder."""
        server = self._build_server(Member(author_id) if author_id else self._bot_member)
        return self._build_context(
            self.build_channel(channel_id), replace(server, current_channel_id=channel_id)
        )

    async def from_ids(self, channel_id: str | None, user_id: str | None) -> Context:
        """Return a context for background work, with the permissions of `user_id` or else of the bot."""
        member = await self.directory.members.get_value(get_raw_id(user_id)) if user_id else self._bot_member
        server, channel = self._build_server(member), self.build_channel("")
        if channel_id:
            raw_id = get_raw_id(channel_id)
            channel = self.build_channel(raw_id, (await self.directory.channels.get_value(raw_id)).name)
            channel = replace(channel, is_readable=user_id is None or await server.can_read(channel_id))
        return self._build_context(channel, server)

    def build_channel(self, raw_id: str, name: str = "") -> SlackChannel:
        """Return the conversation with the id `raw_id`."""
        channel_id = qualify_id(PLATFORM, raw_id)
        has_name = name not in ("", "directmessage", "privategroup") and not name.startswith("mpdm-")
        return SlackChannel(
            id=channel_id,
            parent_channel_id=channel_id,
            name=f"#{name}" if has_name else "this conversation",
            contexts=self,
            raw_id=raw_id,
        )

    def convert_message(self, channel_id: str, payload: Payload) -> Message:
        """Convert a message of this workspace."""
        return convert_message(self.api, self.installation.team_url, channel_id, payload)

    def _build_server(self, member: Member) -> SlackServer:
        return SlackServer(id=self.server_id, name=self.installation.team_name, contexts=self, member=member)

    def _build_context(self, channel: SlackChannel, server: SlackServer) -> Context:
        user_id = qualify_id(PLATFORM, server.member.id)
        user = User(user_id, server.member.is_admin, user_id in self.runtime.services.settings.operator_ids)
        return Context(self.runtime, self._adapter, user, channel, server)
