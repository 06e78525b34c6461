"""Completions while typing. The last word may be a prefix or complete, as Discord trims trailing spaces."""

from collections.abc import Sequence
from typing import NamedTuple

from nlp.next.draft import Draft, insert_word
from nlp.next.tokens import normalize_word
from nlp.next.types import NextQuery, NextWords

MIN_COMPLETION_PROBABILITY = 0.002
MIN_FINISHED_WORD_PROBABILITY = 0.5
LEADING_NEXT_WORD_COUNT = 3


class Completion(NamedTuple):
    """One way to continue or correct a draft."""

    probability: float
    phrase: str  # One word, or several with look-ahead.
    text: str  # The draft with `phrase` inserted.
    is_correction: bool  # Whether it changes characters that were typed, other than their case.


def build_draft_queries(text: str) -> list[NextQuery]:
    """Return a query that treats the last word as a prefix, if possible, then one that treats it as whole."""
    whole_query = NextQuery(text, look_ahead=True)
    prefix_query = NextQuery(text, complete=True, look_ahead=True)
    return [prefix_query, whole_query] if Draft.from_text(text, complete=True).prefix else [whole_query]


def merge_completions(text: str, results: Sequence[NextWords]) -> list[Completion]:
    """Return distinct completions by descending probability. `results` answer `build_draft_queries(text)`.

    A correction is first only if the last word is probably mistyped, and next words are first if it is
    probably finished.
    """
    *prefix_results, whole_result = results
    if whole_result.warnings:
        return []
    candidates = [candidate for result in prefix_results for candidate in _list_candidates(text, result, 1)]
    is_mistyped = bool(candidates) and candidates[0].is_correction
    whole_word_probability = results[0].whole_word_probability
    next_words = _list_candidates(text, whole_result, whole_word_probability)
    candidates = sorted(candidates + next_words, key=lambda candidate: -candidate.probability)
    if not is_mistyped and whole_word_probability >= MIN_FINISHED_WORD_PROBABILITY:
        # Next words divide their probability many ways, so a rare longer word could outrank each.
        candidates = next_words[:LEADING_NEXT_WORD_COUNT] + candidates
    completions: dict[str, Completion] = {}
    for candidate in candidates:
        if candidate.probability >= MIN_COMPLETION_PROBABILITY and candidate.text != text:
            completions.setdefault(candidate.text, candidate)
    if is_mistyped:
        return list(completions.values())
    first = next((completion for completion in completions.values() if not completion.is_correction), None)
    return [completions.pop(first.text), *completions.values()] if first else []


def rank_completions(text: str, results: Sequence[NextWords]) -> list[str]:
    """Return the texts of `merge_completions`."""
    return [completion.text for completion in merge_completions(text, results)]


def list_phrases(result: NextWords) -> list[tuple[str, float]]:
    """Return each insertable word with its score, preceded by the look-ahead phrase if there is one."""
    words = [(suggestion.word, suggestion.score) for suggestion in result.insertable]
    return [(" ".join((words[0][0], *result.then)), words[0][1]), *words] if result.then else words


def _list_candidates(text: str, result: NextWords, prior: float) -> list[Completion]:
    prefix = normalize_word(text[result.start :])
    return [
        Completion(
            prior * score,
            phrase,
            insert_word(text, result.start, phrase),
            not normalize_word(phrase).startswith(prefix),
        )
        for phrase, score in list_phrases(result)
    ]
