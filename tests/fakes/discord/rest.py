"""The fake server's REST API."""

import json
import time
from dataclasses import dataclass

from aiohttp import web

from tests.fakes.discord import fixtures, rules
from tests.fakes.discord.exchange import DEADLINE_SECONDS, TOKEN_LIFETIME_SECONDS
from tests.fakes.discord.fixtures import build_message, generate_snowflake, get_visible_parts

TOKEN = "made-up.token.for-tests"
_CALLBACKS = {4: "message", 5: "defer", 6: "defer", 7: "update", 8: "choices", 9: "modal"}


@dataclass
class Request:
    method: str
    path: str  # without /api/v10
    body: object
    files: dict
    query: dict
    status: int = 0


def build_error(status, code, message):
    return status, {"code": code, "message": message}


class Rest:
    def __init__(self, gateway, enforce_deadline):
        self._gateway = gateway
        self._deadline = DEADLINE_SECONDS if enforce_deadline else TOKEN_LIFETIME_SECONDS
        self.application = dict(fixtures.APPLICATION)
        self.session_limit = {"total": 1000, "remaining": 1000, "reset_after": 0, "max_concurrency": 1}
        self.requests = []
        self.commands = []
        self.exchanges = {}  # by token
        self.messages = {}  # those that everyone in their channel sees, by id
        self.reactions = set()  # the bot's, as (message id, emoji)
        self.scheduled_events = {}  # by id
        self.members = {
            person.id: person for person in (fixtures.MANAGER, fixtures.OWNER)
        }  # others: no roles
        self._faults = []

    def inject_failure(self, path_part, status, code=0, times=1):
        self._faults += [(path_part, status, code)] * times

    async def handle_request(self, request):
        recorded = Request(
            request.method, "/" + request.match_info["path"], *await _read_body(request), dict(request.query)
        )
        self.requests.append(recorded)
        authorised = request.headers.get("Authorization", f"Bot {TOKEN}") == f"Bot {TOKEN}"
        recorded.status, response = (
            self._route_request(recorded) if authorised else build_error(401, 0, "401: Unauthorized")
        )
        if response is None:
            return web.Response(status=recorded.status)
        # Not json_response(): it appends a charset, and discord.py then hands back unparsed text.
        # Without Via, discord.py takes a 429 for a ban by Cloudflare.
        headers = {"Content-Type": "application/json", "Via": "1.1 fake"}
        return web.Response(status=recorded.status, body=json.dumps(response).encode(), headers=headers)

    def _route_request(self, recorded):
        if fault := next((fault for fault in self._faults if fault[0] in recorded.path), None):
            self._faults.remove(fault)
            return fault[1], {"code": fault[2], "message": "Fault", "retry_after": 0.2, "global": False}
        if isinstance(recorded.body, dict) and not rules.is_within_limits(
            recorded.body.get("data") or recorded.body
        ):
            return build_error(400, 50035, "Invalid Form Body")
        route = [recorded.method, *recorded.path.split("/")[1:]]
        response = (
            self._handle_interactions(route, recorded)
            or self._handle_channels(route, recorded)
            or self._handle_events(route, recorded)
            or self._handle_account(route, recorded)
        )
        return response or build_error(
            404, 0, f"The fake server has no route for {recorded.method} {recorded.path}"
        )

    def _handle_account(self, route, recorded):
        match route:
            case ["GET", "users", "@me"]:
                return 200, fixtures.BOT.user
            case ["GET", "applications", "@me"] | ["GET", "oauth2", "applications", "@me"]:
                return 200, self.application
            case ["GET", "gateway", "bot"]:
                return 200, {"url": self._gateway.url, "shards": 1, "session_start_limit": self.session_limit}
            case ["PUT", "applications", app_id, "commands"]:
                self.commands = [
                    {"id": generate_snowflake(), "application_id": app_id, "description": ""} | c
                    for c in recorded.body
                ]
                return 200, self.commands
            case ["GET", "applications", _, "commands"]:
                return 200, self.commands
            case ["GET", "users", "@me", "guilds"]:
                return 200, [
                    {"id": fixtures.GUILD_ID, "name": "Test server", "permissions": str(fixtures.EVERYONE)}
                ]
            case ["GET", "guilds", _, "members", user_id]:
                return 200, self.members.get(user_id, fixtures.Person(user_id)).member
            case ["POST", "users", "@me", "channels"]:
                return 200, fixtures.CHANNELS[fixtures.DM_ID]
        return None

    def _handle_interactions(self, route, recorded):
        match route:
            case ["POST", "interactions", id_, token, "callback"]:
                return self._handle_first_response(id_, self.exchanges[token], recorded)
            case ["POST", "webhooks", _, token] | ["PATCH", "webhooks", _, token, "messages", _]:
                exchange = self.exchanges[token]
                if not exchange.replies or time.monotonic() - exchange.started > TOKEN_LIFETIME_SECONDS:
                    return build_error(401, 50027, "Invalid Webhook Token")
                if recorded.method == "POST":
                    exchange.add_reply("followup", recorded.body, recorded.files)
                    return 200, build_message(recorded.body, channel_id=exchange.channel_id)
                exchange.message |= get_visible_parts(recorded.body)
                exchange.add_reply("edit", recorded.body, recorded.files)
                return 200, exchange.message
        return None

    def _handle_first_response(self, id_, exchange, recorded):
        kind, data = recorded.body["type"], recorded.body.get("data") or {}
        if exchange.replies:
            return build_error(400, 40060, "Interaction has already been acknowledged")
        if time.monotonic() - exchange.started > self._deadline:
            return build_error(404, 10062, "Unknown interaction")
        if kind in (4, 5):
            exchange.message = build_message(data, channel_id=exchange.channel_id)
        elif kind == 7:
            exchange.message |= get_visible_parts(data)
        exchange.add_reply(_CALLBACKS[kind], data, recorded.files)
        resource = {"type": kind} | ({"message": exchange.message} if kind in (4, 5, 7) else {})
        return 200, {"interaction": {"id": id_, "type": 4 if kind == 8 else 2}, "resource": resource}

    def _handle_channels(self, route, recorded):
        match route:
            case ["GET", "channels", id_]:
                return (
                    (200, fixtures.CHANNELS[id_])
                    if id_ in fixtures.CHANNELS
                    else build_error(404, 10003, "Unknown Channel")
                )
            case ["POST", "channels", id_, "messages"]:
                message = build_message(recorded.body, channel_id=id_)
                self.messages[message["id"]] = message
                return 200, message
            case ["GET", "channels", id_, "messages"]:
                before = int(recorded.query.get("before", 1 << 63))
                older = [
                    m for m in self.messages.values() if m["channel_id"] == id_ and int(m["id"]) < before
                ]
                return 200, older[::-1][: int(recorded.query["limit"])]
            case ["PUT", "channels", _, "messages", "pins", id_]:
                self.messages[id_]["pinned"] = True
                return 204, None
            case [_, "channels", _, "messages", id_, *_] if id_ not in self.messages:
                return build_error(404, 10008, "Unknown Message")
            case [method, "channels", _, "messages", id_, *rest]:
                return self._handle_message(method, id_, rest, recorded.body)
        return None

    def _handle_events(self, route, recorded):
        match route:
            case ["POST", "guilds", guild_id, "scheduled-events"]:
                event = {
                    "id": generate_snowflake(),
                    "guild_id": guild_id,
                    "status": 1,
                    "channel_id": None,
                    "entity_id": None,
                }
                return 200, self.scheduled_events.setdefault(event["id"], event | recorded.body)
            case [_, "guilds", _, "scheduled-events", id_] if id_ not in self.scheduled_events:
                return build_error(404, 10070, "Unknown Guild Scheduled Event")
            case ["DELETE", "guilds", _, "scheduled-events", id_]:
                del self.scheduled_events[id_]
                return 204, None
            case ["GET" | "PATCH", "guilds", _, "scheduled-events", id_]:
                self.scheduled_events[id_] |= recorded.body or {}
                return 200, self.scheduled_events[id_]
        return None

    def _handle_message(self, method, id_, rest, body):
        match [method, *rest]:
            case ["GET"]:
                return 200, self.messages[id_]
            case ["PATCH"]:
                self.messages[id_] |= get_visible_parts(body)
                return 200, self.messages[id_]
            case ["DELETE"]:
                del self.messages[id_]
            case ["PUT", "reactions", emoji, "@me"]:
                self.reactions.add((id_, emoji))
            case ["DELETE", "reactions", emoji, "@me"]:
                self.reactions.discard((id_, emoji))
            case _:
                return None
        return 204, None


async def _read_body(request):
    if request.content_type != "multipart/form-data":
        return json.loads(await request.text() or "null"), {}
    form = await request.post()
    files = {part.filename: part.file.read() for part in form.values() if isinstance(part, web.FileField)}
    return json.loads(form["payload_json"]), files
