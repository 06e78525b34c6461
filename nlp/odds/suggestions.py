"""Scores candidate edits of a request by applying them to its features, without running the encoder."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from math import log1p

import numpy as np

from nlp.encoder import Encoder, normalize_vectors
from nlp.odds.features import (
    ACCOUNT_DETAILS,
    MAX_PARAGRAPHS,
    SIGNALS,
    Features,
    ParsedRequest,
    compute_length_signal,
    parse_request,
)
from nlp.odds.head import Head
from nlp.odds.types import EXAMPLE_SENTENCES, SUGGESTED_COMMENT_COUNT, Factor, OddsQuery, Reason, Suggestion
from nlp.text.span import Span

MAX_SUGGESTIONS = 3
MIN_GAIN_POINTS = 1.0
SUFFICIENT_DISTINCT_WORDS = 90
ADDED_DISTINCT_WORDS = 30  # Typical for a paragraph of `SUGGESTED_WORD_COUNT` words.
MIN_REWORDING_POINTS = 2.0
# For each edit, the factors whose phrase it can elaborate on, in order of preference.
SUBJECT_FACTORS = {
    Factor.PICTURE: (Factor.PANTRY, Factor.STAPLES, Factor.SETBACK),
    Factor.PROMISE: (Factor.PAYDAY,),
    Factor.AMOUNT: (Factor.MONEY,),
    Factor.LENGTH: (Factor.JOB, Factor.SETBACK, Factor.STUDENT, Factor.CHILDREN, Factor.FAMILY, Factor.MONEY),
}


class SuggestionRanker:
    """Suggests only edits whose factor has a significantly positive weight in `head`."""

    def __init__(self, head: Head, encoder: Encoder) -> None:
        self._head = head
        self._examples = {
            factor: parse_request(OddsQuery(text), encoder) for factor, text in EXAMPLE_SENTENCES.items()
        }
        self._significant_factors = {
            *compress(SIGNALS, head.dependable_signals),
            *compress(ACCOUNT_DETAILS, head.dependable_details),
        }

    def suggest_edits(self, request: ParsedRequest, reasons: Sequence[Reason]) -> tuple[Suggestion, ...]:
        """Return up to `MAX_SUGGESTIONS` edits, by descending predicted gain."""
        probability = self._head.predict_probability(request.features)
        suggestions = [
            Suggestion(factor, points, _find_subject(factor, request))
            for factor, features in self._generate_edits(request)
            if factor in self._significant_factors
            and (points := 100 * (self._head.predict_probability(features) - probability)) >= MIN_GAIN_POINTS
        ]
        sentences = [reason for reason in reasons if reason.factor is Factor.WORDING]
        worst = min(sentences, key=lambda reason: reason.points)
        if len(sentences) > 1 and worst.points <= -MIN_REWORDING_POINTS:
            suggestions.append(Suggestion(Factor.WORDING, -worst.points, worst.phrases[0]))
        return tuple(sorted(suggestions, key=lambda suggestion: -suggestion.points)[:MAX_SUGGESTIONS])

    def _generate_edits(self, request: ParsedRequest) -> Iterator[tuple[Factor, Features]]:
        features = request.features
        for factor, example in self._examples.items():
            if factor is Factor.AMOUNT and Factor.MONEY not in request.phrases:
                continue
            # An author who wrote "I can't pay it forward" is not advised to promise it.
            if factor not in request.phrases and factor not in request.negated_factors:
                yield factor, _append_sentence(request, example)
        if Factor.PICTURE not in request.phrases:
            yield Factor.PICTURE, _replace_signals(features, {Factor.PICTURE: 1})
        if (distinct_word_count := len(set(request.words))) < SUFFICIENT_DISTINCT_WORDS:
            signal_values = {
                Factor.LENGTH: compute_length_signal(distinct_word_count + ADDED_DISTINCT_WORDS),
                "paragraphs": min(features.signals[SIGNALS.index("paragraphs")] + 1, MAX_PARAGRAPHS),
            }
            yield Factor.LENGTH, _replace_signals(features, signal_values)
        if features.details[activity_index := ACCOUNT_DETAILS.index(Factor.FORUM_ACTIVITY)] == 0:
            details = features.details.copy()
            details[activity_index] = log1p(SUGGESTED_COMMENT_COUNT)
            yield Factor.FORUM_ACTIVITY, replace(features, details=details)


def _find_subject(factor: Factor, request: ParsedRequest) -> Span | None:
    subjects = SUBJECT_FACTORS.get(factor, ())
    return next((request.phrases[subject][0] for subject in subjects if subject in request.phrases), None)


def _replace_signals(features: Features, signal_values: dict[str, float]) -> Features:
    signals = features.signals.copy()
    signals[[SIGNALS.index(name) for name in signal_values]] = list(signal_values.values())
    return replace(features, signals=signals)


def _append_sentence(request: ParsedRequest, sentence: ParsedRequest) -> Features:
    """Approximate the concatenation's features. Embeddings are mean-pooled, so they mix by word count."""
    first, second = request.features, sentence.features
    combined = Features(
        np.maximum(first.signals, second.signals),
        np.union1d(first.terms, second.terms),
        normalize_vectors(len(request.words) * first.vector + len(sentence.words) * second.vector),
        first.details,
    )
    length_signal = compute_length_signal(len({*request.words, *sentence.words}))
    return _replace_signals(combined, {Factor.LENGTH: length_signal})
