"""Delivers the reply to one command or button press, privately unless it is marked public."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from aiogram import methods, types

from common.errors import UserError
from common.ids import qualify_id
from handlers.adapters.telegram import PLATFORM
from handlers.adapters.telegram.api import ChatUnavailableError
from handlers.adapters.telegram.contexts import ContextFactory
from handlers.adapters.telegram.messages import Conversation
from handlers.adapters.telegram.render import RenderedMessage, build_button
from handlers.adapters.telegram.sender import Destination, MessageHandle
from handlers.core.cards import Card, Link, Reply
from handlers.core.utf16 import count_utf16_units

EPHEMERAL_WINDOW_SECONDS = 15.0
PLACEHOLDER_DELAY_SECONDS = 4.0  # an ephemeral placeholder can still be edited after the window
PROGRESS_INTERVAL_SECONDS = 3.0
_MAX_ALERT_UNITS = 200


class Responder:
    """The response state of one request. `origin` is the conversation that the request acts on."""

    def __init__(
        self,
        contexts: ContextFactory,
        trigger: types.Message | types.CallbackQuery,
        conversation: Conversation,
    ) -> None:
        assert trigger.from_user
        self._contexts, self._sender, self._trigger = contexts, contexts.sender, trigger
        self.user, self.conversation, self.origin = trigger.from_user, conversation, conversation
        self.user_id = qualify_id(PLATFORM, self.user.id)
        self._unanswered_query_id = trigger.id if isinstance(trigger, types.CallbackQuery) else None
        self._replaced: MessageHandle | None = None  # the message that the next card overwrites
        self._lock = asyncio.Lock()
        self._start_time, self._progress_time = time.monotonic(), 0.0
        self._placeholder_task = asyncio.create_task(self._show_placeholder())

    def enable_replacement(self) -> None:
        """Make the reply replace the pressed message, provided that it is private."""
        if isinstance(message := getattr(self._trigger, "message", None), types.Message):
            handle = MessageHandle.from_message(message, self.user.id)
            self._replaced = handle if handle.is_private else None

    async def show_progress(self, card: Card) -> None:
        """Show `card` until the next one or the reply replaces it. A failure is ignored."""
        if time.monotonic() - self._progress_time >= PROGRESS_INTERVAL_SECONDS:
            async with self._lock:
                self._progress_time = time.monotonic()
                with suppress(UserError):
                    self._replaced = await self._show_text(self._contexts.renderer.render_cards([card]))
                await self._answer_query()

    async def send_cards(
        self, cards: Sequence[Card], buttons: Sequence[types.InlineKeyboardButton] = ()
    ) -> None:
        """Send `cards` privately. What cannot be delivered is held behind a button for this user."""
        await self._cancel_placeholder()
        renderer, buttons = self._contexts.renderer, list(buttons)
        if self.origin.is_group and (
            action_id := self._contexts.replies.store_shareable_cards(
                cards, self.user_id, self.origin.channel_id
            )
        ):
            buttons.append(build_button("Share", action_id, "primary"))
        rendered = renderer.render_cards(cards, buttons)
        try:
            await self._send_privately(lambda destination: self._sender.send_files(destination, rendered))
        except UserError:
            rendered = renderer.render_cards(
                cards, [*buttons, self.build_reply_button("Show the files", Reply(cards))]
            )
        try:
            await self._show_text(rendered)
        except ChatUnavailableError:
            await self.send_notice(Reply(cards))

    async def send_prompt(self, message: RenderedMessage) -> MessageHandle:
        """Send a new private message. Raises `ChatUnavailableError` if the user is unreachable."""
        await self._cancel_placeholder()
        self._replaced = None
        return await self._show_text(message)

    async def send_public_cards(self, cards: Sequence[Card]) -> None:
        """Post `cards` for everyone in `origin`."""
        await self._cancel_placeholder()
        await self._sender.send_message(Destination(self.origin), self._contexts.renderer.render_cards(cards))
        if self._progress_time and self._replaced:
            await self._sender.delete_message(self._replaced)

    async def send_error(self, card: Card, buttons: Sequence[types.InlineKeyboardButton] = ()) -> None:
        """Show `card` as an alert or a new message, so that the pressed card stays usable."""
        await self._cancel_placeholder()
        text = self._contexts.renderer.layout_builder.format_commands(str(card.text))
        if self._unanswered_query_id and not buttons and count_utf16_units(text) <= _MAX_ALERT_UNITS:
            await self._answer_query(text)
            return
        if not self._progress_time:
            self._replaced = None
        await self.send_cards([card], buttons)

    async def send_notice(self, reply: Reply) -> None:
        """Post a button that discloses nothing. Its press permits an ephemeral message with `reply`."""
        link = Link("start a private chat", self._contexts.private_chat_url)
        card = Card("Your answer is private", ["Press Show, or ", link, " for next time."])
        message_id = self._trigger.message_id if isinstance(self._trigger, types.Message) else 0
        reply_to = types.ReplyParameters(message_id=message_id, allow_sending_without_reply=True)
        await self._sender.send_text(
            Destination(self.conversation, reply_to=reply_to if message_id else None, is_silent=True),
            self._contexts.renderer.render_cards([card], [self.build_reply_button("Show", reply)]),
        )

    def build_reply_button(self, label: str, reply: Reply) -> types.InlineKeyboardButton:
        """Return a button that delivers `reply` to this user."""
        return build_button(
            label, self._contexts.replies.store_reply(reply, self.user_id, self.origin.channel_id)
        )

    async def aclose(self) -> None:
        """Stop the pressed button's spinner."""
        await self._cancel_placeholder()
        await self._answer_query()

    async def _show_text(self, message: RenderedMessage) -> MessageHandle:
        if self._replaced:
            with suppress(UserError):  # an ephemeral message can expire
                await self._sender.edit_text(self._replaced, message)
                return self._replaced
        handle = await self._send_privately(lambda destination: self._sender.send_text(destination, message))
        if self.origin.is_group and handle.chat_id > 0:
            self._contexts.origins[handle] = self.origin
        return handle

    async def _send_privately[Result](self, send: Callable[[Destination], Awaitable[Result]]) -> Result:
        """Try an ephemeral reply, an admin bot's ephemeral message, and then the private chat."""
        if not self.conversation.is_group:
            return await send(Destination(self.conversation))
        if self._sender.supports_ephemeral and (destination := self._build_ephemeral_reply()):
            with suppress(UserError):
                return await send(destination)
        with suppress(UserError):
            admin_ids = await self._contexts.admin_ids.get_value(self.conversation.chat_id)
            if self._sender.supports_ephemeral and self._contexts.account.id in admin_ids:
                parameters = types.EphemeralMessageParameters(receiver_user_id=self.user.id)
                return await send(Destination(self.conversation, parameters))
        return await send(Destination(Conversation(self.user.id)))

    def _build_ephemeral_reply(self) -> Destination | None:
        if time.monotonic() - self._start_time >= EPHEMERAL_WINDOW_SECONDS:
            return None
        query_id = self._trigger.id if isinstance(self._trigger, types.CallbackQuery) else None
        parameters = types.EphemeralMessageParameters(
            receiver_user_id=self.user.id, callback_query_id=query_id
        )
        destination = Destination(self.conversation, parameters)
        if isinstance(self._trigger, types.CallbackQuery):
            return destination
        if (message_id := self._trigger.ephemeral_message_id) is None:
            return None
        return replace(destination, reply_to=types.ReplyParameters(ephemeral_message_id=message_id))

    async def _show_placeholder(self) -> None:
        await asyncio.sleep(PLACEHOLDER_DELAY_SECONDS)
        if self._replaced is None:
            await self.show_progress(Card("Working on it…"))
        async with self._lock:
            await self._answer_query()

    async def _cancel_placeholder(self) -> None:
        async with self._lock:  # waits for a placeholder that is being sent
            self._placeholder_task.cancel()

    async def _answer_query(self, alert: str | None = None) -> None:
        if query_id := self._unanswered_query_id:
            self._unanswered_query_id = None
            with suppress(UserError):  # the query has expired
                await self._contexts.api.call_method(
                    methods.AnswerCallbackQuery(
                        callback_query_id=query_id, text=alert, show_alert=bool(alert)
                    )
                )
