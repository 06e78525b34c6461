"""/topics: a text's topics and key phrases, as a card and as JSON."""

from typing import Annotated, Any

from handlers.core.analysis import Analysis, Fields, build_warning_card, format_warnings, parse_text_field
from handlers.core.cards import Bar, Card, Field, truncate_text
from handlers.core.command import Option, define_command
from handlers.core.context import Context
from models.features import TOPICS
from nlp.text.input_warnings import InputWarning
from nlp.topics.labels import parse_labels
from nlp.topics.types import RankedTopic, Topics, TopicsQuery

TOP_TOPIC_COUNT = 3
MAX_QUOTE_CHARACTERS = 300


def parse_topics_query(fields: Fields) -> TopicsQuery:
    """Read the user's labels from `choices`, since a data set's `labels` column holds the true labels."""
    choices = fields.get("choices") or ""
    label_list = ",".join(map(str, choices)) if isinstance(choices, list) else str(choices)
    return TopicsQuery(
        parse_text_field(fields),
        parse_labels(parse_text_field({"list": label_list}, "list", allow_blank=True)),
    )


def _select_topics(query: TopicsQuery, result: Topics) -> list[RankedTopic]:
    """Return all of the user's labels, or the model's top `TOP_TOPIC_COUNT`."""
    return result.rank_topics(query)[: None if query.labels else TOP_TOPIC_COUNT]


def serialize_topics(query: TopicsQuery, result: Topics) -> dict[str, Any]:
    """Return the JSON form of `result`."""
    topics = _select_topics(query, result)
    return {
        "topics": [{"label": topic.label, "weight": round(topic.weight, 4)} for topic in topics],
        "key_phrases": [phrase.extract_text(query.text) for phrase in result.key_phrases],
        "notes": format_warnings(result.warnings),
    }


def build_topics_card(query: TopicsQuery, result: Topics) -> Card:
    """Return the topics topics, or a card that says why there are none."""
    if set(result.warnings) - {InputWarning.NO_TOPIC}:
        return build_warning_card(result.warnings)
    quote = truncate_text(query.text, MAX_QUOTE_CHARACTERS)
    phrases = " · ".join(phrase.extract_text(query.text) for phrase in result.key_phrases)
    fields = [Field("Key phrases", phrases)] if phrases else []
    if result.warnings:
        return Card("No clear topic", " ".join(format_warnings(result.warnings)), quote=quote, fields=fields)
    topics = _select_topics(query, result)
    bars = [Bar(topic.label, topic.weight) for topic in topics]
    return Card(
        topics[0].label,
        quote=quote,
        fields=[Field("Your labels" if query.labels else "Topics", bars=bars), *fields],
        footer="" if query.labels else "Each topic is weighed on its own, since a text can have several.",
        shareable=True,
    )


ANALYSIS = Analysis(TOPICS, parse_topics_query, serialize_topics, build_topics_card)


@define_command(
    "topics", "Name what a text is about", example="/topics text: we lost the cup final in extra time"
)
async def show_topics(
    context: Context,
    text: Annotated[str, Option("The text to read")],
    labels: Annotated[str, Option("Rank your own labels instead: billing, bug, feature request")] = "",
) -> Card:
    """Classify `text`, or rank the comma-separated `labels` for it."""
    query = parse_topics_query({"text": text, "choices": labels})
    return build_topics_card(query, await context.services.analyzer.analyze_query(TOPICS, query))


COMMANDS = (show_topics,)
