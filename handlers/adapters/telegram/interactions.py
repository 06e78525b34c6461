"""Handles commands, button presses and answers to prompts."""

import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager
from dataclasses import replace

from aiogram import methods, types

from common.errors import PermissionDeniedError, UserError
from handlers.adapters.telegram.api import ChatUnavailableError
from handlers.adapters.telegram.contexts import ContextFactory
from handlers.adapters.telegram.messages import (
    Conversation,
    convert_message,
    convert_text,
    get_replied_message,
)
from handlers.adapters.telegram.prompts import PROMPT_PREFIX, Prompt, create_prompt_store
from handlers.adapters.telegram.render import HEADING_ACTION_ID
from handlers.adapters.telegram.responder import Responder
from handlers.adapters.telegram.sender import Destination, MessageHandle
from handlers.core import dispatch
from handlers.core.action_ids import ExpiredActionError
from handlers.core.cards import Button, Card, CommandInvocation, Link, Reply
from handlers.core.command import Access
from handlers.core.messages import Attachment, Message
from handlers.core.platform import Capability
from handlers.core.reply_store import HELD_REPLY_PREFIX, add_attribution
from handlers.core.typed_commands import ANALYSE_COMMAND, execute_typed_command, parse_typed_command

log = logging.getLogger(__name__)


