"""The card and JSON of a sentiment result."""

import heapq
from dataclasses import asdict
from typing import Any

from handlers.core.analysis import build_warning_card, format_warnings
from handlers.core.cards import (
    Bar,
    Card,
    Field,
    Highlight,
    InlineElement,
    Meter,
    Style,
    Text,
    highlight_spans,
    join_lines,
    truncate_text,
)
from nlp.sentiment.types import (
    Engine,
    Label,
    LabelDistribution,
    ScoredSentence,
    Sentiment,
    SentimentQuery,
)

MAX_QUOTE_LENGTH = 1000
MAX_SENTENCE_LENGTH = 90
MAX_SENTENCE_COUNT = 8
MIXED_THRESHOLD = 0.05  # A positive or negative result whose score has a smaller magnitude is shown as mixed.
LEANING_THRESHOLD = 0.25  # A neutral result whose score has at least this magnitude shows its direction.
SARCASM_THRESHOLD = 0.6  # From this probability, the card has a sarcasm note.
LABEL_STYLES: dict[Label, Style] = {Label.POSITIVE: "good", Label.NEUTRAL: "plain", Label.NEGATIVE: "bad"}
_LEGEND = ("Words that pushed it ", Highlight("up", "good"), " and ", Highlight("down", "bad"), ". ")
_VADER_ENGINES = (Engine.VADER, Engine.VADER_SENTENCES)


def serialize_sentiment(query: SentimentQuery, result: Sentiment) -> dict[str, Any]:
    """Return `result` as the JSON object of the CLI and the HTTP API."""
    data: dict[str, Any] = {"label": result.label, "score": round(result.score, 4), "engine": query.engine}
    if result.distribution:
        data["shares"] = serialize_distribution(result.distribution)
    if query.engine in _VADER_ENGINES:
        data |= {label[:3]: value for label, value in data["shares"].items()} | {"compound": data["score"]}
    if result.stars:
        data["stars"] = result.stars
    if result.sarcasm_probability is not None:
        data["sarcasm"] = round(result.sarcasm_probability, 4)
    return data | {
        "emotions": [
            {"name": emotion.name, "probability": round(emotion.probability, 4)}
            for emotion in result.emotions
        ],
        "highlights": [
            {"text": span.extract_text(query.text), **asdict(span), "weight": round(span.weight, 4)}
            for span in result.highlights
        ],
        "sentences": [
            asdict(sentence) | {"score": round(sentence.score, 4)} for sentence in result.sentences
        ],
        "notes": format_warnings(result.warnings),
    }


def serialize_distribution(distribution: LabelDistribution) -> dict[str, float]:
    """Return each label's value, rounded to four decimals."""
    return {label: round(distribution.get_value(label), 4) for label in Label}


def build_sentiment_card(query: SentimentQuery, result: Sentiment) -> Card:
    """Return the card for `result`, or a card without scores if it has input warnings."""
    if result.warnings:
        return build_warning_card(result.warnings)
    fields = []
    if result.distribution:
        name = "Share of the words" if query.engine in _VADER_ENGINES else "Chances"
        fields.append(Field(name, bars=build_distribution_bars(result.distribution)))
    if result.emotions:
        bars = [Bar(emotion.name.capitalize(), emotion.probability) for emotion in result.emotions]
        fields.append(Field("Emotions", bars=bars))
    if result.sentences:
        fields.append(_build_sentences_field(query.text, result))
    quote, legend = _build_quote(query.text, result)
    return Card(
        _format_title(result),
        "★" * result.stars + "☆" * (5 - result.stars) if result.stars else _format_sarcasm_note(result),
        tone=_get_style(result),
        meter=build_score_meter(result.score),
        quote=quote,
        legend=legend,
        fields=fields,
        footer="" if query.engine is Engine.MODEL else f"Engine: {query.engine}",
        shareable=True,
    )


def build_score_meter(score: float) -> Meter:
    """Return a meter from -1 to 1."""
    return Meter(score, _format_score(score), low=-1)


def build_distribution_bars(distribution: LabelDistribution) -> list[Bar]:
    """Return one bar per label, positive first."""
    return [
        Bar(label.capitalize(), distribution.get_value(label), style) for label, style in LABEL_STYLES.items()
    ]


def _format_score(score: float) -> str:
    return f"{score:+z.2f}"


def _is_mixed(result: Sentiment | ScoredSentence) -> bool:
    return result.label is not Label.NEUTRAL and abs(result.score) < MIXED_THRESHOLD


def _get_style(result: Sentiment | ScoredSentence) -> Style:
    return "plain" if _is_mixed(result) else LABEL_STYLES[result.label]


def _format_title(result: Sentiment) -> str:
    """Return the label, qualified where it alone would contradict the displayed score."""
    if _is_mixed(result):
        return "Mixed"
    if result.label is Label.NEUTRAL and abs(result.score) >= LEANING_THRESHOLD:
        return f"Neutral, leaning {Label.from_score(result.score, 0)}"
    return result.label.capitalize()


def _format_sarcasm_note(result: Sentiment) -> str:
    if (result.sarcasm_probability or 0) < SARCASM_THRESHOLD:
        return ""
    if result.label is Label.NEGATIVE:
        return "This reads as sarcasm."
    return "This may be sarcasm. If so, it is more negative than shown."


def _build_quote(text: str, result: Sentiment) -> tuple[Text, Text]:
    """Return the highlighted `text`, truncated to `MAX_QUOTE_LENGTH`, and its legend."""
    quote = truncate_text(text, MAX_QUOTE_LENGTH)
    is_truncated = quote != text
    spans = [span for span in result.highlights if span.end <= len(quote) - is_truncated]
    legend: list[InlineElement] = [*_LEGEND] if spans else []
    if is_truncated:
        legend.append(f"Only the start is shown; I read all {len(text):,} characters.")
    return highlight_spans(quote, spans), legend


def _build_sentences_field(text: str, result: Sentiment) -> Field:
    sentences = heapq.nlargest(MAX_SENTENCE_COUNT, result.sentences, key=lambda sentence: abs(sentence.score))
    lines = (
        (
            Highlight(_format_score(sentence.score), _get_style(sentence)),
            " " + truncate_text(" ".join(sentence.extract_text(text).split()), MAX_SENTENCE_LENGTH),
        )
        for sentence in sorted(sentences, key=lambda sentence: sentence.start)
    )
    is_complete = len(sentences) == len(result.sentences)
    name = "Sentence by sentence" if is_complete else f"The {MAX_SENTENCE_COUNT} strongest sentences"
    return Field(name, join_lines(lines))
