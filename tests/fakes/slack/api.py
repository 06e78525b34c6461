"""Slack's side of the fake: the workspace, the Web API, response URLs and files."""

import itertools
import json
import time
from dataclasses import dataclass, field

from aiohttp import web

from handlers.adapters.slack.manifest import BOT_SCOPES
from tests.fakes.loopback import LoopbackServer
from tests.fakes.slack import rules

BOT_TOKEN, APP_TOKEN = "xoxb-made-up-for-the-fake", "xapp-made-up-for-the-fake"
TEAM_ID, BOT_ID = "T100", "UBOT"
MEMBER_ID, ADMIN_ID, OPERATOR_ID, GUEST_ID = "UMEMBER", "UADMIN", "UOPERATOR", "UGUEST"
MAX_RESPONSES, PAGE_SIZE = 5, 3


class ApiError(Exception):
    """The argument is Slack's error code."""


@dataclass
class Channel:
    id: str
    is_private: bool = False
    member_ids: set = field(default_factory=lambda: {BOT_ID, MEMBER_ID, ADMIN_ID, OPERATOR_ID})
    messages: dict = field(default_factory=dict)  # by ts

    @property
    def payload(self):
        return {"id": self.id, "name": f"channel-{self.id.lower()}", "is_private": self.is_private}


@dataclass
class Output:
    """A message or modal of the bot. `viewer_id` is the only user who sees it, or None if it is public."""

    route: str
    channel_id: str
    viewer_id: str | None
    payload: dict
    response_id: str | None = None

    @property
    def text(self):
        return rules.extract_text(self.payload["blocks"])

    @property
    def controls(self):
        """(label, block, element) of each button and menu."""
        return [
            ((element.get("text") or block["text"])["text"], block, element)
            for block in self.payload["blocks"]
            for element in rules.iter_nodes(block)
            if element.get("type") in ("button", "multi_static_select")
        ]

    @property
    def labels(self):
        return [label for label, _, _ in self.controls]

    @property
    def is_modal(self):
        return self.route.startswith("views.")

    @property
    def is_final(self):
        return self.labels != ["Cancel"] and self.route != "views.update"


