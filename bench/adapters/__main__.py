"""Times the real process through each adapter, and puts it under load."""

import asyncio
import tempfile
from pathlib import Path

from bench.adapters import latency, platforms, stress, throughput
from bench.adapters.traffic import TextGenerator
from bench.timing import parse_data_directory
from tests.fakes.discord.server import FakeDiscordServer
from tests.support.process import BotProcess


async def main(data: Path, directory: Path) -> None:
    texts = TextGenerator(data)
    async with FakeDiscordServer() as discord, BotProcess(directory, discord) as bot:
        await latency.measure_latency(bot, texts)
        await throughput.compare_throughput(bot, texts)
        await stress.measure_autocomplete(bot, texts, data)
        await stress.measure_fairness(bot, texts)
        await stress.measure_burst(bot, texts)
        await stress.measure_memory(bot, texts)
    await platforms.compare_platforms(directory, texts)


with tempfile.TemporaryDirectory() as scratch:
    asyncio.run(main(parse_data_directory(__doc__), Path(scratch)))
