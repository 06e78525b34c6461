"""Zip files and directories: size limits, and the selection of the members to read."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO

import ijson

from common.errors import UserError
from common.files import source
from common.files.chat.records import RecordParser
from common.files.chat.slack import parse_slack_user
from common.files.json_rows import iter_json_values
from common.files.rows import ReadOptions, Row

MAX_ZIP_DIRECTORY_BYTES = 32 << 20  # about 300,000 members; `zipfile` loads the directory into memory

_END_RECORD_SIGNATURE, _MAX_END_RECORD_BYTES = b"PK\x05\x06", 22 + 0xFFFF
_SLACK_DAY_FILE = re.compile(r"\d{4}-\d\d-\d\d\.json")
# In order of preference: the transcript among an export's media, then calendars, then any data file.
_MEMBER_PATTERNS = (
    re.compile(r"_chat\.txt|.*whatsapp.*\.txt|result\.json"),
    re.compile(r".*\.ics"),
    re.compile(r".*\.(csv|tsv|txt|json|jsonl|ndjson|eml|mbox)"),
)


@dataclass(frozen=True)
class Member:
    """A file in a zip archive or a directory."""

    size_bytes: int
    open: Callable[[], IO[bytes]]


type Members = Mapping[PurePosixPath, Member]


@contextmanager
def open_zip(file: IO[bytes]) -> Iterator[zipfile.ZipFile]:
    """Open a zip archive. Errors while its members are read are also converted to `UserError`."""
    file.seek(max(0, file.seek(0, io.SEEK_END) - _MAX_END_RECORD_BYTES))
    end_record = file.read().rpartition(_END_RECORD_SIGNATURE)[2]
    try:
        if len(end_record) < 18 or int.from_bytes(end_record[8:12], "little") > MAX_ZIP_DIRECTORY_BYTES:
            raise zipfile.BadZipFile
        with zipfile.ZipFile(file) as archive:
            # Only these two methods decompress in bounded steps.
            methods = {member.compress_type for member in archive.infolist()}
            if methods - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
                raise zipfile.BadZipFile
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise UserError(
            "The zip file or workbook is damaged, is encrypted, has too many members or uses a compression "
            "method other than Deflate. Extract it, or save it as .xlsx or CSV."
        ) from error


def list_zip_members(archive: zipfile.ZipFile) -> Members:
    """Return the files in `archive` by path."""
    return {
        PurePosixPath(info.filename.replace("\\", "/")): Member(info.file_size, partial(archive.open, info))
        for info in archive.infolist()
        if not info.is_dir()
    }


def list_directory_members(directory: Path) -> Members:
    """Return the files in `directory` and its immediate subdirectories, by relative path."""
    return {
        PurePosixPath(directory.resolve().name, *path.relative_to(directory).parts): Member(
            path.stat().st_size, partial(_open_file, path)
        )
        for path in chain(directory.glob("*"), directory.glob("*/*"))
        if path.is_file()
    }


def read_members(
    members: Members, options: ReadOptions, read_file: Callable[[IO[bytes], str], Iterator[Row]]
) -> Iterator[Row]:
    """Read a Slack export, or call `read_file` with the content and suffix of the archive's data file."""
    paths = sorted(path for path in members if not path.name.startswith("."))  # macOS adds "._" files.
    if day_paths := [path for path in paths if _SLACK_DAY_FILE.fullmatch(path.name)]:
        user_paths = [path for path in paths if path.name in ("users.json", "org_users.json")]
        _check_total_size(members, [*user_paths, *day_paths])
        yield from _read_slack_export(members, user_paths, day_paths, options)
        return
    data_paths = _select_data_files(paths)
    _check_total_size(members, data_paths)
    number_offset = 0
    for path in data_paths:
        number = number_offset
        with members[path].open() as file:
            for row in read_file(file, path.suffix.lower()):
                number = number_offset + row.number
                yield Row(number, row.values, row.problem, row.kind)
        number_offset = number


def _open_file(path: Path) -> IO[bytes]:
    return path.open("rb")


def _select_data_files(paths: list[PurePosixPath]) -> list[PurePosixPath]:
    for pattern in _MEMBER_PATTERNS:
        matches = [path for path in paths if pattern.fullmatch(path.name.lower())]
        if len(matches) > 1 and matches[0].suffix.lower() != ".ics":
            names = ", ".join(path.name[:40] for path in matches[:5])
            raise UserError(f"The zip file or directory has {len(matches):,} data files ({names}). Pass one.")
        if matches:
            return matches
    raise UserError("The zip file or directory contains no chat export, calendar, table or text file.")


def _check_total_size(members: Members, paths: list[PurePosixPath]) -> None:
    source.check_size(sum(members[path].size_bytes for path in paths), source.MAX_BYTES)


def _read_slack_export(
    members: Members, user_paths: list[PurePosixPath], day_paths: list[PurePosixPath], options: ReadOptions
) -> Iterator[Row]:
    def iter_records(path: PurePosixPath) -> Iterator[object]:
        with members[path].open() as file:
            try:
                yield from (value for _, value in iter_json_values(source.open_text(file, "utf-8"), ["item"]))
            except (ijson.JSONError, UnicodeError) as error:
                raise UserError(f"{path} in the Slack export is truncated or malformed JSON.") from error

    parser = RecordParser(options, qualifies_ids=True)
    for record in chain.from_iterable(map(iter_records, user_paths)):
        if user := parse_slack_user(record):
            parser.slack_users[user.id] = user
    number = 0
    for path in day_paths:
        parser.channel = path.parent.name or None
        for record in iter_records(path):
            if row := parser.parse_record(number := number + 1, record):
                yield row
