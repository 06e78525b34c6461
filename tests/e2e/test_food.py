"""The board through the real process: in Discord and from the CLI."""

import asyncio
import json
import re
import signal
import sqlite3
from contextlib import closing

from icalendar import Calendar

from tests.fakes.discord.fixtures import (
    CHANNEL_ID,
    CHANNELS,
    DM_ID,
    MANAGER,
    MEMBER,
    STAFF_CHANNEL_ID,
    STAFF_ROLE_ID,
    WEBHOOK_ID,
    build_message,
    create_person,
    get_message_text,
)
from tests.support.board import format_timestamp, watch_for_food
from tests.support.process import BotProcess, run_pizzabot
from tests.support.waiting import wait_until

OTHER_MEMBER = create_person(1)


async def post_announcement(discord, text, **attributes):
    message = await discord.post_message(text, **attributes)
    await wait_until(lambda: (message["id"], "🍕") in discord.rest.reactions)
    return message


async def wait_for_bot_message(discord, text, channel_id=CHANNEL_ID):
    def find_message():
        messages = (entry for entry in discord.rest.messages.values() if entry["channel_id"] == channel_id)
        return next(
            (entry for entry in messages if entry["embeds"] and text in get_message_text(entry)), None
        )

    return await wait_until(find_message)


async def wait_for_board(discord, predicate):
    async def is_satisfied():
        return predicate((await discord.run_command("food list", by=MANAGER)).text)

    await wait_until(is_satisfied)


async def test_events_missed_while_killed_are_reconciled_and_each_notification_arrives_once(
    tmp_path, fake_discord
):
    discord = fake_discord
    async with BotProcess(tmp_path, discord) as bot:
        panel = await watch_for_food(discord)
        await discord.click_control(panel.message, "Role to ping", [STAFF_ROLE_ID], by=MANAGER)
        embed = {
            "type": "rich",
            "title": "Mixer",
            "description": f"Free waffles {format_timestamp(5)} in Room 18",
        }
        edited = await post_announcement(
            discord, "", embeds=[embed], webhook_id=WEBHOOK_ID, by=create_person(7, bot=True)
        )
        (ping,) = await wait_until(lambda: discord.list_sent_messages(CHANNEL_ID))
        assert (ping["allowed_mentions"]["parse"], *map(str, ping["allowed_mentions"]["roles"])) == (
            [],
            STAFF_ROLE_ID,
        )
        card = (await discord.run_command("food list", by=MANAGER)).message
        await discord.click_control(dict(card), "Make it a server event", by=MANAGER)
        await discord.click_control(dict(card), "Remind me", by=MANAGER)
        await discord.click_control(panel.message, "Role to ping", [], by=MANAGER)
        await post_announcement(discord, f"Free tacos {format_timestamp(6)} in Room 2", by=OTHER_MEMBER)
        response = await discord.run_command("privacy", by=OTHER_MEMBER)
        for label in ("Delete my data", "Delete"):
            response = await discord.click_control(response.message, label, by=OTHER_MEMBER)
        deleted = await post_announcement(discord, f"Free sushi {format_timestamp(7)} in Room 3")

        await bot.stop(signal.SIGKILL)
        embed["description"] = f"Free waffles {format_timestamp(-0.1)} in Room 44"
        del discord.rest.messages[deleted["id"]]
        missed = build_message({"content": f"Free bagels {format_timestamp(8)} in Room 5"}, MEMBER)
        discord.rest.messages[missed["id"]] = missed
        discord.rest.inject_failure("/users/@me/channels", 400, 40003)
        await bot.start()

        await wait_for_board(discord, lambda text: "bagels" in text and "sushi" not in text)
        text = (await discord.run_command("food list")).text
        assert ("Room 44" in text, "Room 18" in text, "tacos" in text) == (True, False, False)
        await wait_for_bot_message(discord, "Room 44", DM_ID)
        await wait_until(lambda: "Room 44" in str(discord.rest.scheduled_events))
        assert ".ics" in "".join(
            (await discord.click_control(card, "Add to calendar", by=MANAGER)).last.files
        )
        with closing(sqlite3.connect(tmp_path / "pizzabot.sqlite3", isolation_level=None)) as database:
            database.execute("BEGIN EXCLUSIVE")
            await discord.delete_message(edited)
            await bot.wait_for_output("The database failed")
        await wait_until(lambda: not discord.rest.scheduled_events)
        await wait_for_bot_message(discord, "Cancelled", DM_ID)
    assert discord.list_violations() == ["/users/@me/channels: 400"]  # the injected error 40003
    assert (len(discord.list_sent_messages(DM_ID)), len(discord.list_sent_messages(CHANNEL_ID))) == (2, 1)


