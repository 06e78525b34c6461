"""Finds the assertion of a reply: its kind, its subject, and the new time or location that it gives."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import timedelta

from nlp.food.entities import ExtractedEntities
from nlp.food.lexicon import load_word_set
from nlp.food.locations import Location
from nlp.food.reply_sentence import NEUTRAL_WORDS, ReplySentence
from nlp.temporal.ambiguity import is_partly_parsed
from nlp.temporal.expressions import TemporalExpression
from nlp.temporal.grouping import group_mentions
from nlp.temporal.offset_rules import find_duration
from nlp.temporal.values import ClockTime, DateValue, EndBound, Mention, NonEventTime, TimeRange
from nlp.text.span import Span
from nlp.text.tokenized_text import Clause

_OLD_VALUE_MARKER = re.compile(
    r"\b(?:from|not|instead of|rather than|was)(?: in| at| on)?(?: the)? \Z", re.IGNORECASE
)
_EARLIER = re.compile(r"\b(?:earlier|early|up|forward)\b", re.IGNORECASE)
_BARE_VALUE_WORDS = NEUTRAL_WORDS - {"i", "i'm", "im"} | load_word_set("replies", "follow_up_words")
_CHANGE_KINDS = ("correction", "restatement", "postponed")


@dataclass(slots=True)
class Statement:
    """An assertion about an event. `kind` is a `ReplyKind` value."""

    kind: str
    subject_words: set[str] = field(default_factory=set)
    """Words that can identify the event."""
    subject_time: TemporalExpression | None = None
    """The date or time that identifies the event."""
    new_time: TemporalExpression | None = None
    new_location: Span | None = None
    delay: timedelta | None = None
    is_whole_series: bool = False


def find_statement(
    entities: ExtractedEntities, vocabulary: frozenset[str], *, is_starred: bool
) -> Statement | None:
    """Return what the reply asserts about an event whose name, location and foods are in `vocabulary`.

    `is_starred` is True if the reply has the asterisk of a correction, as in "*6:30".
    """
    statements = [
        statement
        for sentence in entities.tokenized.split_sentences()
        for statement in _iter_statements(entities, sentence, vocabulary)
    ]
    # "Cancelled for today, moved to Friday" is a correction; "pizza is gone, still some salad" is still on.
    for kind in ("correction", "still-on", "cancelled", "gone"):
        if statement := next((statement for statement in statements if statement.kind == kind), None):
            return statement
    return _parse_bare_value(entities, vocabulary, is_starred=is_starred)


def _iter_statements(
    entities: ExtractedEntities, sentence: Clause, vocabulary: frozenset[str]
) -> Iterator[Statement]:
    parsed = ReplySentence(entities, sentence, vocabulary)
    for phrase in parsed.phrases:
        if parsed.is_asserted(phrase) and parsed.is_about_event(phrase):
            statement = _build_statement(
                entities, sentence, phrase.kind, parsed.token_indices[phrase.start_index]
            )
            if statement:
                yield replace(statement, is_whole_series=parsed.is_whole_series)


def _build_statement(
    entities: ExtractedEntities, sentence: Clause, kind: str, verb_index: int
) -> Statement | None:
    verb_offset = entities.tokenized.offsets[verb_index]
    statement = Statement(kind.replace("_", "-"), set(entities.tokenized.get_clause_tokens(sentence)))
    mentions = [_strip_non_event_role(mention) for mention in entities.get_mentions(sentence)]
    if kind not in _CHANGE_KINDS:
        statement.subject_time = _group_first(entities, mentions)
        return statement
    # "Jan 15, not the 14th" gives the new value before the verb; other wordings give it after.
    text = entities.tokenized.text
    is_contrast = entities.tokenized.tokens[verb_index] in ("not", "instead", "actually")
    region = sentence if is_contrast else Clause(verb_offset, len(text), 0, 0, 0)

    def is_new(offset: int) -> bool:
        is_old = _OLD_VALUE_MARKER.search(text, max(0, offset - 24), offset)
        return region.start <= offset < region.end and not is_old

    new_mentions = [
        mention for mention in entities.mentions if is_new(mention.start) or _is_moved_range(text, mention)
    ]
    old_mentions = [
        mention for mention in mentions if all(mention.start != new.start for new in new_mentions)
    ]
    if kind == "postponed":
        new_mentions = [_convert_end_to_start(mention) for mention in new_mentions]
    statement.subject_time, statement.new_time = (
        _group_first(entities, old_mentions),
        _group_first(entities, new_mentions),
    )
    locations = [item for item in entities.locations if is_new(entities.get_span(item).start)]
    _set_location(entities, statement, locations)
    if not statement.new_time and (delay := find_duration(text[verb_offset : sentence.end])):
        statement.delay = -delay if _EARLIER.search(text, verb_offset, sentence.end) else delay
    if statement.new_time or statement.new_location or statement.delay:
        return replace(statement, kind="correction")
    is_indefinite = entities.tokenized.tokens[verb_index].startswith(("postpon", "reschedul"))
    return replace(statement, kind="cancelled") if is_indefinite else None


def _parse_bare_value(
    entities: ExtractedEntities, vocabulary: frozenset[str], *, is_starred: bool
) -> Statement | None:
    """Parse a reply that is only a location ("it's in Room 204") or an asterisked time ("*6:30")."""
    tokenized = entities.tokenized
    covered = entities.time_indices | {
        index for item in entities.locations for index in range(item.start_index, item.stop_index)
    }
    remainder = [token for index, token in enumerate(tokenized.tokens) if index not in covered]
    if "?" in remainder or any(
        token[0].isalpha() and token not in _BARE_VALUE_WORDS and token.removesuffix("s") not in vocabulary
        for token in remainder
    ):
        return None
    statement = Statement("location", set(tokenized.tokens), _group_first(entities, entities.mentions))
    _set_location(entities, statement, entities.locations)
    if is_starred and (statement.subject_time or statement.new_location):
        return replace(statement, kind="correction", subject_time=None, new_time=statement.subject_time)
    return statement if statement.new_location else None


def _set_location(entities: ExtractedEntities, statement: Statement, locations: list[Location]) -> None:
    if location := max(locations, key=lambda item: item.score, default=None):
        statement.new_location = entities.get_span(location)
        statement.subject_words -= set(entities.get_tokens(location))


def _is_moved_range(text: str, mention: Mention) -> bool:
    """Return whether `mention` is "5 to 6pm" in "moved from 5 to 6pm", which is parsed as the new time."""
    return " to " in text[mention.start : mention.end] and text[: mention.start].lower().endswith("from ")


def _convert_end_to_start(mention: Mention) -> Mention:
    """In "postponed until Friday", the end bound is the new start."""
    match mention.value:
        case EndBound(date=DateValue() as value):
            return replace(mention, value=value)
        case EndBound(clock=ClockTime() as clock, zone=zone):
            return replace(mention, value=TimeRange(clock, zone=zone))
    return mention


def _strip_non_event_role(mention: Mention) -> Mention:
    return replace(mention, value=mention.value.value) if isinstance(mention.value, NonEventTime) else mention


def _group_first(entities: ExtractedEntities, mentions: list[Mention]) -> TemporalExpression | None:
    expressions = group_mentions(entities.tokenized.text, mentions)
    if not expressions:
        return None
    masked_text = entities.masked_text
    expressions[0].is_ambiguous |= len(expressions) > 1 or is_partly_parsed(
        expressions[0], masked_text, 0, len(masked_text)
    )
    return expressions[0]
