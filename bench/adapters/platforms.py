"""/sentiment on Telegram and Slack, beside a plain bot on the same SDK. Rate limits are lifted."""

import asyncio
import itertools
import signal
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from statistics import median

import psutil

from bench.adapters.traffic import TextGenerator, measure_latency_ms, measure_throughput
from bench.timing import parse_data_directory, print_table
from tests.fakes.slack.server import FakeSlackServer
from tests.fakes.telegram.server import FakeTelegramServer
from tests.support.platforms import run_multiplatform_bot
from tests.support.process import BotProcess

type Fake = FakeSlackServer | FakeTelegramServer

ROUNDS, COMMAND_COUNT, LATENCY_COUNT, USER_COUNT = 3, 400, 30, 50
FAKE_TYPES = {"telegram": FakeTelegramServer, "slack": FakeSlackServer}


@asynccontextmanager
async def start_peer(directory: Path, platform: str) -> AsyncIterator[tuple[BotProcess, Fake]]:
    async with FAKE_TYPES[platform]() as fake:
        bot = BotProcess(directory, **fake.get_settings())
        await bot.launch_process(sys.executable, Path(__file__).with_name("platform_peer.py"), platform)
        try:
            await fake.wait_for_state(
                lambda: fake.list_requests("getUpdates") or getattr(fake, "sockets", None), 600
            )
            yield bot, fake
        finally:
            await bot.stop(signal.SIGKILL)


async def measure_round(bot: BotProcess, fake: Fake, texts: list[str]) -> tuple[float, float, float]:
    """Return the median latency in ms, the commands a second, and the bot's CPU ms per command."""
    user_ids = itertools.cycle(range(1000, 1000 + USER_COUNT))

    async def send_text(text: str) -> None:
        user_id = next(user_ids)
        if isinstance(fake, FakeSlackServer):
            answer = await fake.run_command(f"sentiment {text}", by=f"U{user_id}")
        else:
            answer = await fake.run_command(
                f"/sentiment {text}", by=user_id, chat=fake.open_private_chat(user_id)
            )
        assert not answer.text.startswith("That didn't work"), answer.text

    fake.validates_requests = False
    if isinstance(fake, FakeSlackServer):
        fake.create_channel()
    latency = median([await measure_latency_ms(send_text, text) for text in texts[:LATENCY_COUNT]])
    process = psutil.Process(bot.process.pid)
    start_cpu_seconds = sum(process.cpu_times()[:2])
    rate = await measure_throughput(send_text, texts[LATENCY_COUNT:])
    return latency, rate, 1000 * (sum(process.cpu_times()[:2]) - start_cpu_seconds) / COMMAND_COUNT


async def compare_platforms(directory: Path, texts: TextGenerator) -> None:
    """Alternate between the bots, so that machine noise affects them equally."""
    rows = []
    async with run_multiplatform_bot(directory) as bot:
        for platform in FAKE_TYPES:
            async with start_peer(directory, platform) as peer:
                rounds, ours = [], (bot, getattr(bot, platform))
                for _ in range(ROUNDS):
                    samples = texts.generate_short_texts(LATENCY_COUNT + COMMAND_COUNT)
                    rounds.append([await measure_round(*entry, samples) for entry in (peer, ours, ours)])
            medians = [list(map(median, zip(*runs, strict=True))) for runs in zip(*rounds, strict=True)]
            names = ("fixed-string bot", "Pizzabot, uncached", "Pizzabot, cached")
            rows += [
                (platform, name, latency, round(rate), cpu_ms, cpu_ms / medians[0][2])
                for name, (latency, rate, cpu_ms) in zip(names, medians, strict=True)
            ]
    print_table(("/sentiment", "", "median ms", "a second", "processor ms each", "processor ratio"), rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(compare_platforms(Path(scratch), TextGenerator(parse_data_directory(__doc__))))
