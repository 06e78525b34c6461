"""One driver per adapter, each acting as a user of a real bot process."""

import itertools
import json
from dataclasses import dataclass, field

import aiohttp

from tests.fakes.discord import fixtures
from tests.support.process import ADMIN_TOKEN

MEMBER, MANAGER, OPERATOR = "member", "manager", "operator"


@dataclass
class Response:
    """What the invoking user sees. `native` is whatever the driver needs to continue from it."""

    text: str
    is_private: bool
    labels: list = field(default_factory=list)
    is_form: bool = False
    native: object = None


def format_options(arguments):
    """Return `arguments` as they are typed on a command line."""
    return " ".join(f"{name}: {value}" for name, value in (arguments or {}).items())


class DiscordDriver:
    """The reference driver: every driver has these attributes and methods."""

    platform, has_deletion_events, has_share_action = "discord", True, True
    _USERS = {MEMBER: fixtures.MEMBER, MANAGER: fixtures.MANAGER, OPERATOR: fixtures.OWNER}  # noqa: RUF012

    def __init__(self, bot):
        self.bot, self._discord = bot, bot.discord

    async def run_command(self, name, arguments=None, role=MEMBER):
        return self._convert_exchange(await self._discord.run_command(name, arguments, by=self._USERS[role]))

    async def click_control(self, response, label, values=None, role=MEMBER):
        """Press a button, or select `values` in a menu, identified by the start of its label."""
        message = response.native.message
        return self._convert_exchange(
            await self._discord.click_control(message, label, values, by=self._USERS[role])
        )

    async def submit_form(self, response, values, role=MEMBER):
        return self._convert_exchange(
            await self._discord.submit_form(response.native, values, by=self._USERS[role])
        )

    async def post_message(self, text):
        return await self._discord.post_message(text)

    async def edit_message(self, message, text):
        await self._discord.edit_message(message, text)

    async def delete_message(self, message):
        await self._discord.delete_message(message)

    def has_reaction(self, message):
        return any(message_id == message["id"] for message_id, _ in self._discord.rest.reactions)

    def can_notify(self, response):
        """Return whether a mention in the response's text would notify anyone."""
        return response.native.last.data["allowed_mentions"] != {"parse": []}

    @staticmethod
    def _convert_exchange(exchange):
        if exchange.last.kind == "modal":
            return Response(exchange.last.data["title"], True, is_form=True, native=exchange)
        text = exchange.text.replace("\\", "")
        return Response(text, exchange.private, exchange.labels, native=exchange)


class WebDriver:
    """Calls the HTTP API as the page does. The page shares a card by itself, without a request."""

    platform, has_deletion_events, has_share_action = "web", True, False
    _message_ids = itertools.count()

    def __init__(self, bot, session):
        self.bot, self._session, self._reactions = bot, session, set()

    @classmethod
    def create_session(cls, bot):
        return aiohttp.ClientSession(bot.url, cookie_jar=aiohttp.CookieJar(unsafe=True))

    async def run_command(self, name, arguments=None, role=MEMBER):
        body = await self._send_request("POST", f"/api/commands/{name}", {"arguments": arguments or {}}, role)
        if "form" in body:
            return Response(body["form"]["title"], True, is_form=True, native=body["form"])
        controls = [control for card in body.get("cards", ()) for control in card["controls"]]
        text = body.get("error") or json.dumps(body["cards"], ensure_ascii=False)
        return Response(
            text, body.get("private", True), [entry["label"] for entry in controls], native=controls
        )

    async def click_control(self, response, label, values=None, role=MEMBER):
        call = next(control["call"] for control in response.native if control["label"].startswith(label))
        selection = {} if values is None else {"chosen": values}
        return await self.run_command(call["command"], call["arguments"] | selection, role)

    async def submit_form(self, response, values, role=MEMBER):
        form = response.native
        defaults = {entry["name"]: entry["value"] for entry in form["inputs"] if entry["value"]}
        return await self.run_command(
            form["call"]["command"], form["call"]["arguments"] | defaults | values, role
        )

    async def post_message(self, text):
        message = {"id": f"contract{next(self._message_ids)}", "text": text}
        await self._send_request("POST", "/api/messages", {"message": message})
        return message

    async def edit_message(self, message, text):
        await self._send_request("PUT", "/api/messages", {"message": message | {"text": text}})

    async def delete_message(self, message):
        await self._send_request("DELETE", f"/api/messages/{message['id']}", None)

    def has_reaction(self, message):
        return message["id"] in self._reactions

    def can_notify(self, response):
        return '"type": "Link"' in response.text  # the page has no mentions; only a link is active

    async def _send_request(self, method, path, body, role=MEMBER):
        headers = {} if role == MEMBER else {"Authorization": f"Bearer {ADMIN_TOKEN}"}
        async with self._session.request(method, path, json=body, headers=headers) as response:
            result = await response.json()
        self._reactions |= {event["to"] for event in result.get("events", ()) if event["type"] == "Reaction"}
        return result
