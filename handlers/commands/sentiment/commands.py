"""The /sentiment command, and the query parser that it shares with the CLI and the HTTP API."""

from collections.abc import Callable
from typing import Annotated

from common.errors import UserError
from common.files.values import is_unknown, parse_bool, parse_number
from handlers.commands.sentiment.cards import build_sentiment_card, serialize_sentiment
from handlers.core.analysis import Analysis, Fields, parse_text_field
from handlers.core.cards import Card
from handlers.core.command import Option, define_command
from handlers.core.context import Context
from models.features import SENTIMENT
from nlp.sentiment.types import Engine, EngineSource, SentimentQuery
from services.inference.sentiment_sources import resolve_engine_source


def parse_sentiment_query(
    fields: Fields, resolve_source: Callable[[Engine], EngineSource | None] = resolve_engine_source
) -> SentimentQuery:
    """Parse `text`, `engine`, `threshold` and `breakdown`. File paths come only from `resolve_source`.

    Raises:
        UserError: A field is invalid, or the engine's file is not configured.
    """
    engine = _parse_engine(fields.get("engine") or Engine.MODEL)
    threshold = parse_number(fields.get("threshold"), "threshold")
    if threshold is not None and not 0 <= threshold <= 1:
        raise UserError(f"The threshold must be from 0 to 1, not {threshold:g}.")
    breakdown = not is_unknown(fields.get("breakdown")) and parse_bool(fields["breakdown"], "breakdown")
    return SentimentQuery(parse_text_field(fields), engine, threshold, breakdown, resolve_source(engine))


def _parse_engine(name: object) -> Engine:
    try:
        return Engine(str(name).strip().lower())
    except ValueError:
        raise UserError(f"The engine must be one of {', '.join(Engine)}.") from None


@define_command(
    "sentiment", "Read the feeling in a text", example="/sentiment text: ngl that crust was fire 🔥"
)
async def analyze_sentiment(context: Context, text: Annotated[str, Option("The text to read")]) -> Card:
    """Score `text` and each of its sentences with the neural model."""
    query = SentimentQuery(parse_text_field({"text": text}), breakdown=True)
    return build_sentiment_card(query, await context.services.analyzer.analyze_query(SENTIMENT, query))


ANALYSIS = Analysis(SENTIMENT, parse_sentiment_query, serialize_sentiment, build_sentiment_card)
COMMANDS = (analyze_sentiment,)
