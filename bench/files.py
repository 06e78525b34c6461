"""Measures the file reader's CPU time and peak memory on chat exports, beside the standard library."""

import json
import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import cycle, islice
from pathlib import Path

from bench.timing import measure_cpu_seconds, parse_data_directory, print_table
from common.files import read_records, read_rows

MESSAGE_COUNTS = (5000, 50_000)


def format_exports(texts: list[str]) -> dict[str, str]:
    """Return the content of a Discord, a Telegram and a WhatsApp export of `texts`, by file name."""
    start = datetime(2027, 1, 13, tzinfo=UTC)
    messages = [(index, start + timedelta(minutes=index), text) for index, text in enumerate(texts)]
    author = {"id": "1", "name": "ana", "nickname": "Ana", "isBot": False}
    discord = [
        {
            "id": str(index),
            "type": "Default",
            "timestamp": time.isoformat(),
            "content": text,
            "author": author,
        }
        for index, time, text in messages
    ]
    telegram = [
        {"id": index, "type": "message", "date": f"{time:%FT%T}", "from": "Ana", "from_id": "1", "text": text}
        for index, time, text in messages
    ]
    return {
        "discord.json": json.dumps({"messages": discord}, indent=2),
        "telegram.json": json.dumps({"messages": telegram}, indent=1),
        "whatsapp.txt": "".join(f"{time:%D, %R} - Ana: {text}\n" for _, time, text in messages),
    }


def measure_peak_megabytes(work: Callable[[], object]) -> float:
    """Return the peak of Python's allocations during `work`."""
    tracemalloc.start()
    work()
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak_bytes / 1e6


def measure_export(path: Path, message_count: int) -> tuple[object, ...]:
    """Return one table row. The reference only loads the file, without extracting any message."""

    def read_export() -> None:
        assert sum(1 for _ in read_rows(path)) == message_count

    def load_file() -> object:
        content = path.read_text("utf-8")
        return json.loads(content) if path.suffix == ".json" else content.splitlines()

    seconds = measure_cpu_seconds(read_export, 2)
    peaks = map(measure_peak_megabytes, (read_export, load_file))
    return (
        path.name,
        message_count,
        1e6 * seconds / message_count,
        seconds / measure_cpu_seconds(load_file, 3),
        *peaks,
    )


def measure_exports(data_directory: Path, output_directory: Path) -> Iterator[tuple[object, ...]]:
    """Yield a table row for each format and size."""
    records = read_records(data_directory / "nextword/diplomacy.dev.jsonl.gz")
    texts = [record["text"] for record in records if record["text"].strip()]
    for message_count in MESSAGE_COUNTS:
        for name, content in format_exports(list(islice(cycle(texts), message_count))).items():
            (output_directory / name).write_text(content, "utf-8")
            yield measure_export(output_directory / name, message_count)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        rows = list(measure_exports(parse_data_directory(__doc__), Path(directory)))
    print_table(("file", "messages", "µs per message", "time / loading", "peak MB", "loading, peak MB"), rows)
