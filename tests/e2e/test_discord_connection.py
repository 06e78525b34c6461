"""Starting, restarting and stopping against the fake Discord server."""

import asyncio
import signal

from tests.fakes.discord import fixtures
from tests.fakes.discord.fixtures import MANAGER
from tests.support.process import BotProcess, run_pizzabot


def count_syncs(discord):
    return sum(request.method == "PUT" and "commands" in request.path for request in discord.rest.requests)


async def test_restart_keeps_settings_and_buttons_and_syncs_only_changed_commands(tmp_path, fake_discord):
    async with BotProcess(tmp_path, fake_discord) as bot:
        panel = await fake_discord.run_command("settings", by=MANAGER)
        await fake_discord.click_control(panel.message, "Commands that are on", ["topics"], by=MANAGER)

        await bot.restart_process(signal.SIGKILL)
        assert count_syncs(fake_discord) == 1
        assert "is disabled" in (await fake_discord.run_command("sentiment", {"text": "lovely"})).text
        await fake_discord.click_control(panel.message, "Commands that are on", ["sentiment"], by=MANAGER)
        assert "is disabled" not in (await fake_discord.run_command("sentiment", {"text": "lovely"})).text

        fake_discord.rest.commands[0]["description"] = "From an older release"
        await bot.restart_process()
        assert count_syncs(fake_discord) == 2


async def test_disabled_content_intent_is_explained_and_deletions_are_still_requested(tmp_path, fake_discord):
    fake_discord.rest.application["flags"] = 0
    async with BotProcess(tmp_path, fake_discord) as bot:
        assert not fake_discord.gateway.sessions[0].intents & fixtures.MESSAGE_CONTENT
        assert fake_discord.gateway.sessions[0].intents & fixtures.GUILD_MESSAGES
        panel = await fake_discord.run_command("settings", by=MANAGER)
        rejection = await fake_discord.click_control(panel.message, "Passive features", ["next"], by=MANAGER)
        assert "Message Content Intent" in rejection.text
        assert await bot.stop() == 0


async def test_invalid_token_exits_with_one_line(tmp_path, fake_discord):
    result = await asyncio.to_thread(
        run_pizzabot, tmp_path, discord=fake_discord, DISCORD_TOKEN="another.made-up.token"
    )
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert "rejected DISCORD_TOKEN" in line
    assert "made-up" not in line


async def test_missing_token_prints_setup_instructions(tmp_path):
    async with BotProcess(tmp_path) as bot:
        assert await bot.wait_for_output("discord.com/developers.*DISCORD_TOKEN")
        assert bot.url.startswith("http://127.0.0.1:")


async def test_login_is_delayed_when_few_identifies_remain(tmp_path, fake_discord):
    fake_discord.rest.session_limit |= {"remaining": 40, "reset_after": 3_600_000}
    bot = BotProcess(tmp_path, fake_discord)
    await bot.launch_process()
    await bot.wait_for_output("Connecting in 60 minutes")
    assert await bot.stop() == 0
    assert fake_discord.gateway.identifies == 0


async def test_invite_link_requests_minimal_permissions(tmp_path, fake_discord):
    result = await asyncio.to_thread(run_pizzabot, tmp_path, "invite", discord=fake_discord)
    assert f"client_id={fixtures.APP_ID}" in result.stdout
    permissions = int(result.stdout.split("permissions=")[1].split("&")[0])
    assert permissions & ~fixtures.EVERYONE == 1 << 44  # Create Events
