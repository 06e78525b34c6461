"""Rejects a workbook whose expanded size exceeds the limits, before any cell is loaded."""

import re
import zipfile
from collections import Counter
from typing import IO
from xml.parsers import expat

from common.errors import UserError
from common.files.source import check_size

# Calamine holds a sheet in memory as a dense grid, with a copy of the text for each cell.
MAX_BYTES = 128 << 20  # of the XML, and separately of the cells' text
MAX_CELLS = 5_000_000  # in the rectangles from A1 to each sheet's last filled row and column
MAX_REPEATED_CELLS = 1_000_000  # copies of filled cells that an ods file declares without storing them

_CELL_REFERENCE = re.compile(r"\$?([A-Za-z]{1,7})\$?(\d{1,10})")
UNREADABLE_MESSAGE = "The workbook is damaged, encrypted, or in a binary format. Save it as .xlsx or CSV."


def check_expanded_size(archive: zipfile.ZipFile) -> None:
    """Raise `UserError` if the workbook is too large. Malformed XML raises `ExpatError` or `ValueError`."""
    check_size(sum(member.file_size for member in archive.infolist()), MAX_BYTES)
    if "xl/workbook.bin" in map(str.lower, archive.namelist()):
        raise UserError(UNREADABLE_MESSAGE)
    meter = _SizeMeter()
    for member in archive.infolist():
        if member.file_size and (member.filename.endswith(".xml") or _is_renamed_sheet(archive, member)):
            with archive.open(member) as part:
                meter.scan_part(part)
    meter.add_shared_strings()


def _is_renamed_sheet(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bool:
    return bool(re.search(rb"[<:](?:sheetData|sst)\b", archive.read(member)))


class _SizeMeter:
    """Streams a workbook's XML and raises `UserError` as soon as the expanded size exceeds a limit."""

    def __init__(self) -> None:
        self._text_length = self._finished_cells = self._repeated_cells = 0
        self._width = self._height = 0  # of the current sheet
        self._row = self._column = 0  # 1-based position of the last repetition of the current cell
        self._row_repeats = self._cell_repeats = 1
        self._text: list[str] = []  # character data since the current cell or shared string started
        self._is_shared_string_cell = False
        self._shared_lengths: list[int] = []
        self._shared_use_counts = Counter[int]()

    def scan_part(self, part: IO[bytes]) -> None:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start_element, self._end_element
        parser.CharacterDataHandler = self._text.append
        parser.EntityDeclHandler = self._reject_entity
        parser.ParseFile(part)

    def add_shared_strings(self) -> None:
        lengths = enumerate(self._shared_lengths)
        self._add_text(sum(length * self._shared_use_counts[index] for index, length in lengths))

    def _reject_entity(self, *declaration: object) -> None:
        raise UserError(UNREADABLE_MESSAGE)

    def _start_element(self, name: str, attributes: dict[str, str]) -> None:
        match name.rpartition(":")[2]:
            case "c":  # xlsx
                self._text.clear()
                self._column += 1
                self._is_shared_string_cell = attributes.get("t") == "s"
                if reference := _CELL_REFERENCE.fullmatch(attributes.get("r", "")):
                    self._column, self._row = _parse_column_letters(reference[1]), int(reference[2])
            case "v" | "is" | "f":
                self._fill_cell()
            case "row":
                self._row, self._column = int(attributes.get("r", self._row + 1)), 0
            case "si":
                self._text.clear()
            case "sheetData" | "table":
                self._finished_cells += self._width * self._height
                self._width = self._height = self._row = self._column = 0
            case "table-row":  # ods
                self._row_repeats = abs(int(attributes.get("table:number-rows-repeated", 1)))
                self._row, self._column = self._row + self._row_repeats, 0
            case "table-cell" | "covered-table-cell":
                self._start_ods_cell(attributes)
            case "s":
                space_count = abs(int(attributes.get("text:c", 1)))
                self._add_text(space_count * self._row_repeats * self._cell_repeats)

    def _start_ods_cell(self, attributes: dict[str, str]) -> None:
        self._cell_repeats = abs(int(attributes.get("table:number-columns-repeated", 1)))
        self._column += self._cell_repeats
        self._text[:] = [value for key, value in attributes.items() if "value" in key or "formula" in key]

    def _end_element(self, name: str) -> None:
        match name.rpartition(":")[2]:
            case "v" if self._is_shared_string_cell and (index := "".join(self._text).strip()).isdigit():
                self._shared_use_counts[int(index)] += 1
            case "f":
                self._text.clear()
            case "si":
                self._shared_lengths.append(sum(map(len, self._text)))
            case "table-cell" | "covered-table-cell" if self._text:
                copy_count = self._row_repeats * self._cell_repeats
                self._fill_cell()
                self._add_text(copy_count * sum(map(len, self._text)))
                self._repeated_cells += copy_count - 1
                if self._repeated_cells > MAX_REPEATED_CELLS:
                    raise UserError(
                        f"The workbook repeats filled cells {self._repeated_cells:,} times: "
                        f"the limit is {MAX_REPEATED_CELLS:,}. Save it as CSV."
                    )

    def _fill_cell(self) -> None:
        self._width, self._height = max(self._width, self._column), max(self._height, self._row)
        if self._finished_cells + self._width * self._height > MAX_CELLS:
            raise UserError(
                f"With the cell in row {self._row:,}, column {self._column:,}, the workbook spans more "
                f"than {MAX_CELLS:,} cells. Delete stray cells, or save it as CSV."
            )

    def _add_text(self, length: int) -> None:
        self._text_length += length
        check_size(self._text_length, MAX_BYTES)


def _parse_column_letters(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number
