"""What a test does as a Telegram user."""

import re
import time

from tests.fakes.telegram.api import BOT, TOKEN, Chat, FakeBotApi

MEMBER_ID, ADMIN_ID, OPERATOR_ID = 11, 12, 13


def build_user(user_id):
    return {"id": user_id, "is_bot": False, "first_name": f"User {user_id}", "username": f"user{user_id}"}


class FakeTelegramServer(FakeBotApi):
    """`chat` is the default group of every action. `by` is a user id."""

    chat = None

    def get_settings(self):
        """Return the environment variables that point a bot at this fake."""
        return {"TELEGRAM_TOKEN": TOKEN, "PIZZABOT_TELEGRAM_API_URL": self.url}

    def create_group(self, chat_id=None, chat_type="supergroup"):
        """Create a group with one admin, and make it the default."""
        self.chat = Chat(chat_id or -(10**12) - next(self.ids), chat_type, {ADMIN_ID: "administrator"})
        self.chats[self.chat.id] = self.chat
        return self.chat

    def open_private_chat(self, user_id=None):
        """Start the bot as `user_id`, or as a new user."""
        user_id = user_id or next(self.ids)
        return self.chats.setdefault(user_id, Chat(user_id, "private"))

    def send_update(self, **content):
        self.updates.append(update := {"update_id": next(self.ids), **content})
        self.notify_waiters()
        return update

    def post_message(self, text, *, by=MEMBER_ID, chat=None, ephemeral=False, age_seconds=0, **fields):
        """Send a message without waiting. `fields` are added to it, such as `reply_to_message`."""
        chat, message_id, sent_time = chat or self.chat, next(self.ids), time.time() - age_seconds
        message = {
            "message_id": message_id,
            "date": int(sent_time),
            "chat": chat.payload,
            "from": build_user(by),
        }
        message |= ({"text": text} if text else {}) | fields
        if ephemeral and chat.id < 0:
            message |= {"message_id": 0, "ephemeral_message_id": message_id}
            self.triggers[message_id] = by, sent_time
        self.messages[chat.id, message_id] = message
        is_hidden = self.has_privacy_mode and chat.id < 0 and chat.statuses.get(BOT["id"]) != "administrator"
        if not is_hidden or ephemeral or not text or f"@{BOT['username']}" in text.split()[0]:
            self.send_update(message=message)
        return message

    def edit_message(self, message, text):
        message |= {"text": text, "edit_date": int(time.time())}
        self.send_update(edited_message=dict(message))

    def upload_document(self, name, content):
        """Return the `document` field of a message."""
        file_id = f"file{next(self.ids)}"
        self.files[file_id] = content
        return {"file_id": file_id, "file_unique_id": file_id, "file_name": name, "file_size": len(content)}

    async def run_command(self, line, *, by=MEMBER_ID, **options):
        """Send `line` and return the answer. As in a client, a command registered as ephemeral is hidden."""
        name = re.match(r"/?(\w*)", line or options["caption"])[1]
        is_ephemeral = any(entry["command"] == name and entry.get("is_ephemeral") for entry in self.commands)
        start_index = len(self.outputs)
        self.post_message(line, by=by, **{"ephemeral": is_ephemeral} | options)
        return await self._wait_for_answer(by, start_index)

    async def answer_prompt(self, prompt, text):
        chat = self.chats[prompt.payload["chat"]["id"]]
        return await self.run_command(text, by=prompt.viewer_id, chat=chat, ephemeral=True)

    async def press_button(self, output, label, *, by=None):
        """Press the button whose label starts with `label`, ignoring a checkbox, and return the answer."""
        button = next(entry for entry in output.buttons if entry["text"].lstrip("✅⬜ ").startswith(label))
        return await self.send_callback(output, button["callback_data"], by=by)

    async def send_callback(self, output, data, *, by=None):
        """Return the answer to a press, or an empty output if the bot only acknowledges it."""
        by, query_id, start_index = (
            by or output.viewer_id or MEMBER_ID,
            f"q{next(self.ids)}",
            len(self.outputs),
        )
        self.triggers[query_id] = by, time.time()
        query = {"id": query_id, "from": build_user(by), "chat_instance": "1", "data": data}
        self.send_update(callback_query=query | {"message": output.payload})
        acknowledgement = await self.wait_for_output(
            lambda entry: entry.method == "answerCallbackQuery" and entry.viewer_id == by, start_index
        )
        if not any(entry.text for entry in self.outputs[start_index:]):
            return acknowledgement
        return await self._wait_for_answer(by, start_index)

    async def send_inline_query(self, draft, *, by=MEMBER_ID):
        query_id = f"i{next(self.ids)}"
        self.send_update(inline_query={"id": query_id, "from": build_user(by), "query": draft, "offset": ""})
        return await self.wait_for_state(lambda: self.inline_answers.get(query_id))

    def set_bot_status(self, status):
        previous_member = self.chat.build_member(BOT["id"])
        self.chat.statuses[BOT["id"]] = status
        change = {"old_chat_member": previous_member, "new_chat_member": self.chat.build_member(BOT["id"])}
        self.send_update(
            my_chat_member={"chat": self.chat.payload, "from": build_user(ADMIN_ID), "date": int(time.time())}
            | change
        )

    def upgrade_group(self):
        """Make the default group a supergroup, which has a new id."""
        old_chat, new_chat = self.chat, self.create_group()
        old_chat.migrated_to = new_chat.id
        self.post_message("", chat=old_chat, migrate_to_chat_id=new_chat.id)
        self.post_message("", migrate_from_chat_id=old_chat.id)

    async def _wait_for_answer(self, user_id, start_index):
        return await self.wait_for_output(
            lambda entry: entry.is_final and entry.viewer_id in (user_id, None), start_index
        )
