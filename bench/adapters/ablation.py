"""Measures the bot with each setting of `services.runtime` disabled in turn."""

import asyncio
import signal
import sys
import tempfile
from pathlib import Path
from statistics import median

import psutil

from bench.adapters.stress import send_burst
from bench.adapters.traffic import TextGenerator, clear_recordings, create_command_sender, measure_throughput
from bench.timing import parse_data_directory, print_table
from tests.fakes.discord.server import FakeDiscordServer
from tests.support.process import BotProcess
from tests.support.waiting import wait_until

ROUND_COUNT = 3
NO_OPERATION, ASYNC_NO_OPERATION = "lambda: None", "lambda: asyncio.sleep(0)"
REPLACEMENTS = {
    "": "",
    "configure_allocator": NO_OPERATION,
    "get_loop_factory": NO_OPERATION,
    "lower_thread_priority": NO_OPERATION,
    "wait_until_loop_idle": ASYNC_NO_OPERATION,
}


async def measure_variant(function_name: str, texts: TextGenerator, directory: Path) -> list[float]:
    """Start a bot in which `function_name` does nothing, and return one table row of measurements."""
    patch = f"runtime.{function_name} = {REPLACEMENTS[function_name]}" if function_name else "pass"
    script = f"import asyncio; from services import runtime; {patch}; import bot; bot.main()"
    async with FakeDiscordServer() as discord:
        bot = BotProcess(directory, discord)
        await bot.launch_process(sys.executable, "-c", script)
        try:
            await wait_until(lambda: discord.gateway.identifies, 120)
            process, send = psutil.Process(bot.process.pid), create_command_sender(discord, "sentiment")
            samples = texts.generate_short_texts(1000)
            uncached_rate = await measure_throughput(send, samples)
            cpu_seconds = sum(process.cpu_times()[:2])
            await measure_throughput(send, samples * 3)
            cached_cpu_ms = (sum(process.cpu_times()[:2]) - cpu_seconds) / 3
            clear_recordings(discord)
            slowest_seconds = max(
                exchange.replies[0].latency for exchange in await send_burst(discord, texts)
            )
            return [uncached_rate, cached_cpu_ms, slowest_seconds, process.memory_info().rss >> 20]
        finally:
            await bot.stop(signal.SIGKILL)


async def main(data_directory: Path, directory: Path) -> None:
    texts = TextGenerator(data_directory)
    rounds = [
        [await measure_variant(name, texts, directory) for name in REPLACEMENTS] for _ in range(ROUND_COUNT)
    ]
    rows = [
        (name or "nothing", *map(median, zip(*runs, strict=True)))
        for name, runs in zip(REPLACEMENTS, zip(*rounds, strict=True), strict=True)
    ]
    print_table(
        ("disabled", "uncached a second", "cached CPU ms", "slowest first response in a burst, s", "MiB"),
        rows,
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch_directory:
        asyncio.run(main(parse_data_directory(__doc__), Path(scratch_directory)))
