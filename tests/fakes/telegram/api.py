"""The Bot API's side of the fake: chats, update delivery and the methods that the bot calls."""

import itertools
import re
import time
from contextlib import suppress
from dataclasses import dataclass, field

from aiohttp import web

from tests.fakes.loopback import LoopbackServer
from tests.fakes.telegram import rules

TOKEN = "4242:made-up-token-for-the-loopback-fake"
BOT = {"id": 4242, "is_bot": True, "first_name": "Pizzabot", "username": "pizza_test_bot"}
EPHEMERAL_WINDOW_SECONDS = 15


def build_required_fields(type_name):
    """Return 0 or False for each required field of the type."""
    fields = rules.load_specification()[type_name]["annotations"]
    return {
        entry["name"]: 0 if entry["type"] == "Integer" else False for entry in fields if entry["required"]
    }


class ApiError(Exception):
    def __init__(self, status, description, **parameters):
        self.status, self.description, self.parameters = status, description, parameters

    def build_response(self):
        body = {"ok": False, "error_code": self.status, "description": self.description}
        return web.json_response(body | {"parameters": self.parameters}, status=self.status)


@dataclass
class Chat:
    id: int
    type: str = "supergroup"
    statuses: dict = field(default_factory=dict)  # by user id; "member" if absent
    migrated_to: int | None = None

    @property
    def payload(self):
        return {"id": self.id, "type": self.type, **({"title": "Campus"} if self.id < 0 else {})}

    def build_member(self, user_id):
        """Administrators and muted members have every right disabled."""
        status = self.statuses.get(user_id, "member")
        type_name = {"administrator": "Administrator", "restricted": "Restricted", "kicked": "Banned"}.get(
            status
        )
        defaults = build_required_fields(f"ChatMember{type_name or 'Member'}")
        user = {"id": user_id, "is_bot": user_id == BOT["id"], "first_name": "Member"}
        return (
            defaults
            | {"status": status, "user": user}
            | ({"is_member": True} if status == "restricted" else {})
        )


@dataclass
class Output:
    """A message or alert of the bot. `viewer_id` is the only user who sees it, or None if it is public."""

    method: str
    viewer_id: int | None
    payload: dict
    file: bytes = b""

    @property
    def text(self):
        return self.payload.get("text", "")

    @property
    def buttons(self):
        return [
            button
            for row in self.payload.get("reply_markup", {}).get("inline_keyboard", ())
            for button in row
        ]

    @property
    def labels(self):
        return [button["text"] for button in self.buttons]

    @property
    def is_prompt(self):
        return self.payload.get("reply_markup", {}).get("force_reply", False)

    @property
    def is_final(self):
        is_progress = self.text.startswith("Working on it") or (
            self.labels == ["Cancel"] and not self.is_prompt
        )
        return bool(self.text) and not is_progress

    @property
    def mentions(self):
        return rules.list_mentions(self.text, self.payload.get("entities", ()))


