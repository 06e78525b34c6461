"""Selects a file's format from its signature, its suffix and its first characters."""

import io
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

from common.errors import UserError
from common.files.archives import list_directory_members, list_zip_members, open_zip, read_members
from common.files.chat.discord import is_discord_transcript, read_discord_transcript
from common.files.chat.whatsapp import is_whatsapp_transcript, read_whatsapp_transcript
from common.files.images import MAX_IMAGE_BYTES, is_image
from common.files.json_rows import read_json, read_json_lines
from common.files.mail import read_mailbox, read_message
from common.files.pages import read_page
from common.files.rows import ReadOptions, Row, make_row
from common.files.source import (
    ZIP_SIGNATURE,
    has_signature,
    iter_lines,
    open_bytes,
    open_text,
    reset_text_position,
)
from common.files.spreadsheets import is_workbook, read_spreadsheet
from common.files.tables import has_csv_header, read_csv
from common.files.workbook_limits import UNREADABLE_MESSAGE

type _TextReader = Callable[[io.TextIOWrapper, ReadOptions], Iterator[Row]]
type _TextExtractor = Callable[[bytes], str]

_PREVIEW_LENGTH = 8192  # characters
_WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods")
_MAIL_READERS = {".eml": read_message, ".mbox": read_mailbox}
_TEXT_READERS: dict[str, _TextReader] = {
    ".csv": read_csv,
    ".tsv": read_csv,
    ".html": read_page,
    ".htm": read_page,
}


def read_rows(
    path: Path,
    options: ReadOptions | None = None,
    content: bytes | None = None,
    extract_image_text: _TextExtractor | None = None,
) -> Iterator[Row]:
    """Yield the rows of the file or directory at `path`, or of `content` under that name.

    An invalid row is yielded with its `problem`. An unreadable or empty file raises `UserError`.
    An image is one row with the text that `extract_image_text` returns, or else an error.
    """
    number = 0
    try:
        for row in _read_path(path, options or ReadOptions(), content, extract_image_text):
            number = row.number
            yield row
    except UnicodeError as error:
        raise UserError(
            f"From about row {number + 1} the file is in another encoding. Name it with --encoding."
        ) from error
    if not number:
        raise UserError(f"{'The input' if path.name == '-' else path.name or path} has no rows.")


def read_records(path: Path, options: ReadOptions | None = None) -> Iterator[dict[str, Any]]:
    """Yield each row's fields. An invalid row raises a `UserError` with its row number."""
    for row in read_rows(path, options):
        if row.problem:
            raise UserError(f"{path.name}, row {row.number}: {row.problem}")
        yield row.values


def _read_path(
    path: Path, options: ReadOptions, content: bytes | None, extract_image_text: _TextExtractor | None
) -> Iterator[Row]:
    def read_file(file: IO[bytes], suffix: str) -> Iterator[Row]:
        if is_image(file):
            return _read_image(file, extract_image_text)
        if suffix in _WORKBOOK_SUFFIXES:
            raise UserError(UNREADABLE_MESSAGE)
        if suffix in _MAIL_READERS:
            return _MAIL_READERS[suffix](file)
        text = open_text(file, options.encoding)
        return (_TEXT_READERS.get(suffix) or _detect_format(text, suffix, options))(text, options)

    if content is None and path.is_dir():
        yield from read_members(list_directory_members(path), options, read_file)
        return
    with open_bytes(path, content) as file:
        if not has_signature(file, ZIP_SIGNATURE):
            yield from read_file(file, Path(path.name.lower().removesuffix(".gz")).suffix)
            return
        with open_zip(file) as archive:
            if is_workbook(archive):
                yield from read_spreadsheet(file, archive, options)
            else:
                yield from read_members(list_zip_members(archive), options, read_file)


def _detect_format(text: io.TextIOWrapper, suffix: str, options: ReadOptions) -> _TextReader:
    preview = reset_text_position(text).read(_PREVIEW_LENGTH).lstrip()
    first_tokens = "".join(preview.split())[:2]
    if suffix == ".ics" or preview.upper().startswith("BEGIN:VCALENDAR"):
        from common.files.calendars import read_calendar  # start-up boundary: icalendar

        return read_calendar
    # An indented object, such as an export on standard input, cannot be JSON Lines.
    if (suffix == ".json" and preview) or first_tokens in ("[{", '["') or preview[:2] in ("{\n", "{\r"):
        return read_json
    if suffix in (".jsonl", ".ndjson") or first_tokens == '{"':
        return read_json_lines
    if is_discord_transcript(preview):
        return read_discord_transcript
    if is_whatsapp_transcript(preview):
        return read_whatsapp_transcript
    # Excel also saves tables as .txt, and standard input has no suffix.
    return read_csv if options.text_column or has_csv_header(text, options) else _read_lines


def _read_image(file: IO[bytes], extract_image_text: _TextExtractor | None) -> Iterator[Row]:
    if extract_image_text is None:
        raise UserError("The file is an image, but this command requires a text file, table or chat export.")
    if not (text := extract_image_text(file.read(MAX_IMAGE_BYTES + 1))):
        raise UserError("No text was recognized in the image.")
    yield Row(1, {"text": text})


def _read_lines(text: io.TextIOWrapper, options: ReadOptions) -> Iterator[Row]:
    for number, line in iter_lines(text):
        if line.strip():
            yield make_row(number, line.rstrip("\r\n"), options)
