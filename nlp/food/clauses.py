"""Splits a text into clauses that each have at most one temporal expression."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from nlp.food.cues import NormalizedClause, normalize_clause
from nlp.food.entities import ExtractedEntities
from nlp.food.lexicon import load_word_set
from nlp.temporal.ambiguity import is_partly_parsed
from nlp.temporal.expressions import TemporalExpression
from nlp.temporal.grouping import group_mentions
from nlp.temporal.values import DateValue, Frequency, Period
from nlp.text.tokenized_text import Clause

# Boundaries between the words of two events, the most reliable first.
_SEPARATORS = [
    re.compile(separator, re.IGNORECASE)
    for separator in (
        r"\||, (?:and|then|but|plus|while)\b| (?:then|plus|also|followed by|preceded by|but)\b| [/+] ",
        r" and | & ",
        r",| with |\((?!\S{1,12}\))| - ",
    )
]
# Text before a sentence's first time that separates an immediate offer from a later event.
_TOPIC_CHANGE = re.compile(
    r"\b(?:now|rn)\b[^,]{0,60}?(?P<after_now>,| and | but | - )"
    r"|(?P<before_next>,| and| but| -)(?: btw| also)?(?: our| the)? next (?!to |door)",
    re.IGNORECASE,
)
_EVENT_NOUNS = load_word_set("names", "event_nouns") | {"events", "plans", "lineup", "schedule", "happening"}
_MAX_HEADING_CHARACTERS = 80


@dataclass(slots=True, eq=False)
class TimedClause:
    """A normalized clause and its temporal expression, if it has one."""

    normalized: NormalizedClause
    expression: TemporalExpression | None

    @property
    def clause(self) -> Clause:
        return self.normalized.clause


def split_clauses(entities: ExtractedEntities) -> list[TimedClause]:
    """Return the clauses in text order. A heading such as "Next week:" dates the weekdays below it."""
    clauses: list[TimedClause] = []
    context: _PeriodContext | None = None
    for sentence in _iter_sentences(entities):
        for clause, expression in _split_sentence(entities, sentence):
            normalized = normalize_clause(entities, clause)
            if expression and (new_context := _parse_period_context(entities, normalized, expression)):
                context = new_context
                clauses.append(TimedClause(normalized, None))
                continue
            if expression and context and not expression.period:
                context.apply_to(expression)
            clauses.append(TimedClause(normalized, expression))
    return clauses


@dataclass(frozen=True, slots=True)
class _PeriodContext:
    period: Period
    is_heading: bool
    """If False, the text mentions the period but may not be dating the following events."""

    def apply_to(self, expression: TemporalExpression) -> None:
        relocated = replace(expression)
        relocated.apply_period(self.period)
        if self.is_heading:
            expression.date = relocated.date
        elif relocated.date and expression.date and self.period.unit is Frequency.WEEKLY:
            expression.is_ambiguous |= relocated.date.date > expression.date.date


def _parse_period_context(
    entities: ExtractedEntities, clause: NormalizedClause, expression: TemporalExpression
) -> _PeriodContext | None:
    """Return the context that `expression` sets if it is only a period, or a heading with a date range."""
    if expression.has_time or expression.recurrence or expression.end:
        return None
    value, period, is_heading = expression.date, expression.period, _is_heading(entities, clause.clause)
    if value and value.last_date and is_heading and _has_weekday_below(entities, clause.clause):
        return _PeriodContext(Period(value.date, value.last_date, Frequency.WEEKLY), is_heading=True)
    if value or not period or period.is_every_day:
        return None
    return _PeriodContext(
        period, is_heading or bool(clause.food_kinds) or not _EVENT_NOUNS.isdisjoint(clause.symbols)
    )


def _has_weekday_below(entities: ExtractedEntities, heading: Clause) -> bool:
    mentions = entities.get_mentions(
        replace(heading, start=heading.end, end=heading.end + _MAX_HEADING_CHARACTERS)
    )
    return any(isinstance(mention.value, DateValue) and mention.value.floats_within for mention in mentions)


def _iter_sentences(entities: ExtractedEntities) -> Iterator[Clause]:
    for sentence in entities.tokenized.split_sentences():
        mentions = entities.get_mentions(sentence) if entities.nouns.foods else ()
        if mentions and (
            change := _TOPIC_CHANGE.search(entities.tokenized.text, sentence.start, mentions[0].start)
        ):
            boundary = change.start("after_now" if change["after_now"] else "before_next")
            yield replace(sentence, end=boundary)
            yield replace(sentence, start=boundary)
        else:
            yield sentence


def _split_sentence(
    entities: ExtractedEntities, sentence: Clause
) -> Iterator[tuple[Clause, TemporalExpression | None]]:
    expressions = group_mentions(entities.tokenized.text, entities.get_mentions(sentence))
    if not expressions:
        yield sentence, None
        return
    boundaries = [
        _find_boundary(entities, replace(sentence, start=left.spans[-1].end, end=right.spans[0].start))
        for left, right in pairwise(expressions)
    ]
    for expression, (start, end) in zip(
        expressions, pairwise([sentence.start, *boundaries, sentence.end]), strict=True
    ):
        if entities.nouns.foods:
            expression.is_ambiguous |= is_partly_parsed(expression, entities.masked_text, start, end)
        yield replace(sentence, start=start, end=end), expression


def _find_boundary(entities: ExtractedEntities, gap: Clause) -> int:
    """Return the offset in `gap`, the text between two expressions, at which the second clause starts."""
    for separator in _SEPARATORS:
        if match := separator.search(entities.tokenized.text, gap.start, gap.end):
            return match.start()
    return gap.end


def _is_heading(entities: ExtractedEntities, clause: Clause) -> bool:
    text = entities.tokenized.text[clause.start : clause.end].rstrip(" ")
    return text.rstrip().endswith(":") or (text.endswith("\n") and len(text) <= _MAX_HEADING_CHARACTERS)
