"""Selects the words that contribute most to a result."""

import heapq
from collections import defaultdict
from collections.abc import Mapping, Sequence

from nlp.sentiment.words import IDENTITY, MENTION, NEGATION_WINDOW, Word, is_negator
from nlp.text.span import WeightedSpan

MAX_WORDS = 12
MIN_RELATIVE_CONTRIBUTION = 0.35  # Relative to the largest magnitude of any word.
MIN_VALENCE = 1.5  # Of a word that counts as an opinion word, on VADER's scale of -4 to 4.
_EXCLUDED_FORMS = frozenset((IDENTITY, MENTION, *".,:;'\"()-"))


def find_highlights(
    token_words: Sequence[Word], token_contributions: Sequence[float]
) -> tuple[WeightedSpan, ...]:
    """Sum the contributions by word, keep the largest, and merge adjacent words of the same sign."""
    word_contributions: defaultdict[Word, float] = defaultdict(float)
    for word, contribution in zip(token_words, token_contributions, strict=True):
        word_contributions[word] += 0.0 if word.form in _EXCLUDED_FORMS else contribution
    words, contributions = list(word_contributions), list(word_contributions.values())
    top_indices = heapq.nlargest(MAX_WORDS, range(len(words)), key=lambda index: abs(contributions[index]))

    spans: list[WeightedSpan] = []
    previous_index = -2
    for index in sorted(top_indices):
        weight = contributions[index]
        if abs(weight) <= MIN_RELATIVE_CONTRIBUTION * abs(contributions[top_indices[0]]):
            continue
        start_index = max(_find_phrase_start(words, index), previous_index + 1)
        start = words[start_index].start
        if spans and start_index == previous_index + 1 and spans[-1].weight * weight > 0:
            previous_span = spans.pop()
            start, weight = previous_span.start, weight + previous_span.weight
        spans.append(WeightedSpan(start, words[index].end, weight))
        previous_index = index
    return tuple(spans)


def suppress_contradictions(
    token_words: Sequence[Word], token_contributions: Sequence[float], valences: Mapping[str, float]
) -> list[float]:
    """In a text with opinion words of both signs, zero each contribution that opposes its word's valence.

    Attention spreads a text's overall sentiment to all of its tokens, so "lovely" in "lovely but awful" would
    otherwise be marked as negative. Negated words are exempt.
    """
    token_valences = [
        valence if abs(valence := valences.get(word.form, 0)) >= MIN_VALENCE else 0 for word in token_words
    ]
    is_mixed = min(token_valences) < 0 < max(token_valences)
    return [
        0.0
        if is_mixed and contribution * valence < 0 and _find_phrase_start(token_words, index) == index
        else contribution
        for index, (contribution, valence) in enumerate(zip(token_contributions, token_valences, strict=True))
    ]


def _find_phrase_start(words: Sequence[Word], index: int) -> int:
    """Return the index of the negator of `words[index]`, so that "not good" is one span; else `index`."""
    for candidate in range(index - 1, max(-1, index - 1 - NEGATION_WINDOW), -1):
        if is_negator(words[candidate].form):
            return candidate
        if not words[candidate].form[0].isalpha():
            break
    return index
