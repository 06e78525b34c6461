"""What a test does as a person in Discord."""

from datetime import UTC, datetime

from aiohttp import web

from tests.fakes.discord import fixtures, rules
from tests.fakes.discord.exchange import Exchange
from tests.fakes.discord.fixtures import (
    CHANNEL_ID,
    DM_ID,
    GUILD_ID,
    MEMBER,
    build_message,
    generate_snowflake,
    list_controls,
)
from tests.fakes.discord.gateway import Gateway
from tests.fakes.discord.rest import Rest

_COMMAND, _COMPONENT, _AUTOCOMPLETE, _FORM = 2, 3, 4, 5
_MAX_VALIDATED_REQUESTS = 150  # a test; the specification is slow to check, and a load test repeats itself


class FakeDiscordServer:
    """Each action takes `by` (a Person), `channel_id` and `user_app`, and waits for the bot's response."""

    def __init__(self, *, enforce_deadline=False):
        self.address = ""
        self.gateway = Gateway()
        self.rest = Rest(self.gateway, enforce_deadline)
        self._checked = 0
        app = web.Application(client_max_size=25 << 20)
        app.add_routes(
            [
                web.get("/gateway", self.gateway.handle_socket),
                web.route("*", "/api/v10/{path:.*}", self.rest.handle_request),
            ]
        )
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)

    async def __aenter__(self):
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=4096).start()
        self.address = f"127.0.0.1:{self._runner.addresses[0][1]}"
        self.gateway.url = f"ws://{self.address}/gateway"
        return self

    async def __aexit__(self, *_):
        await self.gateway.drop_connections()
        await self._runner.cleanup()

    def list_violations(self):
        """Of the requests since the last call, those that Discord would reject as malformed."""
        new_requests, self._checked = self.rest.requests[self._checked :], len(self.rest.requests)
        sampled = new_requests[:: 1 + len(new_requests) // _MAX_VALIDATED_REQUESTS]
        violations = [
            rules.find_spec_violation(recorded.method, recorded.path, recorded.body) for recorded in sampled
        ]
        return [
            *filter(None, violations),
            *(f"{recorded.path}: 400" for recorded in new_requests if recorded.status == 400),
        ]

    def list_sent_messages(self, channel_id):
        """The bodies of the messages that the bot has posted there."""
        path = f"/channels/{channel_id}/messages"
        return [r.body for r in self.rest.requests if (r.method, r.path, r.status) == ("POST", path, 200)]

    async def run_command(self, name, options=None, **where):
        """`name` is "group sub" for a subcommand."""
        return await (await self.start_command(name, options, **where)).wait_for_response()

    async def start_command(self, name, options=None, **where):
        """Like `slash`, without waiting."""
        return await self._send_interaction(_COMMAND, self._build_command_data(name, options or {}), **where)

    async def request_autocomplete(self, name, option, typed, **where):
        exchange = await self._send_interaction(
            _AUTOCOMPLETE, self._build_command_data(name, {option: typed}, option), **where
        )
        return [choice["value"] for choice in (await exchange.wait_for_response()).last.data["choices"]]

    async def run_context_menu(self, message, **where):
        (command,) = (command for command in self.rest.commands if command["type"] == 3)
        data = {key: command[key] for key in ("id", "name", "type")}
        data |= {"target_id": message["id"], "resolved": {"messages": {message["id"]: message}}}
        return await (await self._send_interaction(_COMMAND, data, **where)).wait_for_response()

    async def click_control(self, message, label, values=None, **where):
        """Press a button, or pick `values` in a menu, named by the start of its label."""
        control = next(
            c for c in list_controls(message) if (c.get("label") or c["placeholder"]).startswith(label)
        )
        data = {"custom_id": control["custom_id"], "component_type": control["type"]}
        data |= {} if values is None else {"values": values}
        where = {"channel_id": message["channel_id"]} | where
        return await (await self._send_interaction(_COMPONENT, data, message, **where)).wait_for_response()

    async def submit_form(self, opened, entered, **where):
        """Fill in the form that an exchange opened. An input left out keeps what it showed."""
        form = opened.last.data
        inputs = [
            {
                "type": 4,
                "custom_id": (name := entry["custom_id"]),
                "value": entered.get(name, entry.get("value", "")),
            }
            for entry in (label["component"] for label in form["components"])
        ]
        data = {"custom_id": form["custom_id"], "components": [{"type": 18, "component": i} for i in inputs]}
        where = {"channel_id": opened.channel_id} | where
        return await (await self._send_interaction(_FORM, data, opened.message, **where)).wait_for_response()

    async def post_message(self, content, *, by=MEMBER, channel_id=CHANNEL_ID, reply_to=None, **extra):
        """`extra` is laid over the message, such as `embeds` or `webhook_id`."""
        message = build_message({"content": content}, by, channel_id) | extra
        if reply_to:
            message |= {
                "type": 19,
                "message_reference": {"message_id": reply_to["id"], "channel_id": channel_id},
            }
        self.rest.messages[message["id"]] = message
        await self._dispatch_message_event("MESSAGE_CREATE", message)
        return message

    async def edit_message(self, message, content):
        message |= {"content": content, "edited_timestamp": datetime.now(UTC).isoformat()}
        await self._dispatch_message_event("MESSAGE_UPDATE", dict(message))

    async def delete_message(self, message):
        del self.rest.messages[message["id"]]
        await self._dispatch_message_event(
            "MESSAGE_DELETE", {key: message[key] for key in ("id", "channel_id", "guild_id")}
        )

    async def dispatch_event(self, event, data):
        await self.gateway.find_session(GUILD_ID).dispatch_event(event, data)

    async def _dispatch_message_event(self, event, data):
        intents = self.gateway.find_session(GUILD_ID).intents
        if intents & fixtures.GUILD_MESSAGES:
            await self.dispatch_event(
                event, data if intents & fixtures.MESSAGE_CONTENT else data | {"content": ""}
            )

    def _build_command_data(self, name, values, focused=None):
        root, *subcommands = name.split()
        node = {command["name"]: command for command in self.rest.commands}[root]
        data = leaf = {key: node[key] for key in ("id", "name", "type")}
        for part in subcommands:
            node = {option["name"]: option for option in node["options"]}[part]
            leaf["options"] = [{"name": part, "type": node["type"]}]
            (leaf,) = leaf["options"]
        types = {option["name"]: option["type"] for option in node.get("options", [])}
        leaf["options"] = [
            {"name": k, "type": types[k], "value": v, "focused": k == focused} for k, v in values.items()
        ]
        return data

    async def _send_interaction(
        self, kind, data, message=None, *, by=MEMBER, channel_id=CHANNEL_ID, user_app=False
    ):
        id_, guild_id = generate_snowflake(), None if channel_id == DM_ID else GUILD_ID
        exchange = self.rest.exchanges[f"token-{id_}"] = Exchange(channel_id, message)
        event = {
            "id": id_,
            "token": f"token-{id_}",
            "type": kind,
            "data": data,
            "version": 1,
            "application_id": fixtures.APP_ID,
            "channel_id": channel_id,
            "channel": fixtures.CHANNELS[channel_id],
            "context": 0 if guild_id else 1,
            "locale": "en-US",
            "app_permissions": str(fixtures.EVERYONE),
            "authorizing_integration_owners": {"1": by.id} if user_app else {"0": guild_id or "0"},
            "attachment_size_limit": 10 << 20,
            **({"guild_id": guild_id, "member": by.member} if guild_id else {"user": by.user}),
            **({"message": message} if message else {}),
        }
        await self.gateway.find_session(guild_id).dispatch_event("INTERACTION_CREATE", event)
        return exchange
