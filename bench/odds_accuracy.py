"""Repeated five-fold cross-validation of the odds model. Exits with 1 if a metric is out of bounds."""

import sys
from pathlib import Path

from bench.timing import parse_data_directory, print_table
from models.encoder import load_encoder
from models.odds.dataset import get_labels, read_reddit_requests
from models.odds.validation import (
    compute_calibration_error,
    compute_roc_auc,
    estimate_metric,
    predict_out_of_fold,
)

REPETITION_COUNT = 3
MIN_AUC = {"text only": 0.645, "with account details": 0.685}
AUC_TOLERANCE = 0.003  # int8 arithmetic differs slightly between processors.
MAX_AUC = 0.75  # A higher value indicates label leakage.
MAX_CALIBRATION_ERROR = 0.04


def main(data_directory: Path) -> int:
    samples = [request.encode_sample(load_encoder()) for request in read_reddit_requests(data_directory)]
    labels = get_labels(samples)
    predictions = zip(*(predict_out_of_fold(samples, seed) for seed in range(REPETITION_COUNT)), strict=True)
    rows, passed = [], True
    for (name, min_auc), repetitions in zip(MIN_AUC.items(), predictions, strict=True):
        auc = estimate_metric(compute_roc_auc, repetitions, labels)
        error = estimate_metric(compute_calibration_error, repetitions, labels)
        rows.append((name, f"{auc:.3f}", f"{error:.3f}"))
        passed &= min_auc - AUC_TOLERANCE <= auc.value < MAX_AUC and error.value <= MAX_CALIBRATION_ERROR
    print_table(("", "AUC (95%)", "calibration error (95%)"), rows)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main(parse_data_directory(__doc__)))
