"""Retraining while the real process serves."""

import asyncio
import json
import resource
import signal
import sqlite3
from contextlib import closing

import psutil
import pytest

from tests.fakes.discord.exchange import TOKEN_LIFETIME_SECONDS
from tests.fakes.discord.fixtures import DM_ID, MANAGER, OWNER
from tests.fakes.discord.server import FakeDiscordServer
from tests.support.load import run_under_load
from tests.support.process import BotProcess, run_pizzabot
from tests.support.retraining import (
    RETRAIN,
    make_tickets,
    predict_ticket_topic,
    save_rows,
    write_ticket_dataset,
)
from tests.support.waiting import wait_until


@pytest.fixture(scope="module")
async def running_bot(tmp_path_factory):
    async with (
        FakeDiscordServer() as discord,
        BotProcess(write_ticket_dataset(tmp_path_factory.mktemp("retraining")), discord) as bot,
    ):
        yield bot


@pytest.fixture
async def bot(running_bot):
    """The shared bot, which must serve the shipped model before and after each test."""
    assert await predict_ticket_topic(running_bot) != "shipping"
    yield running_bot
    assert await predict_ticket_topic(running_bot) != "shipping"
    assert running_bot.discord.list_violations() == []


async def start_retrain(bot):
    """Start a retrain, and return its exchange once the job's process is running."""
    exchange = await bot.discord.start_command("admin retrain", RETRAIN, by=OWNER)
    await exchange.wait_for_text("Retraining topics")
    await wait_until(bot.list_children)
    return exchange


async def test_datasets_are_restricted_to_operators(bot):
    discord = bot.discord
    assert await discord.request_autocomplete("admin retrain", "dataset", "tick", by=OWNER) == ["tickets.csv"]
    assert await discord.request_autocomplete("admin retrain", "dataset", "tick", by=MANAGER) == []
    assert "restricted" in (await discord.run_command("admin retrain", RETRAIN, by=MANAGER)).text
    assert f"Rejected /admin retrain for user discord:{MANAGER.id}" in bot.output
    traversal = await discord.run_command(
        "admin retrain", RETRAIN | {"dataset": "../pizzabot.sqlite3"}, by=OWNER
    )
    assert "no file of that name" in traversal.text


async def test_promotion_under_load_fails_no_request_and_can_be_rolled_back(bot):
    async with run_under_load(bot.discord):
        exchange = await start_retrain(bot)
        await exchange.wait_until(lambda: "Roll back" in exchange.labels, 120)
    assert await predict_ticket_topic(bot) == "shipping"
    assert all(text in exchange.text for text in ("Before", "After", "90 used"))
    assert "chart0.png" in exchange.last.files
    assert "tickets.csv" in (await bot.discord.run_command("admin models", by=OWNER)).text
    assert "restricted" in (await bot.discord.click_control(exchange.message, "Roll back", by=MANAGER)).text
    await bot.discord.click_control(exchange.message, "Roll back", by=OWNER)


async def test_retrain_is_exclusive_and_cancellation_is_not_an_error(bot):
    first = await start_retrain(bot)
    bot.list_children()[0].suspend()
    assert "already running" in (await bot.discord.run_command("admin retrain", RETRAIN, by=OWNER)).text
    await bot.discord.click_control(dict(first.message), "Cancel", by=OWNER)
    await first.wait_for_text("Retrain cancelled")
    assert not bot.list_children()


async def test_killed_retrain_job_reports_failure(bot):
    exchange = await start_retrain(bot)
    bot.list_children()[0].kill()
    await exchange.wait_for_text("stopped before it finished")


async def test_retrain_result_is_sent_by_direct_message_after_token_expiry(bot):
    exchange = await bot.discord.start_command("admin retrain", RETRAIN | {"dry_run": True}, by=OWNER)
    await exchange.wait_for_text("Retraining topics")
    exchange.started -= TOKEN_LIFETIME_SECONDS
    (direct_message,) = await wait_until(lambda: bot.discord.list_sent_messages(DM_ID), 120)
    assert "would be promoted" in str(direct_message)


async def test_retrain_on_full_disk_keeps_serving_model(bot):
    exchange = await start_retrain(bot)
    process = psutil.Process(bot.process.pid)
    limits = process.rlimit(resource.RLIMIT_FSIZE)
    process.rlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    await exchange.wait_for_text("disk is full")
    process.rlimit(resource.RLIMIT_FSIZE, limits)


async def test_cli_version_survives_sigkill_and_is_skipped_when_corrupt(tmp_path, fake_discord):
    async def is_retrained_model_serving():
        return await predict_ticket_topic(bot) == "shipping"

    async with BotProcess(write_ticket_dataset(tmp_path), fake_discord) as bot:
        process = await asyncio.to_thread(
            run_pizzabot, tmp_path, "retrain", "topics", "-i", "datasets/tickets.csv", "--json"
        )
        result = json.loads(process.stdout)
        assert (result["promoted"], result["version"], result["after"] > result["before"]) == (True, 1, True)
        await wait_until(is_retrained_model_serving)

        await start_retrain(bot)
        (job,) = bot.list_children()
        await bot.restart_process(signal.SIGKILL)
        assert not job.is_running() or job.status() == psutil.STATUS_ZOMBIE
        assert await is_retrained_model_serving()

        with closing(sqlite3.connect(tmp_path / "pizzabot.sqlite3")) as database, database:
            database.execute("UPDATE model_versions SET archive = substr(archive, 1, 100)")
        await bot.restart_process()
        assert not await is_retrained_model_serving()
        assert "Version 1 of topics is damaged" in bot.output


def test_cli_models_lists_versions_and_rollback_retires_newest(tmp_path):
    def run_json_command(*arguments):
        return json.loads(run_pizzabot(tmp_path, *arguments, "--json").stdout)

    dataset = save_rows(tmp_path / "tickets.csv", make_tickets()).read_text()
    run_pizzabot(tmp_path, "retrain", "topics", "-i", "-", stdin=dataset)
    history = run_json_command("models")
    assert (history["topics"]["version"], history["odds"]["versions"]) == (1, [])
    (version,) = history["topics"]["versions"]
    assert (version["state"], version["dataset"], version["rows"]) == ("serving", "standard input", 90)

    assert run_json_command("rollback", "topics") == {"retired": 1, "version": 0}
    card = run_pizzabot(tmp_path, "models", "topics").stdout
    assert "Version 1, rolled back" in card
    assert "Shipped model, serving" in card
    second_rollback = run_pizzabot(tmp_path, "rollback", "topics")
    assert (second_rollback.returncode, "nothing to roll back" in second_rollback.stderr) == (1, True)
