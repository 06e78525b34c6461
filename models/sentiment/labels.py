"""Parses a file's sentiment labels: words, star ratings or numeric codes."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from common.errors import UserError
from common.files.rows import STAR_COLUMNS, Row
from common.files.values import build_value_error, is_unknown, normalize_cell
from nlp.sentiment.types import Label

_LABELS_BY_WORD = {
    **dict.fromkeys(("negative", "neg", "bad", "false", "no"), Label.NEGATIVE),
    **dict.fromkeys(("neutral", "neu"), Label.NEUTRAL),
    **dict.fromkeys(("positive", "pos", "good", "true", "yes"), Label.POSITIVE),
}
_INTENSIFIER = re.compile(r"^(very|extremely|somewhat|slightly)[ _-]")
_NUMBER = re.compile(r"([+-]?\d+(?:[.,]\d+)?) ?((?:/ ?5|(?:out )?of 5)? ?(?:stars?|★)?)")
_STAR_SYMBOLS = re.compile(r"([★⭐]{1,5})☆{0,4}")


class LabelParser:
    """Infers the numeric scale from all of `rows`: 1 is negative as stars and positive as a binary code.

    Raises:
        UserError: The numbers fit neither 1 to 5, nor 0 and 1, nor -1 to 1.
    """

    def __init__(self, rows: Sequence[Row]) -> None:
        row_numbers = {}
        for row in reversed(rows):
            if (number := _parse_numeric_label(row.values)) and not number[1]:
                row_numbers[number[0]] = row.number
        self._is_star_scale = bool(row_numbers) and min(row_numbers) >= 1 and 3 < max(row_numbers) <= 5
        self._is_signed_scale = -1 in row_numbers
        if not self._is_star_scale and (invalid_values := row_numbers.keys() - {-1, 0, 1}):
            value = max(invalid_values, key=abs)
            raise UserError(
                f"Row {row_numbers[value]} has the label {value:g}, and the scale is ambiguous. Write "
                'negative, neutral and positive, or name the column "stars" if it counts from 1 to 5.'
            )

    def parse_label(self, fields: Mapping[str, Any]) -> Label:
        """Return one row's label; three stars are neutral. Raise `UserError` if it is missing or invalid."""
        if is_unknown(fields.get("label")):
            raise UserError("There is no label.")
        if label := _LABELS_BY_WORD.get(_INTENSIFIER.sub("", normalize_cell(fields["label"]))):
            return label
        match _parse_numeric_label(fields):
            case (stars, is_star_rating) if (is_star_rating or self._is_star_scale) and 1 <= stars <= 5:
                return Label.from_score(stars - 3, 0)
            case (code, False):
                return Label.from_score(code if self._is_signed_scale else code - 0.5, 0)
        raise build_value_error("label", fields["label"], "negative, neutral, positive, or 1 to 5 stars")


def _parse_numeric_label(fields: Mapping[str, Any]) -> tuple[float, bool] | None:
    """Return the numeric label, and whether its text or its column name marks it as a star rating."""
    text = normalize_cell(fields.get("label"))
    if symbols := _STAR_SYMBOLS.fullmatch(text):
        return len(symbols[1]), True
    if match := _NUMBER.fullmatch(text):
        in_star_column = any(fields.get(name) == fields["label"] for name in STAR_COLUMNS)
        return float(match[1].replace(",", ".")), bool(match[2]) or in_star_column
    return None
