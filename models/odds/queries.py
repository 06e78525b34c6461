"""Parses a request from a row's fields, under our field names or Kaggle's. Imports no model library."""

from collections.abc import Mapping
from typing import Any

from common.errors import UserError
from common.files.values import parse_number, parse_text
from nlp.odds.types import OddsQuery

type Fields = Mapping[str, Any]


def parse_odds_query(fields: Fields) -> OddsQuery:
    """Return the request in `fields`. Raises `UserError` if it is blank or a detail is invalid.

    Kaggle's `*_at_retrieval` fields were recorded after the outcome, and are never read.
    """
    body = _get_first_value(fields, "text", "request_text_edit_aware", "request_text")
    query = OddsQuery(
        parse_text(body, allow_blank=True),
        parse_text(_get_first_value(fields, "title", "request_title"), "title", allow_blank=True),
        _parse_non_negative_detail(fields, "account_age_days", "requester_account_age_in_days_at_request"),
        _parse_detail(fields, "karma", "requester_upvotes_minus_downvotes_at_request"),
        _parse_non_negative_detail(
            fields,
            "forum_activity",
            "requester_number_of_posts_on_raop_at_request",
            "requester_number_of_comments_in_raop_at_request",
        ),
    )
    if not query.full_text:
        raise UserError("The request is blank: title or text is required.")
    return query


def _get_first_value(fields: Fields, *names: str) -> Any:
    return next((fields[name] for name in names if fields.get(name) is not None), None)


def _parse_detail(fields: Fields, name: str, *kaggle_names: str) -> float | None:
    """Return field `name` or, if it is missing, the sum of the fields in `kaggle_names`."""
    for field_names in ([name], kaggle_names):
        values = [parse_number(fields.get(field_name), name.replace("_", " ")) for field_name in field_names]
        if known_values := [value for value in values if value is not None]:
            return sum(known_values)
    return None


def _parse_non_negative_detail(fields: Fields, name: str, *kaggle_names: str) -> float | None:
    value = _parse_detail(fields, name, *kaggle_names)
    if value is not None and value < 0:
        raise UserError(f"{name} must not be negative, but is {value:g}. Omit it if it is unknown.")
    return value
