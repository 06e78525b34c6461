"""A feature as the CLI and the HTTP API expose it: a row in, JSON or a card out."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from common.files.values import parse_text
from handlers.core.cards import Card
from models.feature import Feature
from nlp.text.input_warnings import InputWarning

Fields = Mapping[str, Any]

_WARNING_MESSAGES = {
    InputWarning.NO_WORDS: "There are no words here to read, only emoji, links, numbers or code.",
    InputWarning.NOT_ENGLISH: "This does not look like English, and my models only know English.",
    InputWarning.NOT_A_REQUEST: "This does not read like a request for pizza.",
    InputWarning.NO_TOPIC: "None of the topics fits this text.",
}


@dataclass(frozen=True)
class Analysis[Query, Result]:
    """The conversions between a feature's query and result types and their external forms."""

    feature: Feature[Query, Result]
    parse_query: Callable[[Fields], Query]  # the fields include the expert options
    serialize_result: Callable[[Query, Result], dict[str, Any]]
    build_card: Callable[[Query, Result], Card]


def parse_text_field(fields: Fields, name: str = "text", *, allow_blank: bool = False) -> str:
    """Return the text in field `name`. Raises `UserError` if it is missing, blank or too long."""
    return parse_text(fields.get(name), name, allow_blank=allow_blank)


def format_warnings(warnings: Iterable[InputWarning]) -> list[str]:
    """Return the user-facing message of each warning."""
    return [_WARNING_MESSAGES[warning] for warning in warnings]


def build_warning_card(warnings: Iterable[InputWarning]) -> Card:
    """Return the card shown instead of a prediction that would be unreliable."""
    return Card("I can't judge this one", " ".join(format_warnings(warnings)), tone="warning")
