"""Output paths, and the --output file of the batch commands."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from common.errors import UserError
from common.files.source import STANDARD_INPUT
from common.files.writer import open_csv_writer
from handlers.adapters.cli.result_columns import ResultColumns

type ResultWriter = Callable[[Mapping[str, Any], Mapping[str, Any]], None]  # takes input fields and result

_JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")


def resolve_output_path(output_path: Path | None, input_path: Path, default_suffix: str) -> Path:
    """Validate `output_path`, which defaults to `<input name>-<default_suffix>` in the working directory."""
    stem = "input" if input_path == STANDARD_INPUT else Path(input_path.name.removesuffix(".gz")).stem
    path = output_path or Path(f"{stem}-{default_suffix}")
    if path.exists() and input_path.exists() and path.samefile(input_path):
        raise UserError(f"Cannot write {path}: it is the input file. Name another output file.")
    if not path.parent.is_dir():
        raise UserError(f"Cannot write {path.name}: output directory {path.parent} does not exist.")
    return path


@contextmanager
def open_result_file(
    path: Path, input_names: Sequence[str], columns: ResultColumns
) -> Iterator[ResultWriter]:
    """Yield a writer of CSV or JSON Lines, by the suffix of `path`, which is replaced only on success."""
    suffix = path.suffix.lower()
    if suffix not in (".csv", *_JSON_LINES_SUFFIXES):
        raise UserError(f"--output must end in .csv or .jsonl, but is {path.name}.")
    partial_path = path.with_name(f".{path.name}.partial")
    try:
        if suffix == ".csv":
            with open_csv_writer(partial_path, [*input_names, *columns.names, "error"]) as write_row:

                def write_csv_result(fields: Mapping[str, Any], result: Mapping[str, Any]) -> None:
                    empty_record = [None] * len(columns.names)
                    for cells in [empty_record] if "error" in result else columns.flatten_result(result):
                        write_row([*fields.values(), *cells, result.get("error")])

                yield write_csv_result
        else:
            with partial_path.open("w", encoding="utf-8") as file:
                yield lambda fields, result: print(json.dumps({**fields, **result}), file=file)
        partial_path.replace(path)
    finally:
        partial_path.unlink(missing_ok=True)
