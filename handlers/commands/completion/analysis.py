"""The next-word feature as the CLI and the HTTP API expose it."""

from dataclasses import asdict
from typing import Any

from pydantic import TypeAdapter, ValidationError

from common.errors import UserError
from handlers.commands.completion.cards import build_next_card, get_ngram_context
from handlers.core.analysis import Analysis, Fields, format_warnings, parse_text_field
from models.features import NEXT
from nlp.next.types import Engine, NextQuery, NextWords, Suggestion

_BOOLEAN = TypeAdapter(bool)


def _parse_query(fields: Fields) -> NextQuery:
    text = parse_text_field(fields, allow_blank=True)
    try:
        engine = Engine(fields.get("engine") or Engine.MIXED)
    except ValueError:
        raise UserError(f"engine must be {' or '.join(Engine)}.") from None
    return NextQuery(text, _parse_flag(fields, "complete"), engine, _parse_flag(fields, "look_ahead"))


def _parse_flag(fields: Fields, name: str) -> bool:
    try:
        return _BOOLEAN.validate_python(fields.get(name) or False)
    except ValidationError:
        raise UserError(f"{name} must be true or false.") from None


def _serialize_result(query: NextQuery, result: NextWords) -> dict[str, Any]:
    def serialize_suggestion(suggestion: Suggestion) -> dict[str, Any]:
        entry = {"word": suggestion.word, "score": suggestion.score}
        if suggestion.source == "neural":
            return entry | {"source": "neural", "ngram": None}
        ngram = f"{get_ngram_context(query, result, suggestion.source)} {suggestion.word}".lstrip()
        return entry | {"source": f"{suggestion.source}-gram", "ngram": ngram}

    return {
        "suggestions": [serialize_suggestion(suggestion) for suggestion in result.insertable],
        "masked": [
            serialize_suggestion(suggestion) for suggestion in result.suggestions if suggestion.masked
        ],
        "sentence_end": asdict(result.sentence_end) if result.sentence_end else None,
        "start": result.start,
        "then": list(result.then),
        "notes": format_warnings(result.warnings),
    }


ANALYSIS = Analysis(NEXT, _parse_query, _serialize_result, build_next_card)
