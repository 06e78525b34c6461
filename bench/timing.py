"""Timing and output utilities of the benchmarks."""

import argparse
import time
from collections.abc import Callable, Sequence
from pathlib import Path


def parse_data_directory(description: str | None) -> Path:
    """Return the `--data` argument of the command line."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="the directory of public datasets")
    data_directory: Path = parser.parse_args().data
    return data_directory


def measure_cpu_seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """Return the minimum CPU time of `repeats` calls, which is insensitive to other load."""

    def measure_once() -> float:
        start_time = time.process_time()
        work()
        return time.process_time() - start_time

    return min(measure_once() for _ in range(repeats))


def measure_milliseconds_per_item[Item](
    work: Callable[[Item], object], items: Sequence[Item], repeats: int = 3
) -> float:
    """Return the CPU milliseconds of one call of `work`, averaged over `items`."""
    work(items[0])  # warm up
    return 1000 * measure_cpu_seconds(lambda: [work(item) for item in items], repeats) / len(items)


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Print a Markdown table, in the format of docs/figures.md."""
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(f"{cell:,.2f}" if isinstance(cell, float) else str(cell) for cell in row), "|")
    print(flush=True)