class FakeBotApi(LoopbackServer):
    """A method named `call_<snake_case>` implements the Bot API method; any other one returns True."""

    def __init__(self):
        super().__init__()
        self.app.router.add_post("/bot{token}/{method}", self._serve_method)
        self.app.router.add_get(f"/file/bot{TOKEN}/{{file_id}}", self._serve_file)
        self.chats, self.messages, self.files, self.reactions = {}, {}, {}, {}
        self.updates, self.commands, self.inline_answers = [], [], {}
        self.triggers = {}  # by ephemeral message id or callback query id: (user id, time of sending)
        self.ids = itertools.count(100)
        self.token, self.has_privacy_mode, self.validates_requests = TOKEN, False, True

    async def _serve_method(self, request):
        method = request.match_info["method"]
        parameters = rules.decode_parameters(method, await request.post())
        self.requests.append((method, parameters))
        self.notify_waiters()
        try:
            if request.match_info["token"] != self.token:
                raise ApiError(401, "Unauthorized")
            if (response := self.pop_failure(method)) is not None:
                return response
            if self.validates_requests and (violations := rules.list_violations(method, parameters)):
                self.violations += violations
                raise ApiError(400, "Bad Request: invalid parameters")
            if method == "getUpdates":
                result = await self._wait_for_updates(**parameters)
            else:
                self._require_chat(parameters.get("chat_id"))
                handler = getattr(self, "call_" + re.sub("[A-Z]", r"_\g<0>", method).lower(), None)
                result = handler(**parameters) if handler else True
        except ApiError as error:
            return error.build_response()
        self.notify_waiters()
        return web.json_response({"ok": True, "result": result})

    async def _serve_file(self, request):
        return web.Response(body=self.files[request.match_info["file_id"]])

    async def _wait_for_updates(self, offset=0, timeout=0, limit=100, **_):  # noqa: ASYNC109
        self.updates[:] = [update for update in self.updates if update["update_id"] >= offset]
        with suppress(TimeoutError):
            await self.wait_for_state(lambda: self.updates, timeout)
        return self.updates[:limit]

    def _require_chat(self, chat_id):
        if chat_id is None:
            return
        if chat_id not in self.chats:
            raise ApiError(403, "Forbidden: bot can't initiate conversation with a user")
        if new_id := self.chats[chat_id].migrated_to:
            raise ApiError(
                400, "Bad Request: group chat was upgraded to a supergroup", migrate_to_chat_id=new_id
            )
        if self.chats[chat_id].statuses.get(BOT["id"]) == "kicked":
            raise ApiError(403, "Forbidden: bot was kicked from the supergroup chat")

    def call_get_me(self):
        return (
            build_required_fields("BotFullInfo")
            | BOT
            | {"can_read_all_group_messages": not self.has_privacy_mode}
        )

    def call_get_webhook_info(self):
        return {"url": "", "has_custom_certificate": False, "pending_update_count": 0}

    def call_set_my_commands(self, commands):
        self.commands = commands
        return True

    def call_get_my_commands(self):
        return self.commands

    def call_get_chat(self, chat_id):
        gift_types = {"accepted_gift_types": build_required_fields("AcceptedGiftTypes")}
        return build_required_fields("ChatFullInfo") | self.chats[chat_id].payload | gift_types

    def call_get_chat_member(self, chat_id, user_id):
        return self.chats[chat_id].build_member(user_id)

    def call_get_chat_administrators(self, chat_id):
        chat = self.chats[chat_id]
        return [
            chat.build_member(user_id)
            for user_id, status in chat.statuses.items()
            if status == "administrator"
        ]

    def call_get_file(self, file_id):
        return {"file_id": file_id, "file_unique_id": file_id, "file_path": file_id}

    def call_send_message(self, **parameters):
        return self._store_message("sendMessage", b"", **parameters)

    def call_send_photo(self, photo, **parameters):
        return self._store_message("sendPhoto", photo, **parameters)

    def call_send_document(self, document, **parameters):
        return self._store_message("sendDocument", document, **parameters)

    def call_edit_message_text(self, chat_id, message_id, **content):
        return self._edit_message((chat_id, message_id), content)

    def call_edit_ephemeral_message_text(self, chat_id, receiver_user_id, ephemeral_message_id, **content):
        return bool(self._edit_message((chat_id, ephemeral_message_id), content))

    def call_set_message_reaction(self, chat_id, message_id, reaction=()):
        self.reactions[chat_id, message_id] = [entry["emoji"] for entry in reaction]
        return True

    def call_answer_callback_query(self, callback_query_id, text="", **_):
        self.record_output(Output("answerCallbackQuery", self.triggers[callback_query_id][0], {"text": text}))
        return True

    def call_answer_inline_query(self, inline_query_id, **answer):
        self.inline_answers[inline_query_id] = answer
        return True

    def _store_message(
        self, method, file, chat_id, ephemeral_message_parameters=None, reply_parameters=None, **content
    ):
        chat, reply, message_id = self.chats[chat_id], reply_parameters or {}, next(self.ids)
        message = {"message_id": message_id, "date": int(time.time()), "chat": chat.payload, "from": BOT}
        message |= {key: content[key] for key in ("text", "entities", "reply_markup") if key in content}
        if topic_id := content.get("message_thread_id"):
            message |= {"message_thread_id": topic_id, "is_topic_message": True}
        if replied := self.messages.get((chat_id, reply.get("message_id"))):
            message["reply_to_message"] = replied
        if parameters := ephemeral_message_parameters:
            self._require_ephemeral_right(chat, parameters, reply)
            receiver = {"id": parameters["receiver_user_id"], "is_bot": False, "first_name": "Member"}
            message |= {"message_id": 0, "ephemeral_message_id": message_id, "receiver_user": receiver}
        self.messages[chat_id, message_id] = message
        self.record_output(Output(method, _get_viewer_id(message), message, file))
        return message

    def _require_ephemeral_right(self, chat, parameters, reply):
        trigger_id = parameters.get("callback_query_id") or reply.get("ephemeral_message_id")
        if trigger_id is None and chat.statuses.get(BOT["id"]) == "administrator":
            return
        user_id, sent_time = self.triggers.get(trigger_id, (None, 0))
        if chat.id > 0 or user_id != parameters["receiver_user_id"]:
            self.violations.append("an ephemeral message without a trigger, from a bot that is no admin")
        if time.time() - sent_time > EPHEMERAL_WINDOW_SECONDS:
            raise ApiError(400, "Bad Request: the ephemeral message can no longer be replied to")

    def _edit_message(self, key, content):
        if key not in self.messages:
            raise ApiError(400, "Bad Request: message to edit not found")
        previous, names = self.messages[key], ("text", "entities", "reply_markup")
        message = {name: value for name, value in previous.items() if name not in names}
        message |= {name: content[name] for name in names if name in content}
        if message == previous:
            raise ApiError(400, "Bad Request: message is not modified")
        self.messages[key] = message
        self.record_output(Output("edit", _get_viewer_id(message), message))
        return message


def _get_viewer_id(message):
    chat_id = message["chat"]["id"]
    return chat_id if chat_id > 0 else message.get("receiver_user", {}).get("id")
