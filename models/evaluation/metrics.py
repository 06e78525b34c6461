"""Metrics computed from per-row outcomes, so that the rows can be resampled."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score

type Outcomes = NDArray[np.float64]  # one entry per row, in the shape that the metric's `measure` expects


@dataclass(frozen=True)
class Metric:
    """A named measure from 0 to 1, where higher is better."""

    name: str
    measure: Callable[[Outcomes], float]


def compute_mean(outcomes: Outcomes) -> float:
    """Return the mean of scalar outcomes, such as 1 for correct and 0 for incorrect."""
    return float(outcomes.mean())


def compute_hit_rate(outcomes: Outcomes) -> float:
    """Return the micro-averaged hit rate of (hit count, attempt count) outcomes."""
    hit_count, attempt_count = outcomes.sum(axis=0)
    return float(hit_count / max(attempt_count, 1))


def compute_auc(outcomes: Outcomes) -> float:
    """Return the ROC AUC of (score, true label) outcomes, or 0.5 if only one class is present."""
    scores, true_labels = outcomes[:, 0], outcomes[:, 1] > 0
    return 0.5 if true_labels.all() or not true_labels.any() else float(roc_auc_score(true_labels, scores))


def score_majority_baseline(train_labels: Iterable[Hashable], test_labels: Iterable[Hashable]) -> Outcomes:
    """Return 1 for each of `test_labels` that equals the majority of `train_labels`, and 0 otherwise."""
    ((majority_label, _),) = Counter(train_labels).most_common(1)
    return np.array([label == majority_label for label in test_labels], float)
