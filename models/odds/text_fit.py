"""Fits the regression on the text features, selecting the prior's scale by cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

import numpy as np
from scipy.sparse import csr_array

from models.odds.dataset import Sample, Split, get_labels, stack_vectors
from models.odds.logistic import DesignMatrix, compute_log_loss, fit_logistic
from nlp.encoder import DIMENSIONS
from nlp.odds.features import FloatArray
from nlp.odds.head import Head, Vocabulary

MIN_DOCUMENT_FREQUENCY = 4  # A rarer term is uninformative, and may be a person's name.
SIGNAL_PRIOR_STDDEV, VECTOR_PRIOR_STDDEV, TERM_PRIOR_STDDEV = 0.05, 0.5, 0.5  # Signals are standardized.
MIN_SIGNAL_STDDEV = 0.15
PRIOR_SCALE_GRID = (0.45, 0.9, 1.8, 3.6, 7.2)  # Multipliers of the prior standard deviations.


@dataclass(frozen=True)
class TextRegression:
    """Weights are ordered as signals, embedding, terms, intercept."""

    vocabulary: Vocabulary
    weights: FloatArray
    fold_weights: FloatArray  # One row per fold.
    out_of_fold_logits: FloatArray


def fit_text_regression(samples: Sequence[Sample], prior: Head, splits: Sequence[Split]) -> TextRegression:
    """Fit on `samples`, shrinking toward `prior`. The scale search stops when the held-out loss rises."""
    vocabulary = _extend_vocabulary(prior.vocabulary, samples)
    design, labels = _build_design_matrix(samples, vocabulary), get_labels(samples)
    term_weights = np.zeros(len(vocabulary.terms))
    term_weights[np.searchsorted(vocabulary.terms, prior.vocabulary.terms)] = prior.term_weights
    prior_means = np.r_[prior.signal_weights, prior.vector_weights, term_weights, prior.intercept]
    prior_stddevs = np.r_[
        SIGNAL_PRIOR_STDDEV / np.maximum(design.dense[:, :-DIMENSIONS].std(axis=0), MIN_SIGNAL_STDDEV),
        np.full(DIMENSIONS, VECTOR_PRIOR_STDDEV),
        np.full(len(term_weights), TERM_PRIOR_STDDEV),
    ]

    best_loss = inf
    for scale in PRIOR_SCALE_GRID:
        fold_weights, logits = [], np.empty(len(samples))
        for train, test in splits:
            fold_weights.append(
                fit_logistic(design[train], labels[train], prior_means, scale * prior_stddevs)
            )
            logits[test] = design[test].compute_logits(fold_weights[-1])
        if (loss := compute_log_loss(logits, labels)) > best_loss:
            break
        best_loss, best_scale, best_fold_weights, best_logits = loss, scale, fold_weights, logits
    weights = fit_logistic(design, labels, prior_means, best_scale * prior_stddevs)
    return TextRegression(vocabulary, weights, np.array(best_fold_weights), best_logits)


def _extend_vocabulary(vocabulary: Vocabulary, samples: Sequence[Sample]) -> Vocabulary:
    occurrences = np.concatenate([vocabulary.terms, *(sample.features.terms for sample in samples)])
    terms, counts = np.unique(occurrences, return_counts=True)
    counts[np.searchsorted(terms, vocabulary.terms)] += vocabulary.counts - 1
    is_frequent = counts >= MIN_DOCUMENT_FREQUENCY
    return Vocabulary(terms[is_frequent], counts[is_frequent], vocabulary.requests + len(samples))


def _build_design_matrix(samples: Sequence[Sample], vocabulary: Vocabulary) -> DesignMatrix:
    signals = [sample.features.signals for sample in samples]
    dense = np.hstack([signals, stack_vectors(samples)], dtype=np.float32)
    indices, values = zip(
        *(vocabulary.compute_tf_idf(sample.features.terms) for sample in samples), strict=True
    )
    sparse = csr_array(
        (
            np.concatenate(values, dtype=np.float32),
            np.concatenate(indices),
            np.cumsum([0, *map(len, indices)]),
        ),
        shape=(len(samples), len(vocabulary.terms)),
    )
    return DesignMatrix(dense, sparse)
