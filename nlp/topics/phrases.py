"""Key phrase extraction: the spans that contribute most to a text's embedding."""

import numpy as np

from nlp.encoder import EncoderOutput
from nlp.text.span import Span, WeightedSpan
from nlp.topics.words import iter_content_runs, normalize_word

MAX_PHRASES = 5
MAX_PHRASE_WORDS = 3
MIN_RELATIVE_SCORE = 0.3


def extract_key_phrases(text: str, encoded: EncoderOutput) -> tuple[WeightedSpan, ...]:
    """Return phrases with no word in common, by descending weight. Weights are relative to the first."""
    candidates = [
        (_score_phrase(run[first : last + 1], encoded), run[first : last + 1])
        for run in iter_content_runs(text)
        for first in range(len(run))
        for last in range(first, min(first + MAX_PHRASE_WORDS, len(run)))
    ]
    candidates.sort(key=lambda candidate: -candidate[0])
    phrases: list[WeightedSpan] = []
    selected_words: set[str] = set()
    for score, spans in candidates:
        max_score = candidates[0][0]
        if len(phrases) == MAX_PHRASES or score <= max(MIN_RELATIVE_SCORE * max_score, 0):
            break
        words = {normalize_word(span.extract_text(text)) for span in spans}
        if selected_words.isdisjoint(words):
            selected_words |= words
            phrases.append(WeightedSpan(spans[0].start, spans[-1].end, round(score / max_score, 3)))
    return tuple(phrases)


def _score_phrase(words: list[Span], encoded: EncoderOutput) -> float:
    """Max-pool over each word's tokens, so that a rare word is not favored for having many."""
    total = 0.0
    for word in words:
        start, end = np.searchsorted(encoded.token_starts, (word.start, word.end))
        total += float(encoded.token_contributions[start:end].max(initial=0))
    return total / float(len(words) ** 0.5)
