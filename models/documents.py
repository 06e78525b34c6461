"""Converts a file's rows to documents, for the analyses that read a whole file at once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from common.dates import DateOrder
from common.errors import UserError
from common.files import ReadOptions, Row, read_rows
from common.files.collect import collect_rows
from common.files.values import parse_datetime, parse_text
from nlp.catchup.since import parse_since
from nlp.text.document import Document

MAX_DOCUMENTS = 500_000
MIN_YEAR, MAX_YEAR = 1971, 2999  # Exports use dates outside this range, such as 0001-01-01, for "no time".


@dataclass(frozen=True)
class DocumentFile:
    """One document per row. An unreadable row is a blank document, so that indices match the rows."""

    documents: list[Document]
    row_numbers: list[int] = field(default_factory=list)
    row_errors: dict[int, str] = field(default_factory=dict)  # By row number.

    def resolve_since(self, since: str, zone: tzinfo, date_order: DateOrder | None = None) -> float:
        """Return the Unix time of `since`. A relative value counts back from the file's last message."""
        times = [document.sent_at for document in self.documents if document.sent_at is not None]
        if not times:
            raise UserError(
                "The since option needs a file with a time for each message, in a sent_at column."
            )
        return parse_since(since, datetime.fromtimestamp(max(times), zone), date_order).timestamp()


@dataclass(frozen=True)
class DocumentSource:
    """The input of a job: a channel's messages, or an uploaded file that the job parses."""

    name: str  # Of the channel or the file.
    time_zone: str = "UTC"
    date_order: DateOrder = DateOrder.MONTH_FIRST
    messages: Sequence[Document] = ()
    file_content: bytes | None = None
    text_column: str | None = None
    file_since: str = ""

    def load_documents(self) -> DocumentFile:
        """Return the messages, or the rows of the file that were sent after `file_since`."""
        if self.file_content is None:
            return DocumentFile(list(self.messages))
        zone = ZoneInfo(self.time_zone)
        rows = read_rows(
            Path(self.name), ReadOptions(self.text_column, date_order=self.date_order), self.file_content
        )
        file = read_documents(rows, zone)
        if not self.file_since:
            return file
        since = file.resolve_since(self.file_since, zone, self.date_order)
        documents = [document for document in file.documents if document.is_sent_after(since)]
        return replace(file, documents=documents, row_numbers=[])


def read_documents(rows: Iterable[Row], zone: tzinfo, *, require_valid_times: bool = False) -> DocumentFile:
    """Convert up to `MAX_DOCUMENTS` rows. A time without an offset is read in `zone`.

    With `require_valid_times`, an invalid or ambiguous time is a row error. Without it, an invalid time is
    dropped and an ambiguous date is read month first, which suffices where only short gaps matter.
    """

    def parse_time(value: Any) -> float | None:
        try:
            sent_at = parse_datetime(value, "time", day_first=None if require_valid_times else False)
        except UserError:
            if require_valid_times:
                raise
            return None
        if sent_at is None or not MIN_YEAR <= sent_at.year <= MAX_YEAR:
            return None
        return sent_at.replace(tzinfo=sent_at.tzinfo or zone).timestamp()

    def convert_row(row: Row) -> Document:
        fields = row.fields
        mentions, reaction_count = fields.get("mentions"), str(fields.get("reaction_count"))
        return Document(
            parse_text(fields.get("text", fields.get("title")), allow_blank=True),
            id=_format_cell(fields.get("id")),
            reply_to=_format_cell(fields.get("reply_to")),
            sent_at=parse_time(fields.get("sent_at")),
            channel=_format_cell(fields.get("channel")),
            author=row.author,
            author_name=_format_cell(fields.get("author_name")),
            mentions=tuple(map(str, mentions)) if isinstance(mentions, list) else (),
            mentions_everyone=fields.get("mentions_everyone") is True,
            reaction_count=int(reaction_count[:9]) if reaction_count.isdecimal() else 0,
            is_automated=_format_cell(fields.get("is_bot")).lower() == "true",
        )

    def check_date_order(row: Row) -> Row:
        if row.kind == "chat":  # An export has one date order, so ambiguity is an error of the whole file.
            parse_time(row.values.get("sent_at"))
        return row

    documents, row_errors = collect_rows(map(check_date_order, rows), convert_row, MAX_DOCUMENTS)
    row_numbers = sorted([*documents, *row_errors])
    return DocumentFile(
        [documents.get(number, Document("")) for number in row_numbers], row_numbers, row_errors
    )


def _format_cell(value: Any) -> str:
    return "" if value is None else str(value).strip()
