"""One request at a time, for each feature through each adapter."""

import asyncio
import time
from statistics import median

import aiohttp

from bench.adapters.traffic import COMMANDS, Send, TextGenerator, create_command_sender, measure_latency_ms
from bench.timing import print_table
from tests.support.process import BotProcess, run_pizzabot


async def measure_latency(bot: BotProcess, texts: TextGenerator) -> None:
    async with aiohttp.ClientSession(bot.url, raise_for_status=True) as http:

        def create_http_sender(feature: str) -> Send:
            async def send_text(text: str) -> bytes:
                return await (await http.post(f"/api/analyses/{feature}", json={"text": text})).read()

            return send_text

        rows = []
        for feature, command in COMMANDS.items():
            for adapter, send in (
                ("Discord", create_command_sender(bot.discord, command)),
                ("HTTP", create_http_sender(feature)),
            ):
                cells = []
                for samples in (texts.generate_short_texts(60), texts.generate_long_texts(10)):
                    cells += [
                        median([await measure_latency_ms(send, text) for text in samples])
                        for _ in ("new", "again")
                    ]
                rows.append((feature, adapter, *cells))
    print_table(("median ms", "", "short", "cached", "6,000 characters", "cached"), rows)

    def time_cli(*arguments: str, stdin: str = "") -> float:
        started = time.perf_counter()
        run_pizzabot(bot.directory, *arguments, stdin=stdin).check_returncode()
        return time.perf_counter() - started

    def measure_cli_row(feature: str) -> tuple[object, ...]:
        single_text_seconds = [
            time_cli(feature, stdin=text)
            for text in (*texts.generate_short_texts(1), *texts.generate_long_texts(1))
        ]
        return (
            feature,
            *single_text_seconds,
            time_cli(feature, "--input", "-", "--json", stdin="\n".join(texts.generate_short_texts(2000))),
        )

    table = await asyncio.to_thread(
        lambda: [*map(measure_cli_row, COMMANDS), ("--help", time_cli("--help"), "", "")]
    )
    print_table(("terminal, seconds", "short", "6,000 characters", "2,000 rows"), table)
