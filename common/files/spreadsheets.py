"""Reads xlsx and ods workbooks."""

import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any
from xml.parsers import expat

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from common.errors import UserError
from common.files.rows import ReadOptions, Row
from common.files.tables import HEADER_SEARCH_ROWS, TableRow, find_header, read_table
from common.files.workbook_limits import UNREADABLE_MESSAGE, check_expanded_size


def is_workbook(archive: zipfile.ZipFile) -> bool:
    """Return whether `archive` has the main part of an xlsx, xlsb or ods workbook."""
    return any(name == "content.xml" or name.startswith("xl/workbook.") for name in archive.namelist())


def read_spreadsheet(file: IO[bytes], archive: zipfile.ZipFile, options: ReadOptions) -> Iterator[Row]:
    """Read the one sheet that has a text column. `archive` is `file`, opened as a zip."""
    try:
        check_expanded_size(archive)
        file.seek(0)
        workbook = CalamineWorkbook.from_filelike(file)
        sheets = [workbook.get_sheet_by_name(name, load_merged_cells=False) for name in workbook.sheet_names]
    except (CalamineError, expat.ExpatError, LookupError, ValueError) as error:
        raise UserError(UNREADABLE_MESSAGE) from error
    sheets = [sheet for sheet in sheets if sheet.height]
    usable = [
        sheet for sheet in sheets if find_header(list(islice(_iter_rows(sheet), HEADER_SEARCH_ROWS)), options)
    ]
    if len(usable) > 1:
        names = ", ".join(sheet.name for sheet in usable)
        raise UserError(f"Several sheets have a text column ({names}). Save one as a separate file.")
    if sheets:
        yield from read_table(_iter_rows((usable or sheets)[0]), options)


def _iter_rows(sheet: CalamineSheet) -> Iterator[TableRow]:
    return ((number, [*map(_convert_cell, cells)]) for number, cells in enumerate(sheet.iter_rows(), 1))


def _convert_cell(cell: Any) -> Any:
    """Convert a whole number to `int`: a workbook stores every number as a float."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell
