"""Cross-validated comparison of the odds model with k-nearest-neighbor and majority baselines."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import accuracy_score

from models.odds.dataset import Sample, get_labels, split_samples
from models.odds.validation import (
    FOLD_COUNT,
    compute_calibration_error,
    compute_roc_auc,
    estimate_metric,
    predict_out_of_fold,
)
from models.retraining.results import Estimate
from nlp.arrays import sample_indices, select_top_k
from nlp.odds.features import FloatArray

NEIGHBOR_COUNTS = (5, 20, 100)
MAX_NEIGHBOR_CANDIDATES = 4000  # Keeps the search linear in the number of rows.
BATCH_SIZE = 500
MAJORITY_BASELINE = "Majority guess"


@dataclass(frozen=True)
class ModelScore:
    """One method's out-of-fold predictions and metrics."""

    name: str
    probabilities: FloatArray
    auc: Estimate
    calibration_error: float
    accuracy: float  # At a threshold of 0.5.


def compare_baselines(samples: Sequence[Sample], terms: Sequence[set[str]]) -> list[ModelScore]:
    """Score every method, the text-only odds model first. `terms` holds each sample's distinct terms."""
    labels = get_labels(samples)
    text_only, with_details = predict_out_of_fold(samples)
    predictions = {"Pizzabot, text only": text_only}
    if any(np.isfinite(sample.features.details).any() for sample in samples):
        predictions["Pizzabot, with account details"] = with_details
    predictions |= _predict_by_neighbors(samples, terms)
    predictions[MAJORITY_BASELINE] = np.full(len(labels), labels.mean())
    return [
        ModelScore(
            name,
            probabilities,
            estimate_metric(compute_roc_auc, [probabilities], labels),
            compute_calibration_error(probabilities, labels),
            accuracy_score(labels, probabilities > 0.5),
        )
        for name, probabilities in predictions.items()
    ]


def _predict_by_neighbors(samples: Sequence[Sample], terms: Sequence[set[str]]) -> dict[str, FloatArray]:
    """Return, for each k, the success rate of the k nearest training requests by TF-IDF cosine."""
    labels = get_labels(samples)
    counts = [count for count in NEIGHBOR_COUNTS if count <= len(samples) / 2]
    probabilities = np.empty((len(counts), len(samples)))
    for train, test in split_samples(samples, FOLD_COUNT):
        candidates = train[sample_indices(len(train), MAX_NEIGHBOR_CANDIDATES)]
        vectorizer = TfidfVectorizer(analyzer=lambda index: sorted(terms[index]) or [""], dtype=np.float32)
        candidate_matrix = vectorizer.fit_transform(candidates).T.tocsr()
        for indices in map(list, batched(test, BATCH_SIZE, strict=False)):
            similarities = (vectorizer.transform(indices) @ candidate_matrix).toarray()
            neighbor_labels = labels[candidates][select_top_k(similarities, max(counts))]
            probabilities[:, indices] = [neighbor_labels[:, :count].mean(axis=1) for count in counts]
    return {f"{count} nearest neighbours": row for count, row in zip(counts, probabilities, strict=True)}
