"""Tables: header detection for every tabular format, and the CSV and TSV parser."""

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from common.errors import UserError
from common.files.chat.records import RecordParser
from common.files.rows import ReadOptions, Row, normalize_column_name
from common.files.source import MAX_RECORD_LENGTH, check_record_length, iter_lines

HEADER_SEARCH_ROWS = 30
_DELIMITERS = ",;\t|"
_UNUSED_DELIMITER = "\x1f"

type TableRow = tuple[int, Sequence[Any] | csv.Error]  # row number and cells

csv.field_size_limit(MAX_RECORD_LENGTH)


def find_header(first_rows: Sequence[TableRow], options: ReadOptions) -> tuple[int, list[str]] | None:
    """Return the header's index in `first_rows` and its column names, or None if there is no header.

    A title can be a single alias such as "Review", so the candidate that maps more fields is preferred.
    """
    candidates = [(index, _get_column_names(cells)) for index, (_, cells) in enumerate(first_rows)]
    candidates = [(index, names) for index, names in candidates if options.has_text_column(names)]
    if candidates and sum(map(bool, candidates[0][1])) > 1:
        return candidates[0]
    return max(candidates, key=lambda candidate: len(options.map_columns(candidate[1])), default=None)


def read_table(rows: Iterator[TableRow], options: ReadOptions, delimiter: str = "") -> Iterator[Row]:
    """Yield each non-empty row below the header. `delimiter` is only used in error messages."""
    first_rows = list(islice(rows, HEADER_SEARCH_ROWS))
    header = find_header(first_rows, options)
    if header is None:
        if names := next(filter(any, (_get_column_names(cells) for _, cells in first_rows)), None):
            raise UserError(options.format_missing_text_error(names))
        return
    header_index, names = header
    for name in options.map_columns(names).values():
        if names.count(name) > 1:
            raise UserError(f'Two columns are named "{name}". Rename or remove one.')
    parser = RecordParser(options)
    for number, cells in chain(first_rows[header_index + 1 :], rows):
        if isinstance(cells, csv.Error):
            yield Row(number, problem=str(cells))
        elif any(map(_is_filled, cells[len(names) :])):
            advice = f' Put text that contains "{delimiter}" in quotation marks.' if delimiter else ""
            yield Row(number, problem=f"There are more cells than columns.{advice}")
        elif any(map(_is_filled, cells)) and not _is_repeated_header(cells, names):
            record = dict(zip(names, chain(cells, [""] * len(names)), strict=False))
            if row := parser.parse_record(number, record):
                yield row


def read_csv(text: io.TextIOWrapper, options: ReadOptions) -> Iterator[Row]:
    """Read delimited text, with the delimiter that splits the header into the largest number of columns."""
    headers = {delimiter: _read_header(text, delimiter, options) for delimiter in _DELIMITERS}
    delimiter = max(headers, key=lambda candidate: len(headers[candidate]))
    if len(headers[delimiter]) == 1:  # In a single column, any of the delimiters is part of the text.
        delimiter = _UNUSED_DELIMITER
    return read_table(_split_records(text, delimiter), options, delimiter)


def has_csv_header(text: io.TextIOWrapper, options: ReadOptions) -> bool:
    """Return whether the first line is clearly a header. "Review, please" could be plain text."""
    headers = (_read_header(text, delimiter, options, max_rows=1) for delimiter in _DELIMITERS)
    return any(
        len(names) > 1 and ("text" in names or len(options.map_columns(names)) > 1) for names in headers
    )


def _get_column_names(cells: Sequence[Any] | csv.Error) -> list[str]:
    return [] if isinstance(cells, csv.Error) else [normalize_column_name(str(cell)) for cell in cells]


def _is_filled(cell: Any) -> bool:
    return str(cell).strip() not in ("", "```")  # A table copied from a chat ends in a code fence.


def _is_repeated_header(cells: Sequence[Any], names: list[str]) -> bool:
    """Detect the second header of two concatenated files."""
    return len(names) > 1 and len(str(cells[0])) <= len(names[0]) + 2 and _get_column_names(cells) == names


def _read_header(
    text: io.TextIOWrapper, delimiter: str, options: ReadOptions, max_rows: int = HEADER_SEARCH_ROWS
) -> list[str]:
    header = find_header(list(islice(_split_records(text, delimiter), max_rows)), options)
    return header[1] if header else []


def _split_records(text: io.TextIOWrapper, delimiter: str) -> Iterator[TableRow]:
    record_lines: list[str] = []

    def iter_record_lines() -> Iterator[str]:
        record_length = 0
        for line_number, line in iter_lines(text):
            record_length = len(line) + (record_length if record_lines else 0)
            if record_lines:
                check_record_length(record_length, f"The quoted record at line {line_number}")
            record_lines.append(line)
            yield line

    # Without strict mode, an unclosed quotation mark would silently absorb the following rows.
    reader = csv.reader(iter_record_lines(), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        number = reader.line_num + 1
        record_lines.clear()
        try:
            yield number, next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if delimiter == "\t":  # TSV writers usually do not escape quotation marks.
                yield from enumerate((line.rstrip("\r\n").split("\t") for line in record_lines), number)
                continue
            lines = f"lines {number} to {reader.line_num}" if reader.line_num > number else f"line {number}"
            yield number, csv.Error(f"The quotation marks in {lines} are unbalanced ({error}).")
