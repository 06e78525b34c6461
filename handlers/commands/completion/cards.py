"""A next-word prediction as a card."""

from collections.abc import Iterator

from handlers.core.analysis import build_warning_card
from handlers.core.cards import (
    Bar,
    Button,
    Card,
    CommandInvocation,
    Field,
    Highlight,
    Input,
    Text,
    truncate_text,
)
from handlers.core.command import MAX_TEXT
from nlp.next.draft import append_text, get_last_tokens, insert_word
from nlp.next.types import Engine, NextQuery, NextWords, Suggestion

_PUNCTUATION_NAMES = {".": "a full stop", "?": "a question mark", "!": "an exclamation mark"}
_MAX_CONTEXT_CHARACTERS = 60


def build_next_card(query: NextQuery, result: NextWords) -> Card:
    """Return the suggestions as bars, with a button that inserts each."""
    if result.warnings:
        return build_warning_card(result.warnings)
    draft = query.text if query.text.strip() else ""
    return Card(
        "What comes next" if draft else "Ways to start",
        "" if result.suggestions else "I know no word that starts like that.",
        fields=list(_build_fields(query, result)),
        copy=draft,
        footer=_format_footer(query, result),
        controls=list(_build_buttons(query.text, result)),
        shareable=bool(draft),
    )


def get_ngram_context(query: NextQuery, result: NextWords, order: int) -> str:
    """Return the end of the draft that forms an n-gram of `order` with a suggestion."""
    return get_last_tokens(query.text[: result.start], order - 1)


def _build_fields(query: NextQuery, result: NextWords) -> Iterator[Field]:
    bars = [
        Bar(
            suggestion.word,
            suggestion.score,
            "warning" if suggestion.masked else "plain",
            _format_source(query, result, suggestion),
        )
        for suggestion in result.suggestions
    ]
    if bars:
        yield Field("Likeliest words", bars=bars)
    if end := result.sentence_end:
        yield Field(
            "Or the sentence ends", bars=[Bar(end.mark, end.score, detail=_PUNCTUATION_NAMES[end.mark])]
        )


def _format_source(query: NextQuery, result: NextWords, suggestion: Suggestion) -> Text:
    if suggestion.source == "neural":
        return "neural model"
    if suggestion.source == 1:
        return "a common word"
    context = get_ngram_context(query, result, suggestion.source)
    if not context:
        return "often starts a message"
    return [f"“{truncate_text(context, _MAX_CONTEXT_CHARACTERS)} ", Highlight(suggestion.word), "”"]


def _format_footer(query: NextQuery, result: NextWords) -> str:
    notes = []
    if query.engine is Engine.BACKOFF:
        notes.append("Stupid Backoff's scores rank words; they are not probabilities.")
    if any(suggestion.masked for suggestion in result.suggestions):
        notes.append("Profanity is starred out, and never inserted.")
    return " ".join(notes)


def _build_buttons(text: str, result: NextWords) -> Iterator[Button]:
    drafts_by_label = {
        suggestion.word: insert_word(text, result.start, suggestion.word) for suggestion in result.insertable
    }
    if end := result.sentence_end:
        drafts_by_label[f"End with {end.mark}"] = append_text(text, end.mark)
    for label, draft in drafts_by_label.items():
        if len(draft) <= MAX_TEXT:
            yield Button(label, CommandInvocation("next", {"text": draft}), replaces=True)
    if text.strip():
        if len(text) <= Input.max_length:
            yield Button("Edit…", CommandInvocation("next.edit", {"text": text}), replaces=True)
        yield Button("Done", CommandInvocation("next.done", {"text": text}), replaces=True, tone="good")
