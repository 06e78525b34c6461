"""Opens an input as a seekable byte stream or as text, and enforces the size limits."""

import gzip
import io
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, cast

from charset_normalizer import from_bytes

from common.errors import UserError

MAX_BYTES = 512 << 20  # after decompression
MAX_RECORD_LENGTH = 4 << 20  # characters in one line, CSV record, JSON record or chat message
MAX_DOCUMENT_BYTES = 32 << 20  # a mail message, web page or calendar, which is parsed in memory
STANDARD_INPUT = Path("-")
ZIP_SIGNATURE = b"PK\x03\x04"

_ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252"]  # in order of preference; cp1252 decodes almost anything
_SAMPLE_BYTES = 1 << 20
_GZIP_SIGNATURE = b"\x1f\x8b"


def check_size(size_bytes: int, limit_bytes: int) -> None:
    """Raise `UserError` if `size_bytes` exceeds `limit_bytes`."""
    if size_bytes > limit_bytes:
        raise UserError(
            f"The file is too large: the limit is {limit_bytes >> 20} MB after decompression. Split it."
        )


def check_record_length(length: int, description: str) -> None:
    """Raise `UserError` if the record that `description` names exceeds `MAX_RECORD_LENGTH`."""
    if length > MAX_RECORD_LENGTH:
        raise UserError(f"{description} is too long: the limit is {MAX_RECORD_LENGTH:,} characters.")


def has_signature(file: IO[bytes], signature: bytes) -> bool:
    """Return whether `file` starts with `signature`, and rewind it."""
    file.seek(0)
    prefix = file.read(len(signature))
    file.seek(0)
    return prefix == signature


@contextmanager
def open_bytes(path: Path, content: bytes | None = None) -> Iterator[IO[bytes]]:
    """Open `path`, or `content` under that name, as a seekable stream. Gzip is decompressed."""
    with ExitStack() as stack:
        try:
            file: IO[bytes]
            if content is not None:
                file = io.BytesIO(content)
            else:
                file = sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(path.open("rb"))
            if not file.seekable():
                file = _copy_stream(file, stack.enter_context(tempfile.TemporaryFile()))
            check_size(file.seek(0, io.SEEK_END), MAX_BYTES)
            if has_signature(file, _GZIP_SIGNATURE):
                file = cast("IO[bytes]", gzip.GzipFile(fileobj=file))
                if has_signature(
                    file, ZIP_SIGNATURE
                ):  # A zip needs random access; other readers only rewind.
                    file = _copy_stream(file, stack.enter_context(tempfile.TemporaryFile()))
                else:  # This pass verifies the size and the checksum before the first row is used.
                    check_size(file.seek(MAX_BYTES + 1), MAX_BYTES)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise UserError(f"{path.name} is a damaged gzip file, or is truncated.") from error
        except OSError as error:
            raise UserError(f"{path} cannot be read: {error.strerror}.") from error
        file.seek(0)
        yield file


def open_text(file: IO[bytes], encoding: str | None) -> io.TextIOWrapper:
    """Decode `file` with `encoding`, or with the detected encoding. Line endings are not translated."""
    try:
        return io.TextIOWrapper(file, encoding or _detect_encoding(file), newline="")
    except LookupError:
        raise UserError(f'Unknown encoding "{encoding}". Try utf-8, cp1252 or utf-16.') from None


def reset_text_position(text: io.TextIOWrapper) -> io.TextIOWrapper:
    """Seek to the start of `text`, past any byte-order mark."""
    text.seek(0)
    if text.read(1) != "\ufeff":
        text.seek(0)
    return text


def iter_lines(text: io.TextIOWrapper) -> Iterator[tuple[int, str]]:
    """Yield the number and content of each line from the start. Raises `UserError` at an overlong line."""
    reset_text_position(text)
    for number, line in enumerate(iter(lambda: text.readline(MAX_RECORD_LENGTH + 1), ""), 1):
        if len(line) > MAX_RECORD_LENGTH:
            check_record_length(len(line), f"Line {number}")
        yield number, line


def read_document(text: io.TextIOWrapper) -> str:
    """Return all of `text`. Raises `UserError` if it exceeds `MAX_DOCUMENT_BYTES`."""
    document = reset_text_position(text).read(MAX_DOCUMENT_BYTES + 1)
    check_size(len(document), MAX_DOCUMENT_BYTES)
    return document


def _detect_encoding(file: IO[bytes]) -> str:
    sample = bytearray(file.read(_SAMPLE_BYTES))
    while not sample[-2:].isascii() and len(sample) < 2 * _SAMPLE_BYTES and (extra := file.read(2)):
        sample += extra  # The sample must not end inside a multi-byte character.
    file.seek(0)
    # The chaos threshold is disabled, because emoji would count against UTF-8.
    matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=float("inf"), preemptive_behaviour=False)
    candidates = {name for match in matches for name in match.could_be_from_charset}
    if nul_count := sample.count(0):  # Accept stray NULs; reject binary files and UTF-16 without a BOM.
        candidates &= {"utf_16", "ascii", "utf_8"} if nul_count < len(sample) / 4 else {"utf_16"}
    if not candidates:
        raise UserError(
            "The file is not text in UTF-8, UTF-16 or Windows-1252. Name its encoding with --encoding."
        )
    return next(name for name in _ENCODINGS if name in candidates).replace("ascii", "utf_8")


def _copy_stream(source: IO[bytes], destination: IO[bytes]) -> IO[bytes]:
    while chunk := source.read(1 << 20):
        check_size(destination.tell() + len(chunk), MAX_BYTES)
        destination.write(chunk)
    return destination
