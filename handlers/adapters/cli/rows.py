"""Runs an analysis on one text or on each row of a file, in batches."""

import asyncio
import sys
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from typing import Any

import typer

from common.errors import UserError
from common.files import ReadOptions, Row, read_rows
from common.files.source import STANDARD_INPUT
from common.files.values import MAX_TEXT, AmbiguousDateError
from handlers.adapters.cli.console import (
    print_json,
    print_warning,
    show_progress_bar,
    stderr_console,
    stdout_console,
)
from handlers.adapters.cli.outputs import ResultWriter, open_result_file, resolve_output_path
from handlers.adapters.cli.render import render_card
from handlers.adapters.cli.result_columns import RESULT_COLUMNS
from handlers.adapters.cli.result_table import ResultTable
from handlers.core.analysis import Analysis, Fields
from handlers.core.dispatch import format_error
from services.ocr import extract_image_text

BATCH_SIZE = 64
_INPUT_COLUMNS = ("row", "id", "sent_at", "text")


def analyze_rows[Query, Result](
    analysis: Analysis[Query, Result],
    text: str | None,
    path: Path | None,
    read_options: ReadOptions,
    *,
    as_json: bool,
    output_path: Path | None = None,
    options: Fields | None = None,
    on_result: Callable[[Query, Result], object] | None = None,
) -> None:
    """Analyze `text`, standard input or the file at `path`. Exits with status 1 if any row fails.

    `options` are the defaults for the fields that a row omits. The results are printed as JSON, as a card
    for a single row or as a table; `output_path` receives them instead of the card or the table.
    """
    defaults = {name: value for name, value in (options or {}).items() if value is not None}
    rows = _read_input(text, path, read_options)
    printer = _ResultPrinter(analysis, as_json=as_json, is_file=path is not None)

    async def print_results() -> None:
        # In a terminal, the printed rows show the progress.
        is_progress_hidden = not path or (stdout_console.is_terminal and (as_json or not output_path))
        with show_progress_bar(hidden=is_progress_hidden) as report_progress:
            async for batch in _analyze_batches(analysis, rows, defaults):
                printer.print_batch(batch, on_result)
                report_progress(None, f"{printer.row_count:,} rows")

    with ExitStack() as stack:
        if output_path:
            output_path = resolve_output_path(output_path, path or STANDARD_INPUT, "")
            result_file = open_result_file(output_path, _INPUT_COLUMNS, RESULT_COLUMNS[analysis.feature.name])
            printer.write_result = stack.enter_context(result_file)
        asyncio.run(print_results())
    printer.table.print_footer()
    if output_path:
        stderr_console.print(f"Wrote {output_path}", soft_wrap=True)
    if error_count := printer.error_count:
        if path:
            print_warning(f"{error_count:,} {'row' if error_count == 1 else 'rows'} could not be analyzed.")
        raise typer.Exit(1)


type _Batch[Query, Result] = list[tuple[Row, tuple[Query, Result] | BaseException]]


class _ResultPrinter[Query, Result]:
    def __init__(self, analysis: Analysis[Query, Result], *, as_json: bool, is_file: bool) -> None:
        self._analysis, self._as_json, self._is_file = analysis, as_json, is_file
        self.table = ResultTable(RESULT_COLUMNS[analysis.feature.name])
        self.write_result: ResultWriter | None = None
        self.row_count = self.error_count = 0

    def print_batch(
        self, batch: _Batch[Query, Result], on_result: Callable[[Query, Result], object] | None
    ) -> None:
        self.row_count += len(batch)
        for row, outcome in batch:
            if isinstance(outcome, BaseException):
                self._print_error(row, outcome)
                continue
            if self._as_json or self.write_result:
                self._write_json(row, self._analysis.serialize_result(*outcome))
            elif self.row_count == 1:  # A first batch of one row is the whole input.
                stdout_console.print(render_card(self._analysis.build_card(*outcome)))
            else:
                self.table.print_result(row.number, _get_text(row), self._analysis.serialize_result(*outcome))
            if on_result:
                on_result(*outcome)

    def _print_error(self, row: Row, error: BaseException) -> None:
        if isinstance(error, AmbiguousDateError) and row.kind == "chat":
            raise error  # It applies to the whole export.
        self.error_count += 1
        message = format_error(error)
        self._write_json(row, {"error": message, "row": row.number})
        print_warning(f"Row {row.number}: {message}" if self._is_file else message)

    def _write_json(self, row: Row, result: dict[str, Any]) -> None:
        if self._as_json:
            print_json(result)
        if self.write_result:
            sent_at = row.values.get("sent_at")
            time = sent_at.isoformat() if isinstance(sent_at, datetime) else sent_at and str(sent_at)
            row_id = row.values.get("id", row.values.get("request_id"))
            values = (row.number, row_id if isinstance(row_id, str | int | None) else str(row_id), time)
            self.write_result(dict(zip(_INPUT_COLUMNS, (*values, _get_text(row)), strict=True)), result)


def _get_text(row: Row) -> str:
    return str(row.values.get("text") or row.values.get("title") or "")


def _read_input(text: str | None, path: Path | None, read_options: ReadOptions) -> Iterator[Row]:
    if path and text is not None:
        raise UserError("Give either a text or --input, not both.")
    if path:
        return read_rows(path, read_options, extract_image_text=extract_image_text)
    if text is None:
        if sys.stdin.isatty():
            print_warning("Type the text, then press Ctrl-D on a new line.")
        text = sys.stdin.read(MAX_TEXT + 2).rstrip("\r\n")
    return iter([Row(1, {"text": text})])


async def _analyze_batches[Query, Result](
    analysis: Analysis[Query, Result], rows: Iterator[Row], defaults: Fields
) -> AsyncIterator[_Batch[Query, Result]]:
    from services.inference.standalone import open_analyzer  # start-up boundary: the model libraries

    async with open_analyzer(analysis.feature) as analyzer:

        async def analyze_row(row: Row) -> tuple[Query, Result]:
            fields = {
                name: value
                for name, value in row.fields.items()
                if name not in defaults or value not in ("", None)
            }
            query = analysis.parse_query({**defaults, **fields})
            return query, await analyzer.analyze_query(analysis.feature, query)

        for batch in _iter_batches(rows):
            outcomes = await asyncio.gather(*map(analyze_row, batch), return_exceptions=True)
            yield list(zip(batch, outcomes, strict=True))


def _iter_batches(rows: Iterator[Row]) -> Iterator[list[Row]]:
    """Unlike `itertools.batched`, yield the rows that precede a read error before raising it."""
    batch: list[Row] = []
    try:
        for row in rows:
            batch.append(row)
            if len(batch) == BATCH_SIZE:
                yield batch
                batch = []
    except UserError:
        yield batch
        raise
    yield batch
