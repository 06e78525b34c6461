"""Finds the phrases of each factor, excluding negated phrases and keyword stuffing."""

from collections.abc import Iterator
from dataclasses import dataclass

from nlp.odds.negation import is_negated
from nlp.odds.patterns import PHRASE_PATTERNS
from nlp.odds.preprocessing import mask_spans
from nlp.odds.types import Factor
from nlp.text.span import Span

# This many distinct factors within this many words is keyword stuffing.
MIN_STUFFED_FACTORS, STUFFING_WINDOW_WORDS = 6, 12

type Mention = tuple[Factor, Span]


@dataclass(frozen=True, slots=True)
class PhraseMatches:
    """The factors that a text mentions."""

    masked_text: str  # The text with the excluded phrases replaced by spaces.
    spans: dict[Factor, tuple[Span, ...]]
    negated_factors: set[Factor]


def find_phrases(text: str) -> PhraseMatches:
    """Match every factor's pattern in lowercase `text`."""
    mentions = [
        (factor, Span(*match.span()))
        for factor, pattern in PHRASE_PATTERNS.items()
        for match in pattern.finditer(text)
    ]
    mentions.sort(key=lambda mention: mention[1].start)
    negated = [(factor, span) for factor, span in mentions if is_negated(factor, span, text)]
    masked_text = mask_spans(text, [*(span for _, span in negated), *_find_keyword_stuffing(mentions, text)])
    spans: dict[Factor, tuple[Span, ...]] = {}
    for factor, span in mentions:
        if span.extract_text(masked_text).strip():
            spans[factor] = (*spans.get(factor, ()), span)
    return PhraseMatches(masked_text, spans, {factor for factor, _ in negated})


def _find_keyword_stuffing(mentions: list[Mention], text: str) -> Iterator[Span]:
    for index, (_, first_span) in enumerate(mentions):
        factors = set()
        for factor, last_span in mentions[index:]:
            window = Span(first_span.start, last_span.end)
            if len(window.extract_text(text).split()) > STUFFING_WINDOW_WORDS:
                break
            factors.add(factor)
            if len(factors) >= MIN_STUFFED_FACTORS:
                yield window
