"""Routes each update to a handler or to the listener queue."""

import re

from aiogram import types

from handlers.adapters.telegram.account import format_command_name
from handlers.adapters.telegram.chat import Membership
from handlers.adapters.telegram.contexts import ContextFactory, is_chat_member
from handlers.adapters.telegram.inline import InlineHandler
from handlers.adapters.telegram.interactions import InteractionHandler
from handlers.adapters.telegram.messages import Conversation, convert_message, convert_text
from handlers.core import events
from handlers.core.runtime import Runtime
from handlers.core.server_lifecycle import delete_server_data, move_server_data
from services.background import BackgroundTasks

_COMMAND = re.compile(r"/([A-Za-z]\w{0,31})(?:@(\w+))?(?=\s|$)")


class UpdateRouter:
    """Listener events and changes of membership are handled in order; each request runs in its own task."""

    def __init__(self, contexts: ContextFactory) -> None:
        self._contexts, self._runtime = contexts, contexts.runtime
        self._interactions, self._inline = InteractionHandler(contexts), InlineHandler(contexts)
        commands = [command for command in self._runtime.registry.commands.values() if command.is_listed]
        names = {
            "analyse",
            "analyze",
            *(name for entry in commands for name in (entry.name, entry.group_name)),
        }
        self._command_names = {format_command_name(name): name for name in names}
        self.tasks = BackgroundTasks()

    async def route_update(self, update: types.Update) -> None:
        """Handle `update`, or start the task that does."""
        if update.message:
            await self._route_message(update.message)
        elif update.edited_message and not _COMMAND.match(convert_text(update.edited_message)):
            self._submit_message(events.MessageEdited, update.edited_message)
        elif update.callback_query:
            self.tasks.start_task(self._interactions.handle_press(update.callback_query))
        elif update.inline_query:
            self.tasks.start_task(self._inline.handle_query(update.inline_query))
        elif change := update.my_chat_member:
            self._contexts.admin_ids.invalidate_key(change.chat.id)
            if change.chat.id < 0 and not is_chat_member(change.new_chat_member):
                await delete_server_data(self._runtime, Conversation(change.chat.id).server_id)

    async def _route_message(self, message: types.Message) -> None:
        chat_id = message.chat.id
        if message.migrate_to_chat_id or message.migrate_from_chat_id:
            old_chat_id, new_chat_id = message.migrate_from_chat_id, message.migrate_to_chat_id
            await migrate_group(self._runtime, old_chat_id or chat_id, new_chat_id or chat_id)
        for user in message.new_chat_members or ():
            self._contexts.join_times[chat_id, user.id] = message.date
        is_private = chat_id > 0 or message.ephemeral_message_id is not None
        text = convert_text(message)
        if message.from_user is None or (
            message.via_bot and message.via_bot.id == self._contexts.account.id and is_private
        ):
            return
        if (match := _COMMAND.match(text)) and not message.forward_origin:
            if (line := self._build_command_line(match, is_private)) is not None:
                self.tasks.start_task(self._interactions.handle_command(message, line))
        elif not is_private:
            self._submit_message(events.MessageCreated, message)
        elif text or message.photo or message.document:
            self.tasks.start_task(self._interactions.handle_text(message))

    def _build_command_line(self, match: re.Match[str], is_private: bool) -> str | None:
        """Return the line in the core's syntax, or None if the command may be another bot's."""
        word, username = match[1].lower(), (match[2] or "").lower()
        if username and username != (self._contexts.account.username or "").lower():
            return None
        if word not in self._command_names and not (username or is_private):
            return None
        return (
            "help" if word == "start" else self._command_names.get(word, word) + match.string[match.end() :]
        )

    def _submit_message(
        self, event_type: type[events.MessageCreated | events.MessageEdited], message: types.Message
    ) -> None:
        author, conversation = message.sender_chat or message.from_user, Conversation.from_message(message)
        has_content = message.text or message.caption or message.photo or message.document
        if author and has_content and conversation.is_group and message.ephemeral_message_id is None:
            context = self._contexts.build_context(conversation, Membership(author.id))
            event = event_type(context, convert_message(self._contexts.api, message))
            self._runtime.listener_queue.submit_event(event)


async def migrate_group(runtime: Runtime, old_chat_id: int, new_chat_id: int) -> None:
    """Keep the settings and listings of a group that has become a supergroup."""
    old_id, new_id = Conversation(old_chat_id).server_id, Conversation(new_chat_id).server_id
    await move_server_data(runtime, old_id, new_id, {old_id: new_id})
