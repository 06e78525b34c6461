"""Sends the reply to one interaction, deferring it if the command is slow."""

import asyncio
import logging
from collections.abc import Sequence

import discord

from common.errors import PermissionDeniedError
from handlers.adapters.discord.custom_ids import CustomIdCodec, ShareAction
from handlers.adapters.discord.errors import TOKEN_EXPIRED
from handlers.adapters.discord.render import RenderedMessage, render_cards, render_modal
from handlers.core.cards import Button, Card, CommandInvocation, Reply

DEFER_TIMEOUT_SECONDS = 1.0  # Discord's deadline for the first response is 3 s
_MIN_DEFER_TIMEOUT_SECONDS = 0.05  # so that a local clock running ahead does not defer every command

log = logging.getLogger(__name__)


class Responder:
    """The response state of one interaction. Replies are ephemeral unless `Reply.is_private` is false."""

    def __init__(self, interaction: discord.Interaction, codec: CustomIdCodec) -> None:
        self._interaction, self._codec = interaction, codec
        self._replaces = False
        self._defer_task: asyncio.Task[object] | None = None
        age_seconds = (discord.utils.utcnow() - interaction.created_at).total_seconds()
        delay = min(
            DEFER_TIMEOUT_SECONDS, max(_MIN_DEFER_TIMEOUT_SECONDS, DEFER_TIMEOUT_SECONDS - age_seconds)
        )
        self._defer_timer = asyncio.get_running_loop().call_later(delay, self._defer_response)

    def enable_replacement(self) -> None:
        """Make the reply replace the clicked message, provided that it is ephemeral."""
        message = self._interaction.message
        self._replaces = bool(message and message.flags.ephemeral)

    async def show_progress(self, card: Card) -> None:
        """Show `card` until the next one or the reply replaces it. A failure is ignored."""
        try:
            await self._show_message(render_cards([card], self._codec))
        except discord.HTTPException as error:
            log.debug("Progress was not shown (code %s)", error.code)

    async def send_reply(self, reply: Reply, invocation: CommandInvocation) -> None:
        """Send the cards or open the form that `invocation` returned."""
        await self._cancel_deferral()
        response = self._interaction.response
        if reply.form and not response.is_done():
            await response.send_modal(render_modal(reply.form, self._codec, replaces=self._replaces))
        elif reply.form:  # a modal can only be the first response
            await self._send_cards([Card(reply.form.title, controls=[Button("Open the form", invocation)])])
        elif reply.is_private or not self._can_post():
            await self._send_cards(reply.cards)
        elif response.is_done():  # deferring made the original response ephemeral
            await self._interaction.edit_original_response(content="Posted.", embeds=[], view=None)
            await self._interaction.followup.send(
                **render_cards(reply.cards, self._codec).to_send_arguments()
            )
        else:
            await response.send_message(**render_cards(reply.cards, self._codec).to_send_arguments())

    async def send_error(self, card: Card) -> None:
        """Send `card` as a new ephemeral message, so that the clicked card stays usable."""
        await self._cancel_deferral()
        if self._replaces and self._interaction.response.is_done():
            arguments = render_cards([card], self._codec).to_send_arguments()
            await self._interaction.followup.send(**arguments, ephemeral=True)
        else:
            self._replaces = False
            await self._send_cards([card])

    async def share_embeds(self, action: ShareAction) -> None:
        """Post the clicked message's shareable embeds publicly."""
        if not self._can_post():
            raise PermissionDeniedError("Sharing needs Send Messages, which you lack in this channel.")
        await self._cancel_deferral()
        source_embeds = self._interaction.message.embeds if self._interaction.message else []
        embeds = [embed for index, embed in enumerate(source_embeds) if index in action.embed_indices]
        chart_names = (file.name for file in action.files if file.name.endswith(".png"))
        for embed in embeds:
            if embed.image:  # the ephemeral message's attachment expires
                embed.set_image(url=f"attachment://{next(chart_names)}")
        arguments = RenderedMessage(embeds, action.files).to_send_arguments()
        await self._interaction.response.send_message(
            f"Shared by {self._interaction.user.mention}", **arguments
        )

    async def _send_cards(self, cards: Sequence[Card]) -> None:
        try:
            await self._show_message(render_cards(cards, self._codec, offer_share=self._can_post()))
        except discord.HTTPException as error:
            if error.code != TOKEN_EXPIRED:
                raise
            # The token lasts 15 minutes, after which only a direct message is private.
            await self._interaction.user.send(**render_cards(cards, self._codec).to_send_arguments())

    async def _show_message(self, message: RenderedMessage) -> None:
        await self._cancel_deferral()
        response = self._interaction.response
        if response.is_done():
            await self._interaction.edit_original_response(**message.to_edit_arguments())
        elif self._replaces:
            await response.edit_message(**message.to_edit_arguments())
        else:
            await response.send_message(**message.to_send_arguments(), ephemeral=True)

    def _defer_response(self) -> None:
        deferral = self._interaction.response.defer(ephemeral=True, thinking=not self._replaces)
        self._defer_task = asyncio.create_task(deferral)

    async def _cancel_deferral(self) -> None:
        """Cancel the timer, or wait for the deferral if it has already been sent."""
        self._defer_timer.cancel()
        if self._defer_task:
            await self._defer_task

    def _can_post(self) -> bool:
        if self._interaction.guild_id is None:
            return True
        permissions = self._interaction.permissions
        in_thread = isinstance(self._interaction.channel, discord.Thread)
        return permissions.send_messages_in_threads if in_thread else permissions.send_messages
