"""Writes CSV that is safe to open in a spreadsheet."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

_FORMULA_PREFIXES = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


@contextmanager
def open_csv_writer(path: Path, header: Sequence[str]) -> Iterator[Callable[[Sequence[object]], object]]:
    """Write `header`, and yield a function that writes one row. Formula-like text gets an apostrophe."""
    # Without the byte-order mark, Excel decodes UTF-8 as Windows-1252.
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(_escape_formula, header))
        yield lambda row: writer.writerow(map(_escape_formula, row))


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write `header` and all `rows` with `open_csv_writer`."""
    with open_csv_writer(path, header) as write_row:
        for row in rows:
            write_row(row)


def _escape_formula(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_PREFIXES) else cell
