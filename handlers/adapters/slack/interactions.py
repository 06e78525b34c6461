"""Handles the slash command, mentions, the message shortcut, controls and submitted modals."""

import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

from common.errors import UserError
from common.slack_text import decode_text
from handlers.adapters.slack.api import Payload
from handlers.adapters.slack.blocks import get_thread_ts
from handlers.adapters.slack.contexts import ContextFactory, Request
from handlers.adapters.slack.modals import ModalHandler
from handlers.adapters.slack.responder import Responder
from handlers.core import dispatch
from handlers.core.cards import Card, CommandInvocation, Reply
from handlers.core.command import Access
from handlers.core.messages import Attachment, Message
from handlers.core.reply_store import HELD_REPLY_PREFIX, add_attribution
from handlers.core.typed_commands import (
    ANALYSE_COMMAND,
    build_option_form,
    execute_typed_command,
    parse_typed_command,
)

log = logging.getLogger(__name__)


class InteractionHandler:
    """Each public method sends exactly one response, which is an error card if the request fails."""

    def __init__(self, contexts: ContextFactory) -> None:
        self._contexts, self._registry = contexts, contexts.runtime.registry
        self.modals = ModalHandler(contexts)

    async def handle_command(self, payload: Payload) -> None:
        """Run `/pizzabot ...`. Without arguments, a command that completes text opens a live modal."""
        request = Request(
            payload["user_id"],
            payload["channel_id"],
            payload.get("channel_name", ""),
            None,
            payload["response_url"],
            payload.get("trigger_id"),
        )
        async with self._open_responder(request) as responder:
            invocation = parse_typed_command(self._registry, decode_text(payload.get("text", "")))
            command = self._registry.get_command(invocation.command)
            drafts = [
                entry
                for entry in command.parameters
                if entry.name == "text" and entry.option and entry.option.suggest
            ]
            if drafts and not invocation.arguments:
                await dispatch.require_access(await self._contexts.from_request(request), command)
                await self._send_reply(responder, Reply(form=build_option_form(command, invocation, drafts)))
            else:
                await self._run_command(responder, invocation)

    async def handle_mention(self, event: Payload, line: str) -> None:
        """Run `@Pizzabot line`. In a thread, its first message supplies an omitted text."""
        request = Request(event["user"], event["channel"], thread_ts=event.get("thread_ts"))
        async with self._open_responder(request) as responder:
            target = None
            if request.thread_ts:
                with suppress(UserError):
                    target = await self._contexts.build_channel(request.channel_id).fetch_message(
                        request.thread_ts
                    )
            invocation = parse_typed_command(
                self._registry, decode_text(line) or ("analyse" if target else ""), target
            )
            attachments = self._contexts.convert_message(request.channel_id, event).attachments
            await self._run_command(responder, invocation, target, attachments)

    async def handle_shortcut(self, payload: Payload) -> None:
        """Analyse the message on which the shortcut was used."""
        request = _build_request(payload, payload["message"].get("thread_ts"))
        async with self._open_responder(request) as responder:
            target = self._contexts.convert_message(request.channel_id, payload["message"])
            invocation = CommandInvocation(ANALYSE_COMMAND, {"text": target.text, "message_id": target.id})
            await self._run_command(responder, invocation, target)

    async def handle_control(self, payload: Payload) -> None:
        """Run the action of a button or menu in a message."""
        control = payload["actions"][0]
        request = _build_request(payload, get_thread_ts(control.get("block_id", "")))
        async with self._open_responder(request) as responder:
            if control["action_id"].startswith(HELD_REPLY_PREFIX):
                await self._release_reply(
                    responder, control["action_id"], payload["user"].get("username", "")
                )
                return
            action = self._contexts.renderer.codec.decode_action(control["action_id"])
            invocation = action.invocation
            if "selected_options" in control:
                invocation = invocation.add_arguments(
                    {"chosen": [entry["value"] for entry in control["selected_options"]]}
                )
            is_private = payload["container"].get("is_ephemeral", False)
            responder.request = replace(request, replaces=action.replaces and is_private)
            await self._run_command(responder, invocation)

    async def handle_submission(self, payload: Payload) -> None:
        """Run the action of a modal. If it fails, a button reopens the modal with the entered values."""
        submission = self.modals.parse_submission(payload)
        async with self._open_responder(submission.request) as responder:
            try:
                invocation = self._contexts.renderer.codec.decode_action(submission.action_id).invocation
                await self._run_command(responder, invocation.add_arguments(submission.values))
            except UserError as error:
                if submission.form is None:
                    raise
                retry_button = responder.build_reply_button("Edit the answers", Reply(form=submission.form))
                await responder.send_error(dispatch.build_error_card(error), [retry_button])

    @asynccontextmanager
    async def _open_responder(self, request: Request) -> AsyncIterator[Responder]:
        responder = Responder(self._contexts, request)
        try:
            yield responder
        except Exception as error:
            try:
                await responder.send_error(dispatch.build_error_card(error))
            except UserError as delivery_error:
                log.warning("A reply was not delivered: %s", delivery_error)

    async def _run_command(
        self,
        responder: Responder,
        invocation: CommandInvocation,
        target: Message | None = None,
        attachments: Sequence[Attachment] = (),
    ) -> None:
        members, request = self._contexts.directory.members, responder.request
        if self._registry.get_command(invocation.command).access is Access.MANAGER:
            members.invalidate_key(request.user_id)
            await members.get_value(request.user_id)  # an outage is reported as such, not as a denial
        context = await self._contexts.from_request(request, target, responder.show_progress)
        await self._send_reply(responder, await execute_typed_command(context, invocation, attachments))

    async def _send_reply(self, responder: Responder, reply: Reply) -> None:
        if reply.form:
            if responder.request.trigger_id:
                with suppress(UserError):
                    await self.modals.open_modal(responder.request, reply.form)
                    return
            # A mention has no trigger, and a slow command's has expired. A button press supplies one.
            await responder.send_cards(
                [Card(reply.form.title)], [responder.build_reply_button("Open the form", reply)]
            )
        elif reply.is_private:
            await responder.send_cards(reply.cards)
        else:
            await responder.send_public_cards(reply.cards)

    async def _release_reply(self, responder: Responder, action_id: str, username: str) -> None:
        request = responder.request
        with self._contexts.replies.claim_reply(action_id, request.user_id, request.channel_id) as reply:
            if not reply.is_private:
                name = (await self._contexts.directory.members.get_value(request.user_id)).name
                reply = replace(reply, cards=add_attribution(reply.cards, name or username))
            await self._send_reply(responder, reply)


def _build_request(payload: Payload, thread_ts: str | None) -> Request:
    channel = payload["channel"]
    return Request(
        payload["user"]["id"],
        channel["id"],
        channel.get("name", ""),
        thread_ts,
        payload.get("response_url"),
        payload.get("trigger_id"),
    )
