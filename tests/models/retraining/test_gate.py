import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.evaluation.metrics import Metric, compute_auc, compute_hit_rate, compute_mean
from models.evaluation.splits import TARGET_TEST_ROWS, split_folds
from models.retraining.gate import BootstrapScore, get_rejection_reason


def make_score(correct_count, row_count=400):
    return BootstrapScore(
        Metric("Accuracy", compute_mean), (np.arange(row_count) < correct_count).astype(float)
    )


def test_bootstrap_interval_matches_binomial_interval():
    estimate = make_score(200).estimate_value()
    assert (estimate.low, estimate.high) == pytest.approx((0.451, 0.549), abs=0.005)


@pytest.mark.parametrize(
    ("before", "after", "baseline", "expected_reason"),
    [
        (300, 299, 200, "no better"),
        (300, 302, 200, "not statistically significant"),
        (100, 206, 200, "baseline"),
        (100, 190, 200, "baseline"),
    ],
)
def test_gate_rejects_insignificant_gain(before, after, baseline, expected_reason):
    assert expected_reason in get_rejection_reason(
        make_score(before), make_score(after), make_score(baseline)
    )


def test_gate_accepts_paired_gain_despite_overlapping_intervals():
    before, after = make_score(300), make_score(312)
    assert after.estimate_value().low < before.estimate_value().high
    assert get_rejection_reason(before, after, make_score(200)) is None


def test_compute_auc_counts_ties_as_half_and_accepts_single_class():
    assert compute_auc(np.array([[0.9, 1], [0.5, 1], [0.5, 0], [0.1, 0]])) == 0.875
    assert compute_auc(np.array([[0.9, 1], [0.5, 1]])) == 0.5


def test_bootstrap_interval_of_single_row_has_zero_width():
    assert make_score(1, row_count=1).estimate_value().low == 1


def test_split_folds_accepts_labels_that_are_all_distinct():
    assert [len(fold) for fold in split_folds({index: index for index in range(20)})] == [4] * 5


def test_compute_hit_rate_weights_rows_by_attempt_count():
    assert compute_hit_rate(np.array([[1.0, 1], [0, 3]])) == 0.25


@given(st.lists(st.sampled_from("aaabc"), min_size=20, max_size=60))
def test_split_folds_partitions_rows_and_stratifies_labels(labels):
    folds = split_folds(dict(enumerate(labels)))
    assert sorted(row for fold in folds for row in fold) == list(range(len(labels)))
    for label in "abc":
        counts = [sum(labels[row] == label for row in fold) for fold in folds]
        assert max(counts) - min(counts) <= 1


def test_split_folds_returns_one_fold_for_large_dataset():
    assert [len(fold) for fold in split_folds(dict.fromkeys(range(5 * TARGET_TEST_ROWS)))] == [
        TARGET_TEST_ROWS
    ]
