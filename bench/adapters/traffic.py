"""Texts that no model was tuned to, and ways to send many of them."""

import asyncio
import itertools
import random
import time
from collections.abc import Awaitable, Callable, Iterable
from pathlib import Path

from common.files import read_records
from tests.fakes.discord.fixtures import create_person
from tests.fakes.discord.server import FakeDiscordServer

type Send = Callable[[str], Awaitable[object]]

CONCURRENCY = 16
COMMANDS = {
    "odds": "pizza",
    "sentiment": "sentiment",
    "topics": "topics",
    "next": "next",
    "food": "food check",
}


class TextGenerator:
    """Each is new to the cache."""

    def __init__(self, data: Path) -> None:
        rows = read_records(data / "sentiment" / "dynasent_r1.dev.jsonl.gz")
        self._sentences, self._rng = [row["text"] for row in rows], random.Random(0)
        self._numbers = itertools.count()

    def generate_short_texts(self, count: int) -> list[str]:
        return [f"{next(self._numbers)} {text}" for text in self._rng.choices(self._sentences, k=count)]

    def generate_long_texts(self, count: int) -> list[str]:
        return [" ".join(self._rng.sample(self._sentences, 150))[:6000] for _ in range(count)]


def create_command_sender(discord: FakeDiscordServer, command: str) -> Send:
    async def send_text(text: str) -> None:
        answer = await discord.run_command(command, {"text": text}, by=create_person(len(text)))
        assert not answer.text.startswith("That didn't work"), answer.text

    return send_text


async def measure_throughput(send: Send, texts: Iterable[str]) -> float:
    async def send_texts() -> int:
        return len([await send(text) for text in pending_texts])

    pending_texts, started = iter(texts), time.perf_counter()
    sent = await asyncio.gather(*(send_texts() for _ in range(CONCURRENCY)))
    return sum(sent) / (time.perf_counter() - started)


async def measure_latency_ms(send: Send, text: str) -> float:
    started = time.perf_counter()
    await send(text)
    return 1000 * (time.perf_counter() - started)


def clear_recordings(discord: FakeDiscordServer) -> None:
    """Drop the recorded requests, which would slow the fake server down."""
    discord.rest.requests.clear()
    discord.rest.exchanges.clear()
