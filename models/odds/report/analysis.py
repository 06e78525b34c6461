"""Computes the statistics of the report."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from statistics import fmean, stdev

from common.errors import UserError
from models.odds.dataset import LabelledRequest, Split, get_labels, split_samples
from models.odds.report.baselines import ModelScore, compare_baselines
from models.odds.report.effects import Z_TWO_SIDED, Effects, find_effects
from models.odds.report.terms import (
    Sentences,
    StemmedNgrams,
    extract_terms,
    get_plain_text,
    tokenize_sentences,
)
from models.retraining.results import Estimate
from nlp.arrays import sample_indices
from nlp.encoder import Encoder
from nlp.odds.features import FloatArray
from nlp.odds.preprocessing import WORD
from nlp.sentiment.types import Label, Sentiment

MIN_ROWS, MIN_ROWS_PER_OUTCOME, MAX_ROWS = 50, 10, 100_000
SENTIMENT_SAMPLE_SIZE = 500  # Per outcome.
MAX_SENTIMENT_CHARACTERS = 2000

type SentimentPredictor = Callable[[str], Sentiment]


@dataclass(frozen=True)
class OutcomeSummary:
    """Statistics of the requests with one outcome."""

    name: str
    word_counts: list[int]
    term_counts: list[int]
    sentiment_score: Estimate
    sentiment_fractions: dict[Label, float]


@dataclass(frozen=True)
class DatasetAnalysis:
    """Everything that the report shows."""

    labels: FloatArray
    successes: OutcomeSummary
    failures: OutcomeSummary
    term_effects: Effects
    ngram_effects: dict[tuple[int, bool], Effects]  # Keyed by n and by whether stop words are kept.
    model_scores: list[ModelScore]


def analyze_dataset(
    requests: Sequence[LabelledRequest],
    encoder: Encoder,
    predict_sentiment: SentimentPredictor,
    report_progress: Callable[[float, str], None],
) -> DatasetAnalysis:
    """Analyze `requests`. Raises `UserError` if either outcome has too few distinct requests."""
    succeeded = [request.succeeded for request in requests]
    _check_outcome_counts(succeeded)
    samples = []
    for request in requests:
        samples.append(request.encode_sample(encoder))
        report_progress(0.6 * len(samples) / len(requests), f"Reading {len(requests):,} requests")
    _check_outcome_counts(list({row.features.terms.tobytes(): row.succeeded for row in samples}.values()))

    report_progress(0.6, "Counting terms and phrases")
    texts = [get_plain_text(request.query) for request in requests]
    sentences = list(map(tokenize_sentences, texts))
    terms = list(map(extract_terms, sentences))
    split = split_samples(samples, 3)[0]
    term_effects = find_effects(terms.__getitem__, succeeded, *split)
    ngram_effects = _find_ngram_effects(sentences, succeeded, split)

    report_progress(0.7, "Reading the sentiment")
    rows_by_outcome: dict[bool, list[tuple[str, set[str]]]] = {True: [], False: []}
    for outcome, text, request_terms in zip(succeeded, texts, terms, strict=True):
        rows_by_outcome[outcome].append((text, request_terms))
    successes = _summarize_outcome("Got pizza", rows_by_outcome[True], predict_sentiment)
    failures = _summarize_outcome("Did not", rows_by_outcome[False], predict_sentiment)

    report_progress(0.8, "Cross-validating")
    model_scores = compare_baselines(samples, terms)
    return DatasetAnalysis(
        get_labels(requests), successes, failures, term_effects, ngram_effects, model_scores
    )


def _check_outcome_counts(succeeded: Sequence[bool]) -> None:
    success_count, failure_count = sum(succeeded), len(succeeded) - sum(succeeded)
    if succeeded and not (success_count and failure_count):
        outcome = "succeeded" if success_count else "failed"
        raise UserError(f"Every request in this file {outcome}. A report requires both outcomes.")
    if len(succeeded) < MIN_ROWS or min(success_count, failure_count) < MIN_ROWS_PER_OUTCOME:
        raise UserError(
            f"There are too few rows for a report: {success_count:,} succeeded and {failure_count:,} failed. "
            f"The minimum is {MIN_ROWS} distinct requests, with {MIN_ROWS_PER_OUTCOME} of each outcome."
        )


def _find_ngram_effects(
    sentences: Sequence[Sentences], succeeded: Sequence[bool], split: Split
) -> dict[tuple[int, bool], Effects]:
    effects = {}
    for keep_stop_words, order in product((False, True), (1, 2, 3)):
        ngrams = StemmedNgrams(sentences, order, keep_stop_words=keep_stop_words)
        stem_effects = find_effects(ngrams.iter_ngrams, succeeded, *split)
        effects[order, keep_stop_words] = stem_effects.rename_terms(ngrams.find_surface_forms)
    return effects


def _summarize_outcome(
    name: str, rows: Sequence[tuple[str, set[str]]], predict_sentiment: SentimentPredictor
) -> OutcomeSummary:
    sentiments = [
        predict_sentiment(rows[index][0][:MAX_SENTIMENT_CHARACTERS])
        for index in sample_indices(len(rows), SENTIMENT_SAMPLE_SIZE)
    ]
    scores = [sentiment.score for sentiment in sentiments]
    label_counts = Counter(sentiment.label for sentiment in sentiments)
    mean, margin = fmean(scores), Z_TWO_SIDED * stdev(scores) / len(scores) ** 0.5
    return OutcomeSummary(
        name,
        [len(WORD.findall(text)) for text, _ in rows],
        [len(terms) for _, terms in rows],
        Estimate(mean, mean - margin, mean + margin),
        {label: label_counts[label] / len(sentiments) for label in Label},
    )
