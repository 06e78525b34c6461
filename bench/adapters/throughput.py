"""/sentiment commands a second, beside two plain discord.py bots."""

import signal
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from statistics import median

import psutil

from bench.adapters.traffic import TextGenerator, clear_recordings, create_command_sender, measure_throughput
from bench.timing import print_table
from tests.fakes.discord.server import FakeDiscordServer
from tests.support.process import BotProcess
from tests.support.waiting import wait_until

ROUNDS = 3


@asynccontextmanager
async def start_peer(directory: Path, kind: str) -> AsyncIterator[BotProcess]:
    async with FakeDiscordServer() as discord:
        bot = BotProcess(directory, discord)
        await bot.launch_process(sys.executable, Path(__file__).with_name("peer.py"), kind)
        try:
            await wait_until(lambda: discord.gateway.identifies, 600)
            yield bot
        finally:
            await bot.stop(signal.SIGKILL)


async def compare_throughput(ours: BotProcess, texts: TextGenerator) -> None:
    """Alternate between the bots, so that machine noise affects them equally."""

    async def measure_round(bot: BotProcess, sent: list[str]) -> tuple[float, float]:
        process = psutil.Process(bot.process.pid)
        before = sum(process.cpu_times()[:2])
        rate = await measure_throughput(create_command_sender(bot.discord, "sentiment"), sent)
        clear_recordings(bot.discord)
        return rate, 1000 * (sum(process.cpu_times()[:2]) - before) / len(sent)

    async with (
        start_peer(ours.directory, "distilbert") as distilbert,
        start_peer(ours.directory, "fixed") as fixed,
    ):
        rounds = []
        for _ in range(ROUNDS):
            new = texts.generate_short_texts(1500)
            rounds.append(
                [
                    await measure_round(bot, sent)
                    for bot, sent in ((distilbert, new[:200]), (ours, new), (fixed, new), (ours, new))
                ]
            )
    medians = [list(map(median, zip(*runs, strict=True))) for runs in zip(*rounds, strict=True)]
    names = ("DistilBERT bot", "Pizzabot, uncached", "fixed-string bot", "Pizzabot, cached")
    rows = [
        (name, round(rate), cost, rate / medians[index - index % 2][0])
        for index, (name, (rate, cost)) in enumerate(zip(names, medians, strict=True))
    ]
    print_table(("/sentiment", "a second", "processor ms each", "ratio"), rows)