class FakeWebApi(LoopbackServer):
    """A method named `call_<group>_<name>` implements the Web API method; any other one succeeds."""

    def __init__(self):
        super().__init__()
        self.app.router.add_post("/api/{method}", self._serve_method)
        self.app.router.add_post("/respond/{id}", self._serve_response)
        self.app.router.add_route("*", "/files/{id}", self._serve_file)
        self.users = {
            MEMBER_ID: {},
            OPERATOR_ID: {},
            BOT_ID: {},
            ADMIN_ID: {"is_admin": True},
            GUEST_ID: {"is_restricted": True},
        }
        self.channels, self.files, self.shared_files, self.reactions = {}, {}, [], set()
        self.responses, self.triggers = (
            {},
            {},
        )  # by id: [user id, channel id, use count]; (user id, channel id)
        self.ids = itertools.count(100)
        self.tokens, self.scopes = (BOT_TOKEN, APP_TOKEN), list(BOT_SCOPES)
        self.validates_requests = True

    def generate_ts(self, age_seconds=0):
        return f"{int(time.time() - age_seconds)}.{next(self.ids):06}"

    async def _serve_method(self, request):
        method, form = request.match_info["method"], {**request.query, **await request.post()}
        self.requests.append((method, form))
        if (response := self.pop_failure(method)) is not None:
            return response
        try:
            if request.headers["Authorization"] != f"Bearer {self.tokens[method == 'apps.connections.open']}":
                raise ApiError("invalid_auth")
            self._reject_violations(method, rules.list_argument_violations, method, form, self.scopes)
            arguments = {
                key: json.loads(value) if key in ("blocks", "view", "files") else value
                for key, value in form.items()
            }
            handler = getattr(self, "call_" + method.replace(".", "_").lower(), None)
            result = {"ok": True} | (handler(**arguments) or {} if handler else {})
        except ApiError as error:
            result = {"ok": False, "error": str(error)}
        self.notify_waiters()
        return web.json_response(result, headers={"x-oauth-scopes": ",".join(self.scopes)})

    async def _serve_response(self, request):
        response_id, message = request.match_info["id"], await request.json()
        state = user_id, channel_id, use_count = self.responses[response_id]
        state[2] += 1
        if use_count >= MAX_RESPONSES:
            self.violations.append("a response_url was used more than five times")
        if (response := self.pop_failure("response_url")) is not None:
            return response
        try:
            viewer_id = None if message.get("response_type") == "in_channel" else user_id
            self._record_message("response_url", channel_id, viewer_id, message, response_id)
        except ApiError as error:
            return web.Response(status=400, text=str(error))
        return web.Response(text="ok")

    async def _serve_file(self, request):
        if request.method == "POST":
            self.files[request.match_info["id"]] = await request.read()
            return web.Response(text="OK")
        self.requests.append(("download", dict(request.match_info)))
        if request.headers.get("Authorization") != f"Bearer {BOT_TOKEN}":
            return web.Response(status=403)
        return web.Response(body=self.files[request.match_info["id"]])

    def _reject_violations(self, route, list_violations, *arguments):
        if self.validates_requests and (violations := list_violations(*arguments)):
            self.violations += [f"{route}: {violation}" for violation in violations]
            raise ApiError("invalid_arguments")

    def _record_message(self, route, channel_id, viewer_id, message, response_id=None):
        self._reject_violations(route, rules.list_message_violations, message)
        self.record_output(Output(route, channel_id, viewer_id, message, response_id))

    def _get_channel(self, channel_id, *, needs_membership=True):
        channel = self.channels.get(channel_id)
        if channel is None or (channel.is_private and BOT_ID not in channel.member_ids):
            raise ApiError("channel_not_found")
        if needs_membership and BOT_ID not in channel.member_ids:
            raise ApiError("not_in_channel")
        return channel

    def _build_user(self, user_id):
        return {"id": user_id, "team_id": TEAM_ID, "name": user_id[1:].lower()} | self.users.get(user_id, {})

    def call_auth_test(self):
        return {"team_id": TEAM_ID, "team": "Campus", "user_id": BOT_ID, "url": "https://campus.slack.com/"}

    def call_apps_connections_open(self):
        return {"url": f"{self.url.replace('http', 'ws')}/socket"}

    def call_users_info(self, user):
        return {"user": self._build_user(user)}

    def call_users_list(self, cursor=0, **_):
        return _paginate_items("members", list(map(self._build_user, self.users)), cursor, PAGE_SIZE)

    def call_users_conversations(self, user=BOT_ID, cursor=0, limit=100, **_):
        channels = [
            channel.payload
            for channel in self.channels.values()
            if user in channel.member_ids
            and not channel.id.startswith("D")
            and (BOT_ID in channel.member_ids or not channel.is_private)
        ]
        return _paginate_items("channels", channels, cursor, limit)

    def call_conversations_info(self, channel):
        return {"channel": self._get_channel(channel, needs_membership=False).payload}

    def call_conversations_members(self, channel, cursor=0, **_):
        return _paginate_items(
            "members",
            sorted(self._get_channel(channel, needs_membership=False).member_ids),
            cursor,
            PAGE_SIZE,
        )

    def call_conversations_open(self, users):
        return {
            "channel": self.channels.setdefault(
                f"D{users}", Channel(f"D{users}", True, {BOT_ID, users})
            ).payload
        }

    def call_conversations_history(self, channel, cursor=0, limit=100):
        messages = sorted(
            self._get_channel(channel).messages.values(), key=lambda entry: entry["ts"], reverse=True
        )
        top_level = [entry for entry in messages if entry.get("thread_ts", entry["ts"]) == entry["ts"]]
        return _paginate_items("messages", top_level, cursor, limit)

    def call_conversations_replies(self, channel, ts, **_):
        if ts not in (messages := self._get_channel(channel).messages):
            raise ApiError("thread_not_found")
        return {
            "messages": [entry for entry in messages.values() if ts in (entry["ts"], entry.get("thread_ts"))]
        }

    def call_chat_postmessage(self, channel, **message):
        message |= {"ts": (ts := self.generate_ts()), "user": BOT_ID, "bot_id": "BBOT"}
        self._get_channel(channel).messages[ts] = message
        self._record_message(
            "chat.postMessage", channel, channel[1:] if channel.startswith("D") else None, message
        )
        return {"ts": ts}

    def call_chat_postephemeral(self, channel, user, **message):
        self._record_message("chat.postEphemeral", self._get_channel(channel).id, user, message)

    def call_chat_update(self, channel, ts, **message):
        if ts not in (messages := self._get_channel(channel).messages):
            raise ApiError("message_not_found")
        messages[ts] = messages[ts] | message
        self._record_message("chat.update", channel, None, messages[ts])

    def call_reactions_add(self, channel, timestamp, name):
        if (channel, timestamp, name) in self.reactions:
            raise ApiError("already_reacted")
        self.reactions.add((channel, timestamp, name))

    def call_reactions_remove(self, channel, timestamp, name):
        self.reactions.discard((channel, timestamp, name))

    def call_files_getuploadurlexternal(self, **_):
        file_id = f"F{next(self.ids)}"
        return {"file_id": file_id, "upload_url": f"{self.url}/files/{file_id}"}

    def call_files_completeuploadexternal(self, files, channel_id=None, **_):
        self.shared_files += [(channel_id, self.files[entry["id"]]) for entry in files]

    def call_views_open(self, trigger_id, view):
        user_id, channel_id = self.triggers.pop(trigger_id, (None, None))
        if user_id is None:  # used already; a test injects an expiry, which must not depend on machine load
            raise ApiError("expired_trigger_id")
        self._reject_violations("views.open", rules.list_view_violations, view)
        self.record_output(Output("views.open", channel_id, user_id, view | {"id": f"V{next(self.ids)}"}))

    def call_views_update(self, view_id, view):
        self._reject_violations("views.update", rules.list_view_violations, view)
        opened = next(output for output in self.outputs if output.payload.get("id") == view_id)
        self.record_output(
            Output("views.update", opened.channel_id, opened.viewer_id, view | {"id": view_id})
        )


def _paginate_items(key, items, cursor, page_size):
    end = int(cursor) + int(page_size)
    return {
        key: items[int(cursor) : end],
        "response_metadata": {"next_cursor": str(end) if end < len(items) else ""},
    }
