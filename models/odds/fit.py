"""Fits a `Head`, for training, retraining and the report."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from models.odds.dataset import Sample, get_labels, split_samples
from models.odds.logistic import DesignMatrix, fit_logistic
from models.odds.text_fit import fit_text_regression
from nlp.encoder import DIMENSIONS
from nlp.odds.features import ACCOUNT_DETAILS, SIGNALS, FloatArray
from nlp.odds.head import DETAIL_BITS, DETAIL_SUBSET_COUNT, Head, Vocabulary

INNER_FOLD_COUNT = 4
CALIBRATION_PRIOR_STDDEVS = np.array([0.2, *[0.15] * len(ACCOUNT_DETAILS)])

UNTRAINED_HEAD = Head(
    vocabulary=Vocabulary(np.empty(0, np.uint32), np.empty(0, np.int64), 0),
    term_weights=np.empty(0),
    signal_weights=np.zeros(len(SIGNALS)),
    vector_weights=np.zeros(DIMENSIONS),
    intercept=0.0,
    adjustments=np.tile(np.eye(len(ACCOUNT_DETAILS) + 2)[0], (DETAIL_SUBSET_COUNT, 1)),
    base_rate=0.5,
    typical_signals=np.zeros(len(SIGNALS)),
    typical_details=np.zeros(len(ACCOUNT_DETAILS)),
    percentiles=np.zeros((DETAIL_SUBSET_COUNT, 99)),
    dependable_signals=np.zeros(len(SIGNALS), bool),
    dependable_details=np.zeros(len(ACCOUNT_DETAILS), bool),
)


def fit_head(samples: Sequence[Sample], prior: Head = UNTRAINED_HEAD) -> Head:
    """Fit on `samples`, shrinking the weights toward those of `prior`."""
    splits = split_samples(samples, INNER_FOLD_COUNT)
    regression, labels = fit_text_regression(samples, prior, splits), get_labels(samples)
    signal_weights, vector_weights, term_weights = np.split(
        regression.weights[:-1], [len(SIGNALS), len(SIGNALS) + DIMENSIONS]
    )

    details = np.array([sample.features.details for sample in samples])
    inputs = np.c_[regression.out_of_fold_logits, details]
    calibrations = np.array(
        [_fit_calibration(inputs, labels, prior, bitmask) for bitmask in range(DETAIL_SUBSET_COUNT)]
    )
    fold_calibrations = np.array(
        [
            _fit_calibration(inputs[train], labels[train], prior, DETAIL_SUBSET_COUNT - 1)
            for train, _ in splits
        ]
    )

    return Head(
        vocabulary=regression.vocabulary,
        term_weights=term_weights,
        signal_weights=signal_weights,
        vector_weights=vector_weights,
        intercept=float(regression.weights[-1]),
        adjustments=calibrations,
        base_rate=float((labels.sum() + 0.5) / (len(labels) + 1)),  # Smoothed, so its logit is finite.
        typical_signals=np.mean([sample.features.signals for sample in samples], axis=0),
        typical_details=(np.nansum(details, axis=0) + prior.typical_details)
        / (1 + (~np.isnan(details)).sum(axis=0)),
        percentiles=_compute_percentiles(inputs, calibrations),
        dependable_signals=_is_significantly_positive(regression.fold_weights[:, : len(SIGNALS)]),
        dependable_details=_is_significantly_positive(fold_calibrations[:, 1:-1]),
    )


def _select_detail_subset(inputs: FloatArray, bitmask: int) -> tuple[NDArray[np.bool_], FloatArray]:
    """Return the mask of rows that have the details in `bitmask`, and those rows without other details."""
    column_mask = np.r_[True, bitmask & DETAIL_BITS > 0]
    row_mask = ~np.isnan(inputs[:, column_mask]).any(axis=1)
    return row_mask, np.where(column_mask, inputs[row_mask], 0)


def _fit_calibration(inputs: FloatArray, labels: FloatArray, prior: Head, bitmask: int) -> FloatArray:
    row_mask, subset = _select_detail_subset(inputs, bitmask)
    prior_means: FloatArray = prior.adjustments[bitmask]
    if not len(subset):
        return prior_means
    design = DesignMatrix(subset, csr_array((len(subset), 0)))
    return fit_logistic(design, labels[row_mask], prior_means, CALIBRATION_PRIOR_STDDEVS)


def _compute_percentiles(inputs: FloatArray, calibrations: FloatArray) -> FloatArray:
    """A detail subset that under half of the rows have gets the text-only percentiles."""
    table: list[FloatArray] = []
    for bitmask, calibration in enumerate(calibrations):
        logits = _select_detail_subset(inputs, bitmask)[1] @ calibration[:-1] + calibration[-1]
        table.append(np.percentile(logits, range(1, 100)) if 2 * len(logits) >= len(inputs) else table[0])
    return np.array(table)


def _is_significantly_positive(fold_weights: FloatArray) -> NDArray[np.bool_]:
    """Per column: positive in every fold, with a mean over two jackknife standard errors."""
    standard_errors = fold_weights.std(axis=0) * (len(fold_weights) - 1) ** 0.5
    return np.asarray((fold_weights.min(axis=0) > 0) & (fold_weights.mean(axis=0) > 2 * standard_errors))
