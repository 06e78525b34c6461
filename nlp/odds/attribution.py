"""Attributes the difference between a request's odds and the base rate to its factors and sentences."""

from collections.abc import Iterable
from itertools import compress
from math import isnan

import numpy as np
from scipy.special import expit, logit

from nlp.odds.features import ACCOUNT_DETAILS, SIGNALS, FloatArray, ParsedRequest, hash_terms
from nlp.odds.head import Head, get_detail_bitmask
from nlp.odds.patterns import STYLE_PATTERNS
from nlp.odds.preprocessing import WORD
from nlp.odds.types import Factor, Reason
from nlp.sentiment.sentences import split_sentences
from nlp.text.span import Span, WeightedSpan

# Reporting the absence of any other factor, such as illness, would encourage inventing it.
FACTORS_REPORTED_IF_ABSENT = (Factor.PICTURE, Factor.PROMISE, Factor.GRATITUDE)
MIN_HIGHLIGHT_POINTS = 0.5
MAX_SENTENCES = 40


def compute_reasons(head: Head, request: ParsedRequest, request_logit: float) -> tuple[Reason, ...]:
    """Return the reasons by descending magnitude. Their points sum to probability minus base rate."""
    signal_values, detail_values = head.compute_logit_contributions(request.features)
    signal_contributions = dict(zip(SIGNALS, signal_values, strict=True))
    factors = dict.fromkeys((Factor.LENGTH, *FACTORS_REPORTED_IF_ABSENT, *request.phrases))
    contributions = {factor: signal_contributions.pop(factor) for factor in factors}
    contributions[Factor.LENGTH] += signal_contributions.pop("paragraphs")
    style_contributions = {name: signal_contributions.pop(name) for name in STYLE_PATTERNS}
    contributions[Factor.SPECIFICS] = sum(signal_contributions.values())  # The absent phrases.
    contributions |= {
        factor: value
        for factor, value in zip(ACCOUNT_DETAILS, detail_values, strict=True)
        if not isnan(value)
    }
    logit_difference = request_logit - logit(head.base_rate)
    residual = logit_difference - sum(contributions.values())

    # One slope for all factors, the secant of the sigmoid, so that the points are additive.
    if logit_difference:
        slope = (expit(request_logit) - head.base_rate) / logit_difference
    else:
        slope = head.base_rate * (1 - head.base_rate)
    present_factors = _get_present_factors(head, request)
    if contributions[Factor.SPECIFICS] >= 0:
        present_factors.add(Factor.SPECIFICS)
    reasons = [
        Reason(factor, float(100 * slope * value), factor in present_factors, request.phrases.get(factor, ()))
        for factor, value in contributions.items()
    ]
    reasons += [
        Reason(Factor.WORDING, float(100 * slope * value), True, (sentence,))
        for sentence, value in _compute_sentence_contributions(head, request, style_contributions, residual)
    ]
    return tuple(sorted(reasons, key=lambda reason: -abs(reason.points)))


def _compute_sentence_contributions(
    head: Head, request: ParsedRequest, style_contributions: dict[str, float], residual: float
) -> Iterable[tuple[Span, float]]:
    """Split `residual` among the sentences.

    The logit is linear in the token vectors, the terms and the style signals, so each sentence gets the
    contribution of those that it contains. The constant offset is divided in proportion to word count.
    """
    sentences = [
        span
        for span in split_sentences(request.cased_text, MAX_SENTENCES)
        if WORD.search(request.text, span.start, span.end)
    ] or [Span(0, len(request.text))]
    words = [WORD.findall(span.extract_text(request.text)) for span in sentences]
    indices, tf_idf = head.vocabulary.compute_tf_idf(request.features.terms)
    has_term = np.array([np.isin(head.vocabulary.terms[indices], hash_terms(row)) for row in words], float)
    contributions: FloatArray = has_term @ (
        tf_idf * head.term_weights[indices] / np.maximum(has_term.sum(axis=0), 1)
    )
    for index, span in enumerate(sentences):
        is_inside = (span.start <= request.token_offsets) & (request.token_offsets < span.end)
        contributions[index] += request.token_projections[is_inside].sum()
    contributions *= head.adjustments[get_detail_bitmask(request.features.details), 0]
    for name, pattern in STYLE_PATTERNS.items():
        has_style = np.array(
            [bool(pattern.search(span.extract_text(request.cased_text))) for span in sentences]
        )
        contributions += style_contributions[name] * has_style / max(has_style.sum(), 1)
    word_counts = np.maximum(list(map(len, words)), 1)
    contributions += (residual - contributions.sum()) * word_counts / word_counts.sum()
    return zip(sentences, contributions, strict=True)


def build_highlights(reasons: Iterable[Reason]) -> tuple[WeightedSpan, ...]:
    """Return the phrases, but not the sentences, worth at least `MIN_HIGHLIGHT_POINTS`, in text order."""
    spans = [
        WeightedSpan(span.start, span.end, reason.points)
        for reason in reasons
        if reason.factor is not Factor.WORDING and abs(reason.points) >= MIN_HIGHLIGHT_POINTS
        for span in reason.phrases
    ]
    return tuple(sorted(spans, key=lambda span: span.start))


def _get_present_factors(head: Head, request: ParsedRequest) -> set[Factor]:
    """A numeric factor is present if it is at least the training-set mean."""
    features, length_index = request.features, SIGNALS.index(Factor.LENGTH)
    factors = {*request.phrases, *compress(ACCOUNT_DETAILS, features.details >= head.typical_details)}
    if features.signals[length_index] >= head.typical_signals[length_index]:
        factors.add(Factor.LENGTH)
    return factors
