"""The Slack implementation of `Channel`."""

import asyncio
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING

import emoji as emoji_library

from common.errors import PermissionDeniedError, UserError
from common.ids import get_raw_id
from handlers.adapters.slack.api import Payload, RejectedError
from handlers.adapters.slack.directory import PAGE_SIZE
from handlers.adapters.slack.messages import is_content_message
from handlers.adapters.slack.sender import post_message, send_with_charts
from handlers.core.cards import Card
from handlers.core.messages import Message, MessageKey
from handlers.core.platform import Channel, MessageNotFoundError

if TYPE_CHECKING:
    from handlers.adapters.slack.contexts import ContextFactory

MAX_THREADS = 10  # per history request; each costs one call
USER_LIST_TIMEOUT_SECONDS = 5
_USER_MENTION = re.compile(r"<@(\w+)>")


@dataclass(frozen=True, kw_only=True)
class SlackChannel(Channel):
    """A conversation with its threads. With `thread_ts`, history is that thread's."""

    contexts: ContextFactory
    raw_id: str
    thread_ts: str | None = None
    is_readable: bool = True  # by the invoking user
    target_message: Message | None = None  # of a shortcut, which also works where the bot is no member

    def require_message_content(self) -> None:
        if self.raw_id.startswith("D"):
            raise UserError("The bot cannot read direct messages. Use this in a channel that has added it.")

    async def fetch_history(self, limit: int, after: datetime | None = None) -> list[Message]:
        self._require_read_access()
        oldest = after.timestamp() if after else 0.0
        if self.thread_ts:
            payloads = await self._fetch_thread(self.thread_ts)
        else:
            payloads = await self._fetch_top_level(limit, oldest)
            roots = [entry for entry in payloads if float(entry.get("latest_reply", 0)) > oldest]
            roots.sort(key=lambda entry: float(entry["latest_reply"]), reverse=True)
            for replies in await asyncio.gather(
                *(self._fetch_thread(root["ts"]) for root in roots[:MAX_THREADS])
            ):
                payloads += replies
        by_id = {
            entry["ts"]: entry
            for entry in payloads
            if is_content_message(entry)
            and float(entry["ts"]) > oldest
            and not self.contexts.command_prefix.match(entry.get("text") or "")
        }
        newest_ids = sorted(by_id, key=float)[-limit:]
        return await self._add_names(
            [self.contexts.convert_message(self.raw_id, by_id[ts]) for ts in newest_ids]
        )

    async def fetch_message(self, message_id: str) -> Message:
        if self.target_message and self.target_message.id == message_id:
            return self.target_message
        self._require_read_access()
        # Unlike conversations.history, this also finds a reply in a thread.
        response = await self.contexts.api.call_method(
            "conversations.replies",
            channel=self.raw_id,
            ts=message_id,
            oldest=message_id,
            latest=message_id,
            inclusive=True,
        )
        for payload in response["messages"]:
            if payload["ts"] == message_id and is_content_message(payload):
                return self.contexts.convert_message(self.raw_id, payload)
        raise MessageNotFoundError("That message has been deleted.")

    async def send_reply(self, message: Message, card: Card, *, remove_after: float | None = None) -> None:
        api, thread_ts = self.contexts.api, message.reply_to  # a new thread would notify the author
        rendered = self.contexts.renderer.render_cards([card], thread_ts=thread_ts)
        reply_id = await post_message(api, self.raw_id, rendered, thread_ts)
        if remove_after is not None:
            self.contexts.delayed_calls.schedule_call(
                remove_after, lambda: api.call_method("chat.delete", channel=self.raw_id, ts=reply_id)
            )

    async def add_reaction(self, message: Message, emoji: str) -> None:
        await update_reaction(self.contexts, "reactions.add", MessageKey(self.id, message.id), emoji)

    async def send_card(self, card: Card, *, pin: bool = False) -> str:
        message_id = await post_message(
            self.contexts.api, self.raw_id, self.contexts.renderer.render_cards([card])
        )
        if pin:
            with suppress(UserError):  # the card is posted already
                await self.contexts.api.call_method("pins.add", channel=self.raw_id, timestamp=message_id)
        return message_id

    async def edit_card(self, message_id: str, card: Card) -> None:
        api = self.contexts.api
        await send_with_charts(
            api,
            self.contexts.renderer.render_cards([card]),
            lambda payload: api.call_method("chat.update", channel=self.raw_id, ts=message_id, **payload),
        )

    def _require_read_access(self) -> None:
        if not self.is_readable:
            raise PermissionDeniedError("Only members of this conversation can read its messages.")
        self.require_message_content()

    async def _fetch_top_level(self, limit: int, oldest: float) -> list[Payload]:
        """Includes messages before `oldest` from the last page, whose threads may have newer replies."""
        payloads: list[Payload] = []
        page_size = min(PAGE_SIZE, limit)
        async for page in self.contexts.api.iter_pages(
            "conversations.history", "messages", channel=self.raw_id, limit=page_size
        ):
            payloads += page
            if len(payloads) >= limit or (page and float(page[-1]["ts"]) <= oldest):
                break
        return payloads

    async def _fetch_thread(self, thread_ts: str) -> list[Payload]:
        pages = self.contexts.api.iter_pages(
            "conversations.replies", "messages", channel=self.raw_id, ts=thread_ts, limit=PAGE_SIZE
        )
        try:
            return [payload async for page in pages for payload in page]
        except MessageNotFoundError:
            return []

    async def _add_names(self, messages: list[Message]) -> list[Message]:
        """History identifies authors and mentioned users only by id."""
        try:
            async with asyncio.timeout(USER_LIST_TIMEOUT_SECONDS):
                members = await self.contexts.directory.team_members.get_value(
                    self.contexts.installation.team_id
                )
        except UserError, TimeoutError:
            return messages

        def get_name(user_id: str, default: str) -> str:
            return members[user_id].name if user_id in members else default

        def format_mention(match: re.Match[str]) -> str:
            return f"<@{re.sub(r'\W+', '_', get_name(match[1], ''))[:32] or match[1]}>"

        return [
            replace(
                message,
                author_name=get_name(get_raw_id(message.author_id), message.author_name),
                text=_USER_MENTION.sub(format_mention, message.text),
            )
            for message in messages
        ]


async def update_reaction(contexts: ContextFactory, method: str, key: MessageKey, emoji: str) -> None:
    """Call `reactions.add` or `reactions.remove`. A reaction that is already in that state is no error."""
    name = emoji_library.demojize(emoji, ("", ""), language="alias")
    try:
        await contexts.api.call_method(
            method, channel=get_raw_id(key.channel_id), timestamp=key.message_id, name=name
        )
    except RejectedError as error:
        if error.code not in ("already_reacted", "no_reaction"):
            raise
