"""Streaming readers for JSON and JSON Lines."""

import io
import json
from collections.abc import Collection, Iterator
from itertools import islice
from types import SimpleNamespace
from typing import Any

import ijson

from common.errors import UserError
from common.files.chat.records import RecordParser
from common.files.rows import ReadOptions, Row, normalize_column_name
from common.files.source import check_record_length, iter_lines, reset_text_position

MAX_DEPTH = 100
_PREFIX_SEARCH_EVENTS = 2000  # enough to pass the metadata at the start of an export
_TELEGRAM_ACCOUNT_PREFIX = "chats.list.item.messages.item"
_TELEGRAM_ACCOUNT_SECTIONS = ("personal_information", "contacts.list", "chats.list")
_CHANNEL_NAME_PREFIXES = ("channel.name", "name", "chats.list.item.name")


def read_json_lines(text: io.TextIOWrapper, options: ReadOptions) -> Iterator[Row]:
    """Read one JSON value per line. An invalid line yields a row with a `problem`."""
    parser = RecordParser(options)
    for number, line in iter_lines(text):
        if not line.strip():
            continue
        try:
            record = json.loads(line.lstrip("\ufeff"), strict=False)
        except json.JSONDecodeError as error:
            yield Row(number, problem=f"This is not valid JSON ({error.msg}, column {error.colno}).")
        except ValueError, RecursionError:
            yield Row(number, problem="This is not valid JSON (a number or the nesting is too large).")
        else:
            if row := parser.parse_record(number, record):
                yield row


def read_json(text: io.TextIOWrapper, options: ReadOptions) -> Iterator[Row]:
    """Read an array of records, an object that contains one, or concatenated objects."""
    parser, number = RecordParser(options), 0
    try:
        record_prefix = _find_record_prefix(text, options)
        parser.qualifies_ids = record_prefix == _TELEGRAM_ACCOUNT_PREFIX
        for prefix, value in iter_json_values(text, (record_prefix, *_CHANNEL_NAME_PREFIXES)):
            if prefix != record_prefix:
                parser.channel = value if isinstance(value, str) else None
            elif row := parser.parse_record(number := number + 1, value):
                yield row
    except ijson.JSONError as error:
        raise UserError(
            f"The JSON is truncated or malformed at row {number + 1}. "
            "Comments, NaN and trailing commas are not allowed."
        ) from error


def iter_json_values(text: io.TextIOWrapper, prefixes: Collection[str]) -> Iterator[tuple[str, Any]]:
    """Yield each value at one of the ijson `prefixes`, with its prefix. Raises `ijson.JSONError`."""
    stream = _EventStream(text)
    builder, value_prefix, value_depth = None, "", 0
    for prefix, event, value in stream:
        if builder is not None:
            builder.event(event, value)
            if stream.depth < value_depth:
                yield value_prefix, builder.value
                builder = None
            continue
        stream.record_length = 0
        if prefix in prefixes:
            if event in ("start_map", "start_array"):
                builder, value_prefix, value_depth = ijson.ObjectBuilder(), prefix, stream.depth
                builder.event(event, value)
            else:
                yield prefix, value


class _EventStream:
    """ijson's parser events, with limits on the depth and on the input since `record_length` was reset."""

    def __init__(self, text: io.TextIOWrapper) -> None:
        self._text = reset_text_position(text)
        self.depth = self.record_length = 0

    def _read_chunk(self, size: int) -> bytes:
        chunk = self._text.read(size)
        self.record_length += len(chunk)
        check_record_length(self.record_length, "A JSON record")
        return chunk.encode()

    def __iter__(self) -> Iterator[tuple[str, str, Any]]:
        file = SimpleNamespace(read=self._read_chunk)
        # The buffer is small because ijson builds the prefixes of a whole buffer before the depth check.
        for item in ijson.parse(file, buf_size=4096, multiple_values=True, use_float=True):
            if item[1] in ("start_map", "start_array"):
                self.depth += 1
                if self.depth > MAX_DEPTH:
                    raise UserError(f"The JSON is nested more than {MAX_DEPTH} levels deep.")
            elif item[1] in ("end_map", "end_array"):
                self.depth -= 1
            yield item


def _find_record_prefix(text: io.TextIOWrapper, options: ReadOptions) -> str:
    """Return the ijson prefix of the records: that of the first object with a text field."""
    fallback = ""
    for prefix, event, value in islice(_EventStream(text), _PREFIX_SEARCH_EVENTS):
        if event == "start_array" and prefix in ("", "messages"):
            return f"{prefix}.item".lstrip(".")
        if prefix in _TELEGRAM_ACCOUNT_SECTIONS:
            return _TELEGRAM_ACCOUNT_PREFIX
        if event == "map_key" and "text" in options.map_columns([normalize_column_name(value)]):
            if prefix == "" or prefix.endswith(".item"):
                return prefix
        elif event == "start_map" and prefix.endswith(".item"):
            fallback = fallback or prefix
    return fallback
