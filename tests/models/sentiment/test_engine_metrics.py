import pytest

from models.sentiment.engine_metrics import compute_engine_metrics
from nlp.sentiment.types import Label, Sentiment

NEGATIVE, NEUTRAL, POSITIVE = Label


def build_results(*scores):
    return [Sentiment(Label.from_score(score, 0.2), score) for score in scores]


def test_metrics_with_neutral_rows_sweep_the_neutral_threshold():
    true_labels = [NEGATIVE, NEGATIVE, NEUTRAL, POSITIVE]
    metrics = compute_engine_metrics(true_labels, build_results(-0.8, -0.5, 0.32, 0.9))
    assert (metrics.accuracy, metrics.auc) == (0.75, 1)
    assert metrics.macro_f1 == pytest.approx((1 + 0 + 2 / 3) / 3)
    assert metrics.confusion[NEUTRAL] == {NEGATIVE: 0, NEUTRAL: 0, POSITIVE: 1}
    assert (metrics.best_point.threshold, metrics.best_point.macro_f1) == (0.35, 1)


def test_metrics_without_neutral_rows_sweep_the_decision_threshold():
    metrics = compute_engine_metrics([NEGATIVE, POSITIVE], build_results(0.35, 0.9))
    assert (metrics.accuracy, metrics.best_point.threshold, metrics.best_point.accuracy) == (0.5, 0.4, 1)
    assert list(metrics.confusion) == [NEGATIVE, POSITIVE]


def test_auc_is_one_half_without_negative_rows():
    assert compute_engine_metrics([NEUTRAL, POSITIVE], build_results(0, 0.9)).auc == 0.5