async def test_replies_subscriptions_and_visibility_follow_discord_permissions(tmp_path, fake_discord):
    discord = fake_discord
    async with BotProcess(tmp_path, discord) as bot:
        await watch_for_food(discord)
        await watch_for_food(discord, channel_id=STAFF_CHANNEL_ID)
        await discord.run_command("food subscribe", {"words": "samosas, sushi"}, by=OTHER_MEMBER)
        await discord.run_command("food pin", by=MANAGER)
        await post_announcement(
            discord, "Leftover sushi in Room 44, help yourselves", by=MANAGER, channel_id=STAFF_CHANNEL_ID
        )
        message = await post_announcement(discord, f"Free samosas {format_timestamp(5)} in Room 18")
        alert = await wait_for_bot_message(discord, "samosas", DM_ID)
        assert "Unsubscribed" in (await discord.click_control(alert, "Unsubscribe", by=OTHER_MEMBER)).text
        assert "sushi" not in str(discord.list_sent_messages(DM_ID)[1:])
        pinned = await wait_for_bot_message(discord, "samosas")
        assert "sushi" not in get_message_text(pinned) + (await discord.run_command("food list")).text

        await discord.post_message("cancelled", by=OTHER_MEMBER, reply_to=message)
        await discord.post_message("moved to Room 204", reply_to=message)
        report = await wait_for_bot_message(discord, "Changed: Free samosas")
        await wait_until(lambda: "Room 204" in get_message_text(pinned))
        assert "Room 18" in (await discord.click_control(report, "Undo")).text

        assert "managers" in (await discord.run_command("food publish")).text
        path = re.search(r"/board/[\w-]{20,}", (await discord.run_command("food publish", by=MANAGER)).text)[
            0
        ]
        (_, page), (_, feed) = await bot.fetch_page(path), await bot.fetch_page(f"{path}/calendar.ics")
        assert ("samosas" in page, "sushi" in page) == (True, False)
        assert [event["summary"] for event in Calendar.from_ical(feed).events] == ["Free samosas"]

        response = await discord.run_command("food list", {"words": "samosas"}, by=MANAGER)
        await discord.click_control(response.message, "Make it a server event", by=MANAGER)
        assert discord.rest.scheduled_events
        overwrites = CHANNELS[STAFF_CHANNEL_ID]["permission_overwrites"]
        await discord.dispatch_event(
            "CHANNEL_UPDATE", CHANNELS[CHANNEL_ID] | {"permission_overwrites": overwrites}
        )
        await wait_until(lambda: not discord.rest.scheduled_events)
        assert "samosas" not in (await bot.fetch_page(path))[1]
        await discord.run_command("food unpublish", by=MANAGER)
        assert (await bot.fetch_page(path))[0] == 404
        await discord.dispatch_event("CHANNEL_DELETE", CHANNELS[CHANNEL_ID])
        await wait_for_board(discord, lambda text: "samosas" not in text)


async def test_cli_resolves_mail_from_its_own_date_and_adds_an_event_once(tmp_path):
    (tmp_path / "old.eml").write_text(
        "From: club@example.com\nDate: Wed, 11 Mar 2026 09:30:00 +0000\nSubject: Mixer\n"
        "Content-Type: text/html\n\n"
        "<p>Free <b>tacos</b> tomorrow at 5pm in Room 18</p>"
    )
    result = await asyncio.to_thread(
        run_pizzabot, tmp_path, "food", "-i", "old.eml", "--timezone", "UTC", "--json"
    )
    (event,) = json.loads(result.stdout)["events"]
    assert (event["start"], event["foods"]) == ("2026-03-12T17:00:00+00:00", ["tacos"])

    (tmp_path / "page.html").write_text("<h1>Mixer</h1><p>Free tacos tomorrow at 5pm in Room 18</p>")
    for expected_message in ("Added 1 event", "Already on it: 1"):
        result = await asyncio.to_thread(
            run_pizzabot, tmp_path, "food", "-i", "page.html", "--timezone", "UTC", "--add"
        )
        assert expected_message in result.stderr
