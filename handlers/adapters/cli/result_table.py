"""Prints a batch's results as a table with one line per row, as they arrive."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from rich.text import Text

from handlers.adapters.cli.console import stdout_console
from handlers.adapters.cli.render import strip_control_characters
from handlers.adapters.cli.result_columns import ResultColumns

_ROW_NUMBER_WIDTH = 6
_REDIRECTED_WIDTH = 140  # of a line, if standard output is not a terminal
_ISO_TIME = re.compile(r"(\d{4}-\d\d-\d\d)T(\d\d:\d\d):\d\d[-+:\d]*")


class ResultTable:
    """Fixed column widths let each line be printed without buffering the file."""

    def __init__(self, columns: ResultColumns) -> None:
        self._columns = columns
        self._line_width = stdout_console.width if stdout_console.is_terminal else _REDIRECTED_WIDTH
        self._row_count = self._match_count = 0
        self._has_unreliable_result = False

    def print_result(self, row_number: int, text: str, result: Mapping[str, Any]) -> None:
        """Print the lines of one JSON `result`, preceded by the header if they are the first."""
        self._row_count += 1
        if self._columns.filter_key and not result[self._columns.filter_key]:
            return
        if not self._match_count:
            self._print_line("row", self._columns.names, "text", "bold")
        self._match_count += 1
        for record in self._columns.flatten_result(result):
            cells = dict(zip(self._columns.names, record, strict=True))
            is_unreliable = bool(cells["notes"] or cells.get("needs_confirmation"))
            self._has_unreliable_result |= is_unreliable
            self._print_line(row_number, record, f"(!) {text}" if is_unreliable else text)

    def print_footer(self) -> None:
        """Explain the warning mark and the omitted rows, if there are any."""
        if self._has_unreliable_result:
            stdout_console.print("(!) Unreliable result: --json gives the reason.", style="dim")
        if self._match_count < self._row_count:
            counts = f"{self._match_count:,} of {self._row_count:,} rows"
            stdout_console.print(f"{counts} have {self._columns.filter_key.replace('_', ' ')}.", style="dim")

    def _print_line(self, row_number: object, record: Sequence[object], text: str, style: str = "") -> None:
        cells = [(row_number, _ROW_NUMBER_WIDTH), *zip(record, self._columns.widths.values(), strict=True)]
        line = Text("  ").join(_format_cell(value, width) for value, width in cells if width)
        line = Text.assemble(line, "  ", _format_cell(text, max(self._line_width - line.cell_len - 2, 20)))
        line.rstrip()
        stdout_console.print(line, style=style, soft_wrap=True)


def _format_cell(value: object, width: int) -> Text:
    content = "-" if value in (None, "") else f"{value:z.2f}" if isinstance(value, float) else str(value)
    if time := _ISO_TIME.fullmatch(content):
        content = f"{time[1]} {time[2]}"
    cell = Text(strip_control_characters(" ".join(content[: 10 * width].split())))
    cell.truncate(width, overflow="ellipsis", pad=True)
    return cell
