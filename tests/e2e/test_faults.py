"""The real process keeps answering while what it depends on breaks."""

import asyncio
import signal
import sqlite3
from contextlib import closing

import pytest
from redis import Redis

from handlers.core.runtime import RESTARTING_MESSAGE
from tests.fakes.discord import fixtures
from tests.fakes.discord.fixtures import GUILD_ID, MANAGER, create_person
from tests.fakes.discord.server import FakeDiscordServer
from tests.support.load import run_under_load, track_board
from tests.support.process import BotProcess
from tests.support.waiting import wait_until


async def test_commands_survive_absent_frozen_corrupt_and_killed_redis(tmp_path, fake_discord, redis_server):
    async def wait_for_caching():
        redis.flushall()
        await wait_until(redis.dbsize)

    redis_server.kill_process()
    with Redis.from_url(redis_server.url) as redis:
        async with (
            BotProcess(tmp_path, fake_discord, REDIS_URL=redis_server.url) as bot,
            track_board(bot) as board,
            run_under_load(fake_discord) as traffic,
        ):
            redis_server.start()
            await wait_for_caching()

            redis_server.process.send_signal(signal.SIGSTOP)
            await board.send_events()
            await traffic.wait_for_commands()
            redis_server.process.send_signal(signal.SIGCONT)
            await wait_for_caching()

            redis.mset(dict.fromkeys(redis.keys(), b"\xff{"))
            await traffic.wait_for_commands()

            redis_server.kill_process()
            await traffic.wait_for_commands()
            redis_server.start()
            await wait_for_caching()
    assert "Traceback" not in bot.output


async def test_dropped_gateway_resumes_without_duplicate_replies(shared_bot, discord):
    identifies, resumes = discord.gateway.identifies, discord.gateway.resumes
    request_offset = len(discord.rest.requests)
    async with track_board(shared_bot) as board, run_under_load(discord):
        await discord.gateway.drop_connections()
        await board.send_events()
        await wait_until(lambda: discord.gateway.resumes > resumes)
    callbacks = [
        request.path for request in discord.rest.requests[request_offset:] if "callback" in request.path
    ]
    assert len(callbacks) == len(set(callbacks))
    assert discord.gateway.identifies == identifies


async def test_rate_limits_and_server_errors_are_retried(shared_bot, discord):
    async with track_board(shared_bot) as board, run_under_load(discord) as traffic:
        discord.rest.inject_failure("/reactions/", 429)
        discord.rest.inject_failure(f"/channels/{fixtures.DM_ID}/messages", 429)
        await board.send_events()
        for status in (429, 500, 502):
            discord.rest.inject_failure("/callback", status)
            await traffic.wait_for_commands()
    assert {429, 500, 502} <= {request.status for request in discord.rest.requests}


@pytest.mark.parametrize(
    ("status", "code", "expected_message"),
    [(403, 50001, "Read Message History"), (404, 10003, "has been deleted")],
)
async def test_missing_permission_or_channel_is_explained(discord, status, code, expected_message):
    async with run_under_load(discord):
        discord.rest.inject_failure(f"/channels/{fixtures.CHANNEL_ID}/messages", status, code)
        assert expected_message in (await discord.run_command("mood")).text


async def test_locked_database_fails_only_writes_and_readiness(tmp_path, fake_discord):
    async with (
        BotProcess(tmp_path, fake_discord) as bot,
        track_board(bot) as board,
        run_under_load(fake_discord),
    ):
        panel = await fake_discord.run_command("settings", by=MANAGER)
        with closing(sqlite3.connect(tmp_path / "pizzabot.sqlite3", isolation_level=None)) as database:
            database.execute("BEGIN EXCLUSIVE")
            await board.send_events()
            assert (await bot.fetch_page("/readyz"))[0] == 503
            rejection = await fake_discord.click_control(panel.message, "Read 3/8", by=MANAGER)
        assert [reply.kind for reply in rejection.replies] == ["defer", "followup"]
        assert "database is not responding" in rejection.text
        assert (
            "means 3 August" in (await fake_discord.click_control(panel.message, "Read 3/8", by=MANAGER)).text
        )


async def test_burst_is_answered_and_sigterm_completes_commands_in_flight(tmp_path):
    async with FakeDiscordServer() as discord, BotProcess(tmp_path, discord) as bot:
        burst = [
            await discord.start_command("sentiment", {"text": f"wow {n}"}, by=create_person(n % 50))
            for n in range(600)
        ]
        await asyncio.gather(*(exchange.wait_for_response() for exchange in burst))
        assert all("Share" in exchange.labels for exchange in burst)

        long_requests = [
            await discord.start_command("sentiment", {"text": f"I love it, {n}. " * 60}) for n in range(10)
        ]
        await discord.run_command("help")  # the earlier commands have arrived once this is answered
        assert await bot.stop() == 0
        # On a saturated machine, a command can outlast the drain timeout and is then told so.
        interrupted = [request.text for request in long_requests if "Share" not in request.labels]
        assert len(interrupted) < len(long_requests)
        assert [text for text in interrupted if RESTARTING_MESSAGE not in text] == []


async def test_no_event_is_lost_in_a_burst_of_messages_and_commands(shared_bot, discord):
    async with track_board(shared_bot) as board:
        for number in range(500):
            for channel_id in (fixtures.CHANNEL_ID, fixtures.STAFF_CHANNEL_ID):  # only the first is watched
                await discord.post_message(f"did anyone finish problem {number}", channel_id=channel_id)
        commands = [
            await discord.start_command(
                "sentiment", {"text": f"nice {number}"}, channel_id=fixtures.DM_ID, by=create_person(99)
            )
            for number in range(100)
        ]
        await board.send_events()
        await asyncio.gather(*(command.wait_for_response() for command in commands))
    assert all("Share" in command.labels for command in commands)


async def test_leaving_a_server_deletes_its_data(tmp_path, fake_discord):
    def has_stored_rows():
        with closing(sqlite3.connect(tmp_path / "pizzabot.sqlite3")) as database:
            return any(GUILD_ID in line for line in database.iterdump())

    async with BotProcess(tmp_path, fake_discord):
        panel = await fake_discord.run_command("settings", by=MANAGER)
        await fake_discord.click_control(panel.message, "Read 3/8", by=MANAGER)
        await fake_discord.dispatch_event(
            "GUILD_DELETE", {"id": GUILD_ID, "unavailable": True}
        )  # only an outage
        await fake_discord.run_command("help")
        assert has_stored_rows()
        await fake_discord.dispatch_event("GUILD_DELETE", {"id": GUILD_ID})
        await wait_until(lambda: not has_stored_rows())
