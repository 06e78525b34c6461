"""Discord's permission rules, threads and error codes, through the real process."""

import re

import pytest

from tests.fakes.discord import fixtures
from tests.fakes.discord.fixtures import (
    CHANNEL_ID,
    GUILD_ID,
    MANAGER,
    THREAD_ID,
    VIEW_CHANNEL,
    generate_snowflake,
)
from tests.support.board import watch_for_food
from tests.support.waiting import wait_until

CONNECT = 1 << 20


@pytest.fixture
async def create_channel(discord, monkeypatch):
    channels = []

    async def create(denied_permissions, **attributes):
        overwrite = {"id": GUILD_ID, "type": 0, "allow": "0", "deny": str(denied_permissions)}
        channel = fixtures.CHANNELS[CHANNEL_ID] | {
            "id": generate_snowflake(),
            "permission_overwrites": [overwrite],
        }
        channels.append(channel := channel | attributes)
        monkeypatch.setitem(fixtures.CHANNELS, channel["id"], channel)
        await discord.dispatch_event("CHANNEL_CREATE", channel)
        return channel["id"]

    yield create
    for channel in channels:
        await discord.dispatch_event("CHANNEL_DELETE", channel)


async def fetch_published_board(bot):
    response = await bot.discord.run_command("food publish", by=MANAGER)
    return (await bot.fetch_page(re.search(r"/board/[\w-]+", response.text)[0]))[1]


async def test_food_add_is_rejected_in_a_channel_hidden_from_the_bot(discord, create_channel):
    channel_id = await create_channel(VIEW_CHANNEL, name="___hidden___", flags=1 << 17)
    response = await discord.run_command("food add", {"food": "baklava"}, channel_id=channel_id)
    assert "Nothing was added: the bot cannot view this channel" in response.text
    assert "baklava" not in (await discord.run_command("food list", channel_id=channel_id)).text


async def test_voice_channel_without_connect_is_not_published(shared_bot, discord, create_channel):
    channel_id = await create_channel(CONNECT, type=2, name="stage crew", bitrate=64000, user_limit=0)
    await discord.run_command("food add", {"food": "churros"}, by=MANAGER, channel_id=channel_id)
    await discord.run_command(
        "food add", {"food": "empanadas"}, by=MANAGER, channel_id=await create_channel(0)
    )
    page = await fetch_published_board(shared_bot)
    assert "empanadas" in page
    assert "churros" not in page
    assert "churros" not in (await discord.run_command("food list")).text


async def test_unmentionable_role_is_rejected(discord):
    role = {"id": generate_snowflake(), "name": "quiet", "permissions": "0", "mentionable": False}
    await discord.dispatch_event("GUILD_ROLE_CREATE", {"guild_id": GUILD_ID, "role": role})
    panel = await discord.run_command("settings", by=MANAGER)
    response = await discord.click_control(panel.message, "Role to ping", [role["id"]], by=MANAGER)
    assert "would notify nobody" in response.text


async def test_settings_command_is_registered_for_servers_only(discord):
    (command,) = (command for command in discord.rest.commands if command["name"] == "settings")
    assert command["contexts"] == command["integration_types"] == [0]


async def test_thread_inherits_its_parents_listener_and_its_deletion_removes_listings(discord):
    await watch_for_food(discord)
    message = await discord.post_message("Leftover gyoza in Room 77, come and get it", channel_id=THREAD_ID)
    await wait_until(lambda: any(message["id"] in reaction for reaction in discord.rest.reactions))
    assert "Room 77" in (await discord.run_command("food list")).text

    async def is_removed():
        return "Room 77" not in (await discord.run_command("food list")).text

    await discord.dispatch_event("THREAD_DELETE", fixtures.CHANNELS[THREAD_ID])
    await discord.dispatch_event("THREAD_CREATE", fixtures.CHANNELS[THREAD_ID])
    await wait_until(is_removed)