class InteractionHandler:
    """Each public method sends exactly one response, which is an error card if the request fails."""

    def __init__(self, contexts: ContextFactory) -> None:
        self._contexts, self._registry = contexts, contexts.runtime.registry
        self._prompts = create_prompt_store()

    async def handle_command(self, message: types.Message, line: str) -> None:
        """Run the command `line`, on the message that `message` replies to if there is one."""
        async with self._open_responder(message, Conversation.from_message(message)) as responder:
            self._prompts.pop((message.chat.id, responder.user.id), None)
            target = self._convert_target(message)
            invocation = parse_typed_command(self._registry, line, target)
            if message.sender_chat and message.ephemeral_message_id is None:
                await self._request_identity(message, invocation)
                return
            attachments = convert_message(self._contexts.api, message).attachments
            await self._run_command(
                responder, invocation, target, attachments or (target.attachments if target else ())
            )

    async def handle_text(self, message: types.Message) -> None:
        """Handle private text that is not a command: the answer to a prompt, or else text to analyse."""
        async with self._open_responder(message, Conversation.from_message(message)) as responder:
            if prompt := self._prompts.get((message.chat.id, responder.user.id)):
                await self._advance_prompt(responder, prompt, prompt.apply_answer(convert_text(message)))
            elif responder.conversation.is_group:
                raise UserError("No question is waiting for an answer. Run the command again.")
            else:
                target = convert_message(self._contexts.api, message)
                arguments = {"text": target.text, "message_id": target.id}
                await self._run_command(responder, CommandInvocation(ANALYSE_COMMAND, arguments), target)

    async def handle_press(self, query: types.CallbackQuery) -> None:
        """Run the action of a pressed button. The data is untrusted, because a client can forge it."""
        message, action_id = query.message, query.data or ""
        conversation = Conversation.from_message(message) if message else Conversation(query.from_user.id)
        async with self._open_responder(query, conversation) as responder:
            if action_id == HEADING_ACTION_ID:
                return
            if action_id.startswith(PROMPT_PREFIX):
                _, token, label = f"{action_id}::".split(":")[:3]
                prompt = self._prompts.get((conversation.chat_id, query.from_user.id))
                if prompt is None or prompt.token != token:
                    raise ExpiredActionError
                await self._advance_prompt(responder, prompt, prompt.apply_button(label))
                return
            if message:
                handle = MessageHandle(message.chat.id, message.message_id)
                responder.origin = self._contexts.origins.get(handle, conversation)
            target = self._convert_target(message) if isinstance(message, types.Message) else None
            if action_id.startswith(HELD_REPLY_PREFIX):
                await self._release_reply(responder, action_id, target)
                return
            action = self._contexts.renderer.codec.decode_action(action_id)
            if action.replaces:
                responder.enable_replacement()
            await self._run_command(responder, action.invocation, target)

    @asynccontextmanager
    async def _open_responder(
        self, trigger: types.Message | types.CallbackQuery, conversation: Conversation
    ) -> AsyncIterator[Responder]:
        async with aclosing(Responder(self._contexts, trigger, conversation)) as responder:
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
        target: Message | None,
        attachments: Sequence[Attachment] = (),
    ) -> None:
        contexts, origin = self._contexts, responder.origin
        command = self._registry.get_command(invocation.command)
        await self._require_membership(responder)
        if command.access is Access.MANAGER:
            contexts.admin_ids.invalidate_key(origin.chat_id)
        membership = await contexts.fetch_membership(origin, responder.user)
        context = contexts.build_context(origin, membership, target, responder.show_progress)
        reply = await execute_typed_command(context, invocation, attachments)
        # A control such as Remind me promises a later direct message, without trying to send one now.
        if Capability.DIRECT_MESSAGES in command.requires and not command.is_listed and reply.is_private:
            reply = replace(reply, cards=[*reply.cards, *await self._check_private_chat(responder.user)])
        await self._send_reply(responder, reply, target)

    async def _send_reply(self, responder: Responder, reply: Reply, target: Message | None) -> None:
        if reply.form:
            await self._send_prompt(responder, Prompt(reply.form, responder.origin, target))
        elif reply.is_private:
            await responder.send_cards(reply.cards)
        else:
            membership = await self._contexts.fetch_membership(responder.origin, responder.user)
            await self._contexts.require_posting_permission(responder.origin, membership)
            await responder.send_public_cards(reply.cards)

    async def _release_reply(self, responder: Responder, action_id: str, target: Message | None) -> None:
        await self._require_membership(responder)
        with self._contexts.replies.claim_reply(
            action_id, responder.user_id, responder.origin.channel_id
        ) as reply:
            if not reply.is_private:
                reply = replace(reply, cards=add_attribution(reply.cards, responder.user.full_name))
            await self._send_reply(responder, reply, target)

    async def _send_prompt(self, responder: Responder, prompt: Prompt) -> None:
        message = self._contexts.renderer.render_cards(
            [prompt.build_card()], prompt.build_buttons(), is_prompt=True
        )
        try:
            handle = await responder.send_prompt(message)
        except ChatUnavailableError:
            await responder.send_notice(Reply(form=prompt.form))
        else:
            self._prompts[handle.chat_id, responder.user.id] = replace(prompt, handle=handle)

    async def _advance_prompt(self, responder: Responder, prompt: Prompt, next_prompt: Prompt | None) -> None:
        del self._prompts[responder.conversation.chat_id, responder.user.id]
        responder.origin = prompt.origin
        if next_prompt and next_prompt.is_complete:
            try:
                await self._run_command(responder, next_prompt.build_invocation(), prompt.target_message)
            except UserError as error:
                retry_button = responder.build_reply_button("Edit the answers", Reply(form=next_prompt.form))
                await responder.send_error(dispatch.build_error_card(error), [retry_button])
        elif next_prompt:
            await self._send_prompt(responder, next_prompt)
        if prompt.handle:
            await self._contexts.sender.delete_message(prompt.handle)

    async def _require_membership(self, responder: Responder) -> None:
        """A request from a private chat does not prove that the user is still in the group."""
        chat_id = responder.origin.chat_id
        if chat_id != responder.conversation.chat_id and not await self._contexts.fetch_member(
            chat_id, responder.user.id
        ):
            raise PermissionDeniedError("This belongs to a group that you are no longer in.")

    async def _request_identity(self, message: types.Message, invocation: CommandInvocation) -> None:
        """An anonymous admin's message names no user, but a button press does."""
        card = Card(
            "You are posting anonymously",
            "Press the button to run this command as yourself. Only you see the answer.",
            controls=[Button("Run the command", invocation)],
        )
        target = get_replied_message(message) or message  # a press delivers the message that is replied to
        destination = Destination(
            Conversation.from_message(message),
            reply_to=types.ReplyParameters(message_id=target.message_id),
            is_silent=True,
        )
        await self._contexts.sender.send_text(destination, self._contexts.renderer.render_cards([card]))

    async def _check_private_chat(self, user: types.User) -> list[Card]:
        """Return a warning card if the bot cannot send `user` a direct message."""
        try:
            await self._contexts.api.call_method(methods.SendChatAction(chat_id=user.id, action="typing"))
        except ChatUnavailableError:
            link = Link("Open the private chat", self._contexts.private_chat_url)
            return [Card("One more step", [link, " and press Start. Until then the bot cannot message you."])]
        except UserError:
            pass  # the command has succeeded
        return []

    def _convert_target(self, message: types.Message) -> Message | None:
        replied = get_replied_message(message)
        return convert_message(self._contexts.api, replied) if replied else None
