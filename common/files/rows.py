"""The `Row` type, and the mapping from a file's column names to canonical field names."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal

from common.dates import DateOrder
from common.errors import UserError
from common.files.values import is_unknown, parse_datetime

type RowKind = Literal["table", "chat", "calendar", "mail"]

STAR_COLUMNS = ("overall", "stars", "star_rating")
# Column names of each field, in order of preference. Kaggle's `request_text` is omitted because it leaks
# the outcome, and Amazon's `summary` because it is not the review.
_COLUMN_NAMES = {
    "text": "text request_text_edit_aware reviewtext review_text review_body review message_text message "
    "content body selftext tweet_text tweet comment sentence post request",
    "title": "title request_title",
    "label": "label labels sentiment requester_received_pizza received_pizza outcome success free_food "
    "topic topics category class community overall stars star_rating rating",
    "sent_at": "sent_at timestamp created_at date time",
}
_ALIASES = {field_name: names.split() for field_name, names in _COLUMN_NAMES.items()}
_AUTHOR_COLUMNS = ("author_id", "authorid", "author", "user_id", "user", "username", "sender")


@lru_cache(maxsize=1024)
def normalize_column_name(heading: str) -> str:
    """Convert a heading such as "Sent At" or "sent-at" to "sent_at"."""
    return re.sub(r"[\s-]+", "_", heading.strip(" \t\r\n\xa0\ufeff").lower())


@dataclass(frozen=True)
class ReadOptions:
    """Settings that cannot be inferred from a file's content."""

    text_column: str | None = None
    label_column: str | None = None
    encoding: str | None = None
    preferred_label_columns: tuple[str, ...] = ()  # decides between, for example, "topic" and "stars"
    date_order: DateOrder | None = None
    include_bots: bool = False  # keep the messages that bots posted in a chat export

    def map_columns(self, column_names: Iterable[str]) -> dict[str, str]:
        """Return the source column of each canonical field that `column_names` provide."""
        available = set(column_names)
        overrides = {"text": self.text_column, "label": self.label_column}
        columns = {}
        for field_name, aliases in _ALIASES.items():
            preferred = ["label", *self.preferred_label_columns] if field_name == "label" else []
            override = overrides.get(field_name)
            candidates = [normalize_column_name(override)] if override else [*preferred, *aliases]
            if column := next((name for name in candidates if name in available), None):
                columns[field_name] = column
        return columns

    def has_text_column(self, column_names: Iterable[str]) -> bool:
        """Return whether `column_names` provide a text or, unless `text_column` is set, a title."""
        columns = self.map_columns(column_names)
        return "text" in columns or ("title" in columns and not self.text_column)

    def format_missing_text_error(self, column_names: Iterable[str]) -> str:
        """Return the error message for a header without a text column."""
        listed = ", ".join(name[:30] for name in [*filter(None, column_names)][:12]) or "nothing"
        if self.text_column:
            return f'There is no column "{self.text_column}". Found: {listed}.'
        return f'There is no column named "text". Found: {listed}. Name the right one with --text-column.'


@dataclass(frozen=True)
class Row:
    """One record of a file, or the reason why it could not be parsed."""

    number: int  # 1-based line number, spreadsheet row or array index
    values: dict[str, Any] = field(default_factory=dict)
    problem: str | None = None
    kind: RowKind = "table"

    @property
    def fields(self) -> dict[str, Any]:
        """The values by normalized column name and by canonical name. Raises `UserError` for `problem`."""
        if self.problem:
            raise UserError(self.problem)
        return self.values

    @property
    def author(self) -> str | None:
        """An identifier that distinguishes authors; not necessarily a display name."""
        if self.kind == "chat":
            return self.values["author"] or None
        candidates = (self.values.get(name) for name in _AUTHOR_COLUMNS)
        return next((str(value) for value in candidates if not is_unknown(value)), None)


def make_row(number: int, record: Any, options: ReadOptions) -> Row:
    """Convert a string, or a mapping of column names to values, to a row with canonical field names."""
    if isinstance(record, str):
        return Row(number, {"text": normalize_text(record)})
    if not isinstance(record, dict):
        return Row(number, problem="A row should be a JSON object or a string.")
    values = {normalize_column_name(name): value for name, value in record.items()}
    if not options.has_text_column(values):
        return Row(number, problem=options.format_missing_text_error(values))
    columns = options.map_columns(values)
    if options.label_column and "label" not in columns:
        return Row(number, problem=f'There is no column "{options.label_column}".')
    for field_name, value in [(field_name, values[column]) for field_name, column in columns.items()]:
        values[field_name] = normalize_text(value) if isinstance(value, str) else value
    if options.date_order and "sent_at" in values and not values.get("date_order"):
        with suppress(UserError):  # An invalid time is an error only for the commands that use it.
            is_day_first = options.date_order is DateOrder.DAY_FIRST
            values["sent_at"] = parse_datetime(values["sent_at"], "sent_at", is_day_first)
    return Row(number, values)


def normalize_text(text: str) -> str:
    """Replace no-break spaces, remove NUL padding and compose accents, which macOS stores decomposed."""
    return unicodedata.normalize("NFC", text.replace("\xa0", " ").replace("\0", ""))
