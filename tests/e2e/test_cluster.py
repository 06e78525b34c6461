"""Two bot processes and two workers, which share Redis and PostgreSQL."""

import asyncio
import signal
from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest
from redis import Redis

from handlers.commands.food.tasks import DELIVERY_INTERVAL_SECONDS
from tests.fakes.discord.fixtures import DM_ID, MANAGER, OWNER, create_person
from tests.fakes.discord.server import FakeDiscordServer
from tests.support.board import format_timestamp, watch_for_food
from tests.support.chatter import MESSAGES
from tests.support.load import run_under_load, track_board
from tests.support.process import PIZZABOT, BotProcess
from tests.support.retraining import RETRAIN, predict_ticket_topic, write_ticket_dataset
from tests.support.servers import PostgresServer, RedisServer
from tests.support.waiting import wait_until


@pytest.fixture(scope="module")
async def cluster(tmp_path_factory):
    directory = write_ticket_dataset(tmp_path_factory.mktemp("cluster"))
    async with AsyncExitStack() as stack:
        redis, postgres = stack.enter_context(RedisServer()), stack.enter_context(PostgresServer())
        discord = await stack.enter_async_context(FakeDiscordServer())
        shared = {"REDIS_URL": redis.url, "DATABASE_URL": postgres.url, "PIZZABOT_USE_WORKERS": True}
        bots = [
            BotProcess(directory, discord, PIZZABOT_SHARD_COUNT=2, PIZZABOT_SHARDS=n, **shared)
            for n in (0, 1)
        ]
        workers = [BotProcess(directory, **shared) for _ in range(2)]
        for worker in workers:
            await worker.launch_process(PIZZABOT, "worker")
            stack.push_async_callback(worker.stop)
        await asyncio.gather(*map(stack.enter_async_context, bots))  # both migrate at once
        await wait_until(lambda: len(discord.gateway.sessions) == 2 and discord.rest.commands, 120)
        yield SimpleNamespace(discord=discord, bots=bots, workers=workers, postgres=postgres)
        assert discord.list_violations() == []


async def test_retrain_survives_a_killed_worker_and_reaches_every_process(cluster):
    async def is_served_everywhere():
        return {await predict_ticket_topic(bot) for bot in cluster.bots} == {"shipping"}

    assert "shipping" not in [await predict_ticket_topic(bot) for bot in cluster.bots]
    async with run_under_load(cluster.discord):
        exchange = await cluster.discord.start_command("admin retrain", RETRAIN, by=OWNER)
        (busy,) = await wait_until(lambda: [worker for worker in cluster.workers if worker.list_children()])
        await busy.stop(signal.SIGKILL)
    await exchange.wait_until(lambda: "Roll back" in exchange.labels, 120)
    await wait_until(is_served_everywhere)
    assert not any(bot.list_children() for bot in cluster.bots)


async def test_job_input_is_deleted_from_redis_on_completion(cluster):
    for number, text in enumerate(MESSAGES):
        await cluster.discord.post_message(text, by=create_person(number % 5))
    await (await cluster.discord.start_command("trending")).wait_for_text("topics in 60 messages")
    with Redis.from_url(cluster.bots[0].settings["REDIS_URL"]) as redis:
        stored = [redis.get(key) for key in redis.scan_iter(_type="string")] + [redis.xrange("pizzabot:jobs")]
    assert "goalkeeper" not in str(stored)


async def test_each_reminder_is_sent_once(cluster):
    discord = cluster.discord
    await watch_for_food(discord)
    message = await discord.post_message(f"Free waffles {format_timestamp(5)} in Room 18")
    await wait_until(lambda: discord.rest.reactions)
    card = (await discord.run_command("food list")).message
    for number in range(20):
        await discord.click_control(dict(card), "Remind me", by=create_person(number))
    await discord.edit_message(message, f"Free waffles {format_timestamp(-0.1)} in Room 18")
    await wait_until(lambda: len(discord.list_sent_messages(DM_ID)) >= 20)
    await asyncio.sleep(2 * DELIVERY_INTERVAL_SECONDS)  # one more poll in every process
    assert (
        len({sent["nonce"] for sent in discord.list_sent_messages(DM_ID)})
        == len(discord.list_sent_messages(DM_ID))
        == 20
    )


async def test_commands_are_answered_during_a_database_outage(cluster):
    discord = cluster.discord
    panel = (await discord.run_command("settings", by=MANAGER)).message
    async with track_board(cluster.bots[0]) as board, run_under_load(discord) as traffic:
        await asyncio.to_thread(cluster.postgres.kill_process)
        await board.send_events()
        await traffic.wait_for_commands()
        assert (
            "database is not responding" in (await discord.click_control(panel, "Read 3/8", by=MANAGER)).text
        )
        assert (await cluster.bots[0].fetch_page("/readyz"))[0] == 503
        await asyncio.to_thread(cluster.postgres.start)
    assert "means 3 August" in (await discord.click_control(panel, "Read 3/8", by=MANAGER)).text
