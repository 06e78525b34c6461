"""Classification metrics and a threshold sweep for one engine. Field names are keys of the CLI's JSON."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import accuracy_score, confusion_matrix, f1_score, roc_auc_score

from nlp.sentiment.types import Label, Sentiment

type _Signs = NDArray[np.int64]

_NEUTRAL_THRESHOLDS = [step / 20 for step in range(20)]
_BINARY_THRESHOLDS = [step / 10 for step in range(-9, 10)]
_SIGNS = {Label.NEGATIVE: -1, Label.NEUTRAL: 0, Label.POSITIVE: 1}


@dataclass(frozen=True)
class SweepPoint:
    """The metrics at one threshold."""

    threshold: float
    accuracy: float
    macro_f1: float


@dataclass(frozen=True)
class EngineMetrics:
    """One engine's metrics on labelled rows."""

    accuracy: float
    macro_f1: float  # Over the labels that occur in the rows.
    auc: float  # Of positive against negative rows; 0.5 if either is absent.
    confusion: dict[Label, dict[Label, int]]  # Row counts by true label, then by predicted label.
    sweep: list[SweepPoint]

    @property
    def best_point(self) -> SweepPoint:
        """The point with the highest macro F1; ties go to the threshold nearest zero."""
        return max(self.sweep, key=lambda point: (point.macro_f1, -abs(point.threshold)))


def compute_engine_metrics(true_labels: Sequence[Label], results: Sequence[Sentiment]) -> EngineMetrics:
    """Compare `results` with `true_labels`.

    With neutral rows the sweep varies the neutral threshold; without, the binary decision threshold.
    """
    scores = np.array([result.score for result in results])
    true_signs = np.array([_SIGNS[label] for label in true_labels])
    if Label.NEUTRAL in true_labels:
        predicted_signs = np.array([_SIGNS[result.label] for result in results])
        sweep = {
            threshold: _get_signs(scores * (abs(scores) >= threshold)) for threshold in _NEUTRAL_THRESHOLDS
        }
    else:
        predicted_signs = _get_signs(scores)
        sweep = {threshold: _get_signs(scores - threshold) for threshold in _BINARY_THRESHOLDS}
    counts = confusion_matrix(true_signs, predicted_signs, labels=list(_SIGNS.values())).tolist()
    is_polar = true_signs != 0
    return EngineMetrics(
        *_compute_accuracy_and_f1(true_signs, predicted_signs),
        float(roc_auc_score(true_signs[is_polar], scores[is_polar])) if {-1, 1} <= set(true_signs) else 0.5,
        {
            label: dict(zip(Label, row, strict=True))
            for label, row in zip(Label, counts, strict=True)
            if any(row)
        },
        [
            SweepPoint(threshold, *_compute_accuracy_and_f1(true_signs, signs))
            for threshold, signs in sweep.items()
        ],
    )


def _get_signs(scores: NDArray[np.float64]) -> _Signs:
    signs: _Signs = np.sign(scores).astype(np.int64)
    return signs


def _compute_accuracy_and_f1(true_signs: _Signs, predicted_signs: _Signs) -> tuple[float, float]:
    macro_f1 = f1_score(true_signs, predicted_signs, labels=np.unique(true_signs), average="macro")
    return float(accuracy_score(true_signs, predicted_signs)), float(macro_f1)
