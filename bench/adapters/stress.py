"""Autocomplete beside running jobs, a burst, and memory over many requests."""

import asyncio
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import median, quantiles

import psutil

from bench.adapters.traffic import (
    COMMANDS,
    TextGenerator,
    clear_recordings,
    create_command_sender,
    measure_latency_ms,
    measure_throughput,
)
from bench.timing import print_table
from tests.fakes.discord.exchange import DEADLINE_SECONDS, Exchange
from tests.fakes.discord.fixtures import CHANNEL_ID, OWNER, build_message, create_person
from tests.fakes.discord.server import FakeDiscordServer
from tests.support.process import BotProcess

BURST, REQUESTS, STEP = 2000, 100_000, 20_000
KEYSTROKE_SECONDS = 0.02


async def measure_autocomplete(bot: BotProcess, texts: TextGenerator, data: Path) -> None:
    discord = bot.discord

    async def measure_p99(should_continue: Callable[[int], bool]) -> tuple[int, float]:
        times: list[float] = []
        while should_continue(len(times)):
            typed = texts.generate_short_texts(1)[0][: 10 + len(times) % 40]
            times.append(
                await measure_latency_ms(
                    lambda text: discord.request_autocomplete("next", "text", text), typed
                )
            )
            await asyncio.sleep(KEYSTROKE_SECONDS)
        return len(times), quantiles(times, n=100)[-1]

    messages = [
        build_message({"content": text}, create_person(n % 20), CHANNEL_ID)
        for n, text in enumerate(texts.generate_short_texts(5000))
    ]
    discord.rest.messages |= {message["id"]: message for message in messages}
    (bot.directory / "datasets").mkdir(exist_ok=True)
    dataset = (data / "sentiment" / "goemotions.dev.jsonl.gz").copy_into(bot.directory / "datasets")

    idle = await measure_p99(lambda count: count < 800)
    options = {"feature": "sentiment", "dataset": dataset.name, "dry_run": True}
    jobs = [
        await discord.start_command("admin retrain", options, by=OWNER),
        await discord.start_command("trending", {"messages": 5000}),
    ]
    busy = await measure_p99(lambda _: not all(job.replies and job.last.files for job in jobs))
    rows = [("idle", *idle, 1.0), ("during a retrain and a /trending of 5,000", *busy, busy[1] / idle[1])]
    print_table(("autocomplete", "keystrokes", "p99, ms", "ratio"), rows)
    discord.rest.messages.clear()


async def measure_fairness(bot: BotProcess, texts: TextGenerator) -> None:
    """Time one user's two words behind another user's 40 long texts, relative to one long text alone."""
    discord, ratios = bot.discord, []
    send_text = create_command_sender(discord, "sentiment")
    for number in range(7):
        alone_ms = await measure_latency_ms(send_text, texts.generate_long_texts(1)[0])
        backlog = [
            await discord.start_command("sentiment", {"text": text}) for text in texts.generate_long_texts(40)
        ]
        await asyncio.sleep(1.3 * alone_ms / 1000)  # the threads are in the middle of a long text
        ratios.append(await measure_latency_ms(send_text, f"great {number}") / alone_ms)
        await asyncio.gather(*(exchange.wait_for_response() for exchange in backlog))
    print_table(
        ("behind 40 long texts", "median", "worst"), [("wait, in long texts", median(ratios), max(ratios))]
    )


async def send_burst(discord: FakeDiscordServer, texts: TextGenerator) -> list[Exchange]:
    """Send `BURST` commands from as many members at once, and wait for every result."""
    names = list(COMMANDS.values())
    sent = [
        await discord.start_command(names[number % len(names)], {"text": text}, by=create_person(number))
        for number, text in enumerate(texts.generate_short_texts(BURST))
    ]
    await asyncio.gather(*(exchange.wait_for_response() for exchange in sent))
    return sent


async def measure_burst(bot: BotProcess, texts: TextGenerator) -> None:
    sent = await send_burst(bot.discord, texts)
    outcomes = Counter(
        "rejected" if exchange.text.startswith("That didn't work") else "answered" for exchange in sent
    )
    waits = [exchange.replies[0].latency for exchange in sent]
    row = (
        ", ".join(f"{count:,} {name}" for name, count in outcomes.items()),
        sum(wait > DEADLINE_SECONDS for wait in waits),
        max(waits),
    )
    print_table((f"a burst of {BURST:,}", "missed deadlines", "slowest first response, s"), [row])


async def measure_memory(bot: BotProcess, texts: TextGenerator) -> None:
    """A third of the requests are new to the cache, and some of those are long."""
    process, rows = psutil.Process(bot.process.pid), []
    for done in range(STEP, REQUESTS + 1, STEP):
        count_per_command = STEP // len(COMMANDS)
        for command in COMMANDS.values():
            new = [*texts.generate_long_texts(5), *texts.generate_short_texts(count_per_command // 3)]
            await measure_throughput(
                create_command_sender(bot.discord, command), (new * 3)[:count_per_command]
            )
            clear_recordings(bot.discord)
        rows.append((f"{done:,}", process.memory_info().rss >> 20))
    print_table(("requests", "resident MB"), rows)
