"""Builds a `Context` for a user's request, a group's event or stored ids."""

from contextlib import suppress
from datetime import datetime

from aiogram import methods, types
from cachetools import TTLCache

from common.errors import PermissionDeniedError, TransientError, UserError
from common.ids import get_raw_id, qualify_id
from handlers.adapters.telegram import PLATFORM
from handlers.adapters.telegram.api import ChatUnavailableError, TelegramApi
from handlers.adapters.telegram.chat import Membership, TelegramChannel, TelegramServer
from handlers.adapters.telegram.messages import Conversation
from handlers.adapters.telegram.render import Renderer
from handlers.adapters.telegram.sender import MessageHandle, MessageSender
from handlers.core.adapter import Adapter
from handlers.core.context import Context, ProgressRenderer, discard_progress
from handlers.core.flow_control import MAX_KEYS, DelayedCalls, LookupCache
from handlers.core.message_buffer import RETENTION_PERIOD
from handlers.core.messages import Message, User
from handlers.core.reply_store import ReplyStore
from handlers.core.runtime import Runtime

LOOKUP_TTL_SECONDS = 15
ORIGIN_TTL_SECONDS = 24 * 3600


class ContextFactory:
    """Holds what every Telegram context shares."""

    def __init__(
        self, runtime: Runtime, adapter: Adapter, api: TelegramApi, account: types.BotFullInfo
    ) -> None:
        self.runtime, self.api, self.account, self._adapter = runtime, api, account, adapter
        self.renderer, self.sender, self.replies = (
            Renderer(runtime.registry),
            MessageSender(api),
            ReplyStore(),
        )
        self.private_chat_url = f"https://t.me/{account.username}?start=hello"
        self.delayed_calls = DelayedCalls()
        self.admin_ids = LookupCache(self._fetch_admin_ids, LOOKUP_TTL_SECONDS)
        self._chats = LookupCache[int, types.ChatFullInfo](
            lambda chat_id: api.call_method(methods.GetChat(chat_id=chat_id)), LOOKUP_TTL_SECONDS
        )
        # By chat id and user id.
        self.join_times: TTLCache[tuple[int, int], datetime] = TTLCache(
            MAX_KEYS, RETENTION_PERIOD.total_seconds()
        )
        # The group that a reply in a private chat belongs to, so that its buttons act on that group.
        self.origins: TTLCache[MessageHandle, Conversation] = TTLCache(MAX_KEYS, ORIGIN_TTL_SECONDS)

    def build_context(
        self,
        conversation: Conversation,
        membership: Membership,
        target_message: Message | None = None,
        show_progress: ProgressRenderer = discard_progress,
    ) -> Context:
        """Return the context of the user in `membership`."""
        user_id = qualify_id(PLATFORM, membership.user_id)
        user = User(user_id, membership.is_admin, user_id in self.runtime.services.settings.operator_ids)
        channel = self.build_channel(conversation, membership, target_message)
        server = TelegramServer(
            id=conversation.server_id, name=channel.name, contexts=self, membership=membership
        )
        return Context(
            self.runtime,
            self._adapter,
            user,
            channel,
            server if conversation.is_group else None,
            show_progress,
        )

    def build_channel(
        self, conversation: Conversation, membership: Membership, target_message: Message | None = None
    ) -> TelegramChannel:
        """Return `conversation` as a channel, accessed with `membership`."""
        return TelegramChannel(
            id=conversation.channel_id,
            parent_channel_id=conversation.server_id,
            name=conversation.title or "this chat",
            contexts=self,
            conversation=conversation,
            membership=membership,
            target_message=target_message,
        )

    async def from_ids(self, server_id: str, channel_id: str | None, user_id: str | None) -> Context | None:
        """Return a context with the permissions of `user_id` or the bot; None if the bot has left."""
        chat_id = int(get_raw_id(server_id))
        try:
            chat = await self._chats.get_value(chat_id)
        except ChatUnavailableError:
            return None
        conversation = Conversation.from_channel_id(channel_id or server_id, chat.title or "")
        if user_id is None:
            return self.build_context(conversation, Membership(self.account.id))
        raw_user_id = int(get_raw_id(user_id))
        member = await self.fetch_member(chat_id, raw_user_id)
        is_admin = isinstance(member, types.ChatMemberOwner | types.ChatMemberAdministrator)
        return self.build_context(conversation, Membership(raw_user_id, None, member is not None, is_admin))

    async def fetch_membership(self, conversation: Conversation, user: types.User) -> Membership:
        """Return the standing of a user who is known to be in `conversation`."""
        admin_ids = frozenset[int]()
        if conversation.is_group:
            with suppress(UserError):  # without the list, nobody is an admin
                admin_ids = await self.admin_ids.get_value(conversation.chat_id)
        is_bot_admin = self.account.id in admin_ids
        return Membership(
            user.id,
            user.username,
            is_admin=user.id in admin_ids,
            is_bot_admin=is_bot_admin,
            has_message_content=is_bot_admin or bool(self.account.can_read_all_group_messages),
        )

    async def fetch_member(self, chat_id: int, user_id: int) -> types.ChatMember | None:
        """Return the user's current status, or None unless Telegram confirms that they are a member."""
        try:
            member = await self.api.call_method(methods.GetChatMember(chat_id=chat_id, user_id=user_id))
        except TransientError:
            raise
        except UserError:
            return None
        return member if is_chat_member(member) else None

    async def require_posting_permission(self, conversation: Conversation, membership: Membership) -> None:
        """Raise `UserError` if the user is muted in the group, or only its admins may post."""
        if membership.is_admin or not conversation.is_group:
            return
        member = await self.fetch_member(conversation.chat_id, membership.user_id)
        default_permissions = (await self._chats.get_value(conversation.chat_id)).permissions
        if False in (getattr(source, "can_send_messages", None) for source in (member, default_permissions)):
            raise PermissionDeniedError("Sharing needs the right to send messages, which you lack here.")

    async def _fetch_admin_ids(self, chat_id: int) -> frozenset[int]:
        admins = await self.api.call_method(methods.GetChatAdministrators(chat_id=chat_id))
        return frozenset(admin.user.id for admin in admins)


def is_chat_member(member: types.ChatMember) -> bool:
    """Return whether `member` is currently in the chat."""
    if isinstance(member, types.ChatMemberRestricted):
        return member.is_member
    return not isinstance(member, types.ChatMemberLeft | types.ChatMemberBanned)
