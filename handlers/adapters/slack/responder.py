"""Delivers the reply to one request, privately unless it is marked public."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from common.errors import UserError
from handlers.adapters.slack.api import Payload, RejectedError
from handlers.adapters.slack.blocks import RenderedMessage, build_button, build_plain_text
from handlers.adapters.slack.contexts import ContextFactory, Request
from handlers.adapters.slack.sender import LITERAL_TEXT, open_direct_channel, post_message, send_with_charts
from handlers.core.cards import Card, Reply

MAX_PROGRESS_CARDS = 2  # a response_url works five times, and a reply with a chart may need three
PROGRESS_INTERVAL_SECONDS = 10.0


class Responder:
    """The response state of one request."""

    def __init__(self, contexts: ContextFactory, request: Request) -> None:
        self._contexts, self._api, self.request = contexts, contexts.api, request
        self._progress_count, self._progress_time = 0, 0.0

    async def show_progress(self, card: Card) -> None:
        """Show `card` until the next one or the reply replaces it. A failure is ignored."""
        is_due = (
            not self._progress_count or time.monotonic() - self._progress_time >= PROGRESS_INTERVAL_SECONDS
        )
        if is_due and self._progress_count < MAX_PROGRESS_CARDS:
            self._progress_count, self._progress_time = self._progress_count + 1, time.monotonic()
            with suppress(UserError):
                if await self._send_privately(self._render_cards([card]).to_payload()):
                    self.request = replace(self.request, replaces=True)
                else:
                    self._progress_count = MAX_PROGRESS_CARDS

    async def send_cards(self, cards: Sequence[Card], buttons: Sequence[Payload] = ()) -> None:
        """Send `cards` privately. An upload cannot be ephemeral, so downloads go by direct message."""
        request = self.request
        if action_id := self._contexts.replies.store_shareable_cards(
            cards, request.user_id, request.channel_id
        ):
            buttons = [*buttons, build_button("Share", action_id, "primary")]
        message = self._render_cards(cards, buttons)
        if message.downloads:
            note = {
                "type": "context",
                "elements": [build_plain_text(await self._send_downloads(message), 2000)],
            }
            message = replace(message, content_blocks=[*message.content_blocks, note])
        await send_with_charts(self._api, message, self._send_privately)

    async def send_error(self, card: Card, buttons: Sequence[Payload] = ()) -> None:
        """Send `card` as a new message or in place of the progress, so that the pressed card stays usable."""
        self.request = replace(self.request, replaces=self.request.replaces and self._progress_count > 0)
        await self.send_cards([card], buttons)

    async def send_public_cards(self, cards: Sequence[Card]) -> None:
        """Post `cards` for everyone in the conversation."""
        message, url = self._render_cards(cards), self.request.response_url
        try:
            await post_message(self._api, self.request.channel_id, message, self.request.thread_ts)
        except RejectedError as error:
            if url is None or error.code not in ("not_in_channel", "channel_not_found"):
                raise
            options = {"response_type": "in_channel", "replace_original": False, **LITERAL_TEXT}
            options |= {"thread_ts": self.request.thread_ts} if self.request.thread_ts else {}
            await send_with_charts(
                self._api, message, lambda payload: self._api.post_response(url, payload | options)
            )

    def build_reply_button(self, label: str, reply: Reply) -> Payload:
        """Return a button that delivers `reply` to this user."""
        return build_button(
            label, self._contexts.replies.store_reply(reply, self.request.user_id, self.request.channel_id)
        )

    def _render_cards(self, cards: Sequence[Card], buttons: Sequence[Payload] = ()) -> RenderedMessage:
        return self._contexts.renderer.render_cards(cards, buttons, self.request.thread_ts)

    async def _send_downloads(self, message: RenderedMessage) -> str:
        """Return a note on the outcome."""
        names = ", ".join(file.name for file in message.downloads)
        try:
            channel_id = await open_direct_channel(self._api, self.request.user_id)
            for file in message.downloads:
                await self._api.upload_file(file, channel_id)
        except UserError as error:
            return f"Could not send {names}. {error}"
        return f"Sent to you in a direct message: {names}"

    async def _send_privately(self, payload: Payload) -> bool:
        """Return whether the message went to the response_url, the only route that can replace it later."""
        request = self.request
        routes = (
            [self._send_response, self._send_ephemeral] if request.response_url else [self._send_ephemeral]
        )
        if request.thread_ts and not request.replaces:
            routes.reverse()  # only chat.postEphemeral is documented to post into a thread
        for send in routes:
            try:
                await send(payload)
            except UserError as error:
                if isinstance(error, RejectedError) and error.code == "invalid_blocks":
                    raise
            else:
                return send == self._send_response
        channel_id = await open_direct_channel(self._api, request.user_id)
        await self._api.call_method("chat.postMessage", channel=channel_id, **payload, **LITERAL_TEXT)
        return False

    async def _send_response(self, payload: Payload) -> None:
        options = {"response_type": "ephemeral", "replace_original": self.request.replaces, **LITERAL_TEXT}
        await self._api.post_response(self.request.response_url or "", payload | options)

    async def _send_ephemeral(self, payload: Payload) -> None:
        request = self.request
        await self._api.call_method(
            "chat.postEphemeral",
            channel=request.channel_id,
            user=request.user_id,
            thread_ts=request.thread_ts,
            **payload,
        )
