"""Parsers for cell values. Each raises a `UserError` that names the field and the value."""

import math
import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from typing import Any

from dateutil import parser

from common.errors import UserError

MAX_TEXT = 200_000  # characters

_TRUE_VALUES = {"1", "1.0", "1,0", "true", "t", "yes", "y", "✓", "✔", "✅", "success", "successful", "won"}
_FALSE_VALUES = {"0", "0.0", "0,0", "false", "f", "no", "n", "✗", "❌", "failure", "unsuccessful", "lost"}
# Excel localizes TRUE and FALSE.
_TRUE_VALUES |= {"wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"}
_FALSE_VALUES |= {"falsch", "faux", "falso", "onwaar"}
_MISSING_VALUES = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-"}
_COMMA_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_POINT_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}((\.\d{3})+,\d+|(\.\d{3}){2,})")
_UNIX_TIME = re.compile(r"(1\d{9})(\d{3}|\.\d+)?")  # seconds or milliseconds
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\dT")
_OFFSET_PREFIX = re.compile(r"(GMT|UTC)(?=[+-]\d)")
_NUMERIC_DATE = re.compile(r"(\d{1,2})[/.-](\d{1,2})[/.-]\d{2,4}\b")


class AmbiguousDateError(UserError):
    """A numeric date is valid both day first and month first, and no date order was given."""


def normalize_cell(value: Any) -> str:
    """Normalize a short cell's case, whitespace and typography, and remove a final full stop."""
    text = unicodedata.normalize("NFKC", str(value)).replace("−", "-").replace("\ufe0f", "")
    return " ".join(text.lower().split()).removesuffix(".")


def is_unknown(value: Any) -> bool:
    """Return whether `value` is empty or a missing-value marker such as "n/a"."""
    return value is None or normalize_cell(value) in _MISSING_VALUES


def parse_text(value: Any, name: str = "text", *, allow_blank: bool = False) -> str:
    """Return `value` as a string of at most `MAX_TEXT` characters."""
    if isinstance(value, dict | list):
        raise UserError(f"The {name} should be a string.")
    text = "" if value is None else str(value)
    if len(text) > MAX_TEXT:
        raise UserError(f"The {name} is too long: the limit is {MAX_TEXT:,} characters.")
    if not (allow_blank or text.strip()):
        raise UserError(f"The {name} is blank.")
    return text.encode(errors="replace").decode()  # JSON can hold a lone surrogate, which tokenizers reject.


def parse_bool(value: Any, name: str = "label") -> bool:
    """Parse yes/no, true/false, 1/0 and their common variants. A missing value is an error."""
    if is_unknown(value):
        raise UserError(f"There is no {name}.")
    word = normalize_cell(value)
    if word not in _TRUE_VALUES | _FALSE_VALUES:
        raise build_value_error(name, value, "yes or no (true/false and 1/0 work too)")
    return word in _TRUE_VALUES


def parse_number(value: Any, name: str) -> float | None:
    """Parse a finite number, or return None for a missing value. "1,234" is 1234, and "1,5" is 1.5."""
    if is_unknown(value):
        return None
    digits = normalize_cell(value).replace(" ", "")
    if _POINT_GROUPED.fullmatch(digits):
        digits = digits.replace(".", "").replace(",", ".")
    try:
        number = float(digits.replace(",", "" if _COMMA_GROUPED.fullmatch(digits) else "."))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise build_value_error(name, value, "a number")
    return number


def parse_datetime(value: Any, name: str, day_first: bool | None = None) -> datetime | None:
    """Parse a complete date with an optional time, or return None for a missing value.

    Raises `AmbiguousDateError` for a date such as 03/08/2027 if `day_first` is None.
    """
    if isinstance(value, date):
        return value if isinstance(value, datetime) else datetime.combine(value, time())
    if isinstance(value, str) and _ISO_TIME.match(value):
        with suppress(ValueError):
            return datetime.fromisoformat(value)  # the format of exports; much faster than dateutil
    if is_unknown(value):
        return None
    text = _OFFSET_PREFIX.sub(" ", str(value).strip())  # dateutil inverts the sign of "GMT+1".
    if unix_time := _UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(int(unix_time[1]), UTC)
    numeric_date = None if text[:4].isdigit() else _NUMERIC_DATE.search(text)
    if numeric_date and day_first is None:
        first_part, second_part = map(int, numeric_date.groups())
        if first_part != second_part and max(first_part, second_part) <= 12:
            raise AmbiguousDateError(
                f'The {name} "{text[:40]}" is ambiguous: its day and month can be swapped. '
                "Set --date-order to day-first or month-first, or write the year first."
            )
    try:
        # The two results differ if the text omits any part of the date.
        result, control = (
            parser.parse(text, default=default, dayfirst=bool(numeric_date and day_first), tzinfos=_get_zone)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
    except ValueError, OverflowError:
        result, control = datetime.min, datetime.max
    if result != control:
        raise build_value_error(
            name, value, "a date and time, such as 2027-03-08 17:00 or 2027-03-08 17:00 -05:00"
        )
    return result


def _get_zone(abbreviation: str | None, offset_seconds: int | None) -> timezone | None:
    """Reject an abbreviation without an offset, which dateutil would ignore: CST is Chicago and China."""
    if offset_seconds is None and abbreviation:
        raise ValueError(abbreviation)
    return None if offset_seconds is None else timezone(timedelta(seconds=offset_seconds))


def build_value_error(name: str, value: Any, expected: str) -> UserError:
    """Return the error for a `value` of field `name` that does not have the `expected` format."""
    return UserError(f'The {name} "{str(value)[:40]}" should be {expected}.')
