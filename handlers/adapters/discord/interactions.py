"""Handles slash commands, clicks and submitted modals."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import discord

from common.errors import UserError
from handlers.adapters.discord.contexts import ContextFactory
from handlers.adapters.discord.custom_ids import ShareAction
from handlers.adapters.discord.messages import convert_attachment
from handlers.adapters.discord.responder import Responder
from handlers.core import dispatch
from handlers.core.action_ids import Action
from handlers.core.cards import CommandInvocation
from handlers.core.messages import MAX_UPLOAD_BYTES, Message, Upload

log = logging.getLogger(__name__)


async def handle_interaction(
    contexts: ContextFactory,
    interaction: discord.Interaction,
    invocation: CommandInvocation | None = None,
    target_message: Message | None = None,
) -> None:
    """Run `invocation`, or else the action in the interaction's custom id, and send the result."""
    responder = Responder(interaction, contexts.codec)
    try:
        try:
            action = Action(invocation) if invocation else _decode_action(contexts, interaction.data or {})
            if isinstance(action, ShareAction):
                await responder.share_embeds(action)
                return
            if action.replaces:
                responder.enable_replacement()
            context = contexts.from_interaction(interaction, responder.show_progress, target_message)
            reply = await dispatch.execute_command(context, await _download_uploads(action.invocation))
            await responder.send_reply(reply, action.invocation)
        except Exception as error:
            await responder.send_error(dispatch.build_error_card(error))
    except discord.HTTPException as error:
        log.warning("Discord rejected a reply (HTTP %s, code %s)", error.status, error.code)


def _decode_action(contexts: ContextFactory, data: Mapping[str, Any]) -> Action | ShareAction:
    action = contexts.codec.decode_custom_id(data["custom_id"])
    if isinstance(action, ShareAction):
        return action
    if "values" in data:
        entered = {"chosen": data["values"]}
    else:
        inputs = (label["component"] for label in data.get("components", ()))
        entered = {
            entry["custom_id"]: entry["value"] for entry in inputs if (entry.get("value") or "").strip()
        }
    return replace(action, invocation=action.invocation.add_arguments(entered))


async def _download_uploads(invocation: CommandInvocation) -> CommandInvocation:
    uploads = {}
    for name, value in invocation.arguments.items():
        if isinstance(value, discord.Attachment):
            if value.size > MAX_UPLOAD_BYTES:
                raise UserError(
                    f"Option {name} has {value.size:,} bytes: the limit is {MAX_UPLOAD_BYTES >> 20} MB."
                )
            uploads[name] = Upload(value.filename, await convert_attachment(value).download())
    return invocation.add_arguments(uploads) if uploads else invocation
