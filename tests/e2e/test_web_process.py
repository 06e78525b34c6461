"""Identity and reminders through the real process, with default settings and across a restart."""

import re

import aiohttp

from tests.support.process import BotProcess
from tests.support.waiting import wait_until


def create_browser_session():
    return aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True))


async def test_printed_address_session_and_reminder_survive_a_restart(tmp_path):
    async with (
        BotProcess(tmp_path, PIZZABOT_ADMIN_TOKEN="") as bot,
        create_browser_session() as operator,
        create_browser_session() as visitor,
    ):

        async def run_command(session, name, **arguments):
            url = f"{bot.url}/api/commands/{name}"
            return await (await session.post(url, json={"arguments": arguments})).json()

        async def fetch_inbox(session):
            return (await (await session.get(f"{bot.url}/api/inbox")).json())["messages"]

        async def click_button(card, label):
            call = next(control["call"] for control in card["controls"] if control["label"] == label)
            return await run_command(visitor, call["command"], **call["arguments"])

        sign_in_url = re.search(r"Web chat: (\S+)", bot.output)[1]
        assert str((await operator.get(sign_in_url)).url) == f"{bot.url}/"
        await visitor.get(f"{bot.url}/sign-in?code=wrong")
        assert "restricted" in (await run_command(visitor, "settings.zone", zone="UTC"))["error"]
        assert "cards" in await run_command(operator, "settings.zone", zone="UTC")

        (card,) = (await run_command(visitor, "food add", food="bagels", when="in 2 hours"))["cards"]
        await click_button(card, "Remind me")
        form = (await click_button(card, "Edit"))["form"]
        # A member with a reminder is told of the move.
        arguments = form["call"]["arguments"] | {"food": "bagels", "when": "now"}
        assert "cards" in await run_command(visitor, form["call"]["command"], **arguments)

        async def list_reminders():
            return [entry for entry in await fetch_inbox(visitor) if "Changed" in entry["card"]["title"]]

        reminders = await wait_until(list_reminders)
        await bot.restart_process()
        assert await list_reminders() == reminders
        assert await fetch_inbox(operator) == []
        assert "cards" in await run_command(operator, "settings")
        assert "cards" in await click_button(card, "Not food")
