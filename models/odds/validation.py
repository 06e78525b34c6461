"""Nested cross-validation: vocabulary, scaling, regularization and calibration are fitted per fold."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.stats import bootstrap

from models.evaluation.metrics import compute_auc
from models.odds.dataset import Indices, Sample, split_samples
from models.odds.fit import fit_head
from models.retraining.results import Estimate
from nlp.odds.features import FloatArray

FOLD_COUNT = 5
RESAMPLE_COUNT = 300
CALIBRATION_BIN_COUNT = 5

type MetricFunction = Callable[[FloatArray, FloatArray], float]  # Takes probabilities and labels.


def predict_out_of_fold(samples: Sequence[Sample], seed: int = 0) -> tuple[FloatArray, FloatArray]:
    """Return each sample's out-of-fold probability: from its text only, and with its account details."""
    text_only, with_details = np.empty((2, len(samples)))
    for train, test in split_samples(samples, FOLD_COUNT, seed):
        head = fit_head([samples[index] for index in train])
        for index in test:
            features = samples[index].features
            text_only[index] = head.predict_probability(replace(features, details=features.details * np.nan))
            with_details[index] = head.predict_probability(features)
    return text_only, with_details


def compute_roc_auc(probabilities: FloatArray, labels: FloatArray) -> float:
    """Return the area under the ROC curve."""
    return compute_auc(np.c_[probabilities, labels])


def compute_calibration_bins(probabilities: FloatArray, labels: FloatArray, bin_count: int) -> FloatArray:
    """Return the mean probability and the success rate of each equal-sized bin, by ascending probability."""
    bins = np.array_split(np.argsort(probabilities, kind="stable"), bin_count)
    return np.array([(probabilities[indices].mean(), labels[indices].mean()) for indices in bins])


def compute_calibration_error(probabilities: FloatArray, labels: FloatArray) -> float:
    """Return the expected calibration error over `CALIBRATION_BIN_COUNT` equal-sized bins."""
    return float(
        np.abs(np.diff(compute_calibration_bins(probabilities, labels, CALIBRATION_BIN_COUNT))).mean()
    )


def estimate_metric(
    metric: MetricFunction, repetitions: Sequence[FloatArray], labels: FloatArray
) -> Estimate:
    """Return the mean of `metric` over `repetitions` of the predictions, with a 95% bootstrap interval."""

    def compute_statistic(indices: Indices) -> float:
        return float(
            np.mean([metric(probabilities[indices], labels[indices]) for probabilities in repetitions])
        )

    indices = np.arange(len(labels))
    result = bootstrap(
        (indices,), compute_statistic, n_resamples=RESAMPLE_COUNT, batch=10, method="percentile", rng=0
    )
    return Estimate(compute_statistic(indices), *map(float, result.confidence_interval))
