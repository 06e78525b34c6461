"""The real Discord client against simcord, an independent simulation of Discord."""

from contextlib import asynccontextmanager
from datetime import UTC, datetime
from types import SimpleNamespace

import discord
import pytest
import simcord

from handlers.adapters.discord.adapter import DiscordAdapter
from handlers.adapters.discord.application import Application
from handlers.adapters.discord.settings import DiscordSettings
from services.background import PeriodicTask
from tests.support.waiting import wait_until


@pytest.fixture
def create_client(runtime, monkeypatch):
    # simcord waits for every task of the bot to end, and omits the field that marks a guild install.
    monkeypatch.setattr(PeriodicTask, "start_task", lambda task: None)
    monkeypatch.setattr(discord.Interaction, "is_guild_integration", lambda event: event.guild_id is not None)
    adapter = DiscordAdapter(runtime, DiscordSettings(_env_file=None, DISCORD_TOKEN="made-up"))
    return lambda: adapter.create_client(Application(1, "Pizzabot", True, frozenset(), 1000, 0))


@asynccontextmanager
async def run_simulation(create_client):
    """Not a fixture, because simcord must be entered and exited in the same task."""
    async with simcord.run(create_client(), shard_count=1, settle_timeout=60) as environment:
        await environment.advance_time((datetime.now(UTC) - environment.now()).total_seconds())
        guild = environment.create_guild()
        channel = guild.create_text_channel("general")
        role = guild.create_role("managers", permissions=discord.Permissions(manage_guild=True))
        member = guild.add_member(environment.create_user("member"))
        manager = guild.add_member(environment.create_user("manager"), roles=[role])
        await environment.settle()
        yield SimpleNamespace(channel=channel, member=member, manager=manager)


async def test_command_reply_is_ephemeral_until_shared(create_client):
    async with run_simulation(create_client) as simulation:
        result = await simulation.member.slash(
            simulation.channel, "sentiment", text="what a wonderful evening"
        )
        assert result.ephemeral
        assert result.response.embeds[0].title == "Positive"
        shared = await simulation.member.click(result.response, label="Share")
        assert not shared.ephemeral
        assert shared.response.embeds[0].title == "Positive"


async def test_autocomplete_extends_the_draft(create_client):
    async with run_simulation(create_client) as simulation:
        choices = await simulation.member.autocomplete(simulation.channel, "next", "text", "thank you so mu")
        assert "thank you so much" in [choice["value"] for choice in choices]


async def test_modal_submission_returns_a_card(create_client):
    async with run_simulation(create_client) as simulation:
        opened = await simulation.member.slash(simulation.channel, "pizza")
        text = "Lost my job last week and the fridge is empty. A pizza would mean a lot."
        result = await simulation.member.submit_modal(opened, {"text": text})
        assert "chance of pizza" in result.response.embeds[0].title


async def test_watched_channel_lists_an_announcement_until_it_is_deleted(create_client):
    async with run_simulation(create_client) as simulation:
        channel, member, manager = simulation.channel, simulation.member, simulation.manager
        panel = (await manager.slash(channel, "settings")).response
        controls = [control for row in panel.components for control in row["components"]]
        menu = next(control for control in controls if control.get("placeholder", "").startswith("Passive"))
        await manager.select(panel, ["food"], custom_id=menu["custom_id"])

        async def is_listed():
            return "Room 18" in str((await member.slash(channel, "food list")).response.embeds[0].to_dict())

        async def is_removed():
            return not await is_listed()

        message = await member.send(channel, "Leftover pizza in Room 18, come and get it")
        await wait_until(is_listed)
        await member.delete(message)
        await wait_until(is_removed)
