"""What an operator looks at: probes, metrics, /admin status and the doctor."""

import asyncio

from prometheus_client.parser import text_string_to_metric_families

from tests.fakes.discord.fixtures import OWNER
from tests.support.process import run_pizzabot
from tests.support.servers import find_free_port
from tests.support.waiting import wait_until


async def read_sample(bot, name, **labels):
    families = text_string_to_metric_families((await bot.fetch_page("/metrics"))[1])
    return sum(s.value for family in families for s in family.samples if (s.name, s.labels) == (name, labels))


async def test_liveness_and_readiness_probes_pass(shared_bot):
    async def is_ready():
        return (await shared_bot.fetch_page("/readyz"))[0] == 200

    assert (await shared_bot.fetch_page("/healthz"))[0] == 200
    await wait_until(is_ready)


async def test_metrics_and_status_count_commands_and_cache_hits(shared_bot, discord):
    async def read_counters():
        answered = await read_sample(
            shared_bot, "pizzabot_command_seconds_count", command="topics", outcome="answered"
        )
        return answered, await read_sample(shared_bot, "pizzabot_cache_misses_total", feature="topics")

    answered, misses = await read_counters()
    for _ in range(3):
        await discord.run_command("topics", {"text": "a remark that only the metrics test makes"})
    assert await read_counters() == (answered + 3, misses + 1)

    status = (await discord.run_command("admin status", by=OWNER)).text
    assert all(words in status for words in ("/topics: median", "cache hits", "shipped", "Database: working"))
    assert "only the metrics test" not in shared_bot.output


async def test_doctor_gives_a_remedy_for_each_problem(tmp_path, fake_discord):
    fake_discord.rest.application["flags"] = 0
    result = await asyncio.to_thread(
        run_pizzabot,
        tmp_path,
        "doctor",
        discord=fake_discord,
        REDIS_URL=f"redis://:hunter2@127.0.0.1:{find_free_port()}",
        DATABASE_URL=f"postgresql://bot:hunter2@127.0.0.1:{find_free_port()}/bot",
        PIZZABOT_ENCODER_DIR=tmp_path,
    )
    assert result.returncode == 1
    for advice in (
        "Enable it on",
        "lacks Create Events",
        "REDIS_URL",
        "DATABASE_URL",
        "PIZZABOT_ENCODER_DIR",
    ):
        assert advice in result.stdout
    assert "hunter2" not in result.stdout + result.stderr
