import pytest

from common.errors import UserError
from models.retraining.evaluation import evaluate_retrain, run_evaluation
from models.weights import Weights
from tests.support.retraining import PREFIXES, LastWordRetrainer, make_tickets, save_rows, shuffle_labels


@pytest.fixture
def retrainer(tmp_path):
    return LastWordRetrainer(Weights(tmp_path))


@pytest.fixture
def run_retrain(retrainer, tmp_path):
    return lambda rows, serving=None: evaluate_retrain(
        retrainer, save_rows(tmp_path / "a.csv", rows), None, serving
    )


def test_evaluate_retrain_accepts_better_model_and_encodes_each_row_once(run_retrain, retrainer):
    evaluation = run_retrain(make_tickets())
    assert evaluation.rejection_reason is None
    assert (evaluation.before.value, evaluation.baseline.value) == (0, pytest.approx(1 / 3))
    assert evaluation.after.low > 0.9
    assert evaluation.rows.used == evaluation.rows.scored == len(retrainer.encoded) == 90
    assert [len(rows) for rows in retrainer.fitted] == [72] * 5 + [90]


def test_evaluate_retrain_does_not_reward_memorized_duplicates(run_retrain):
    evaluation = run_retrain(
        [(f"{text} {number}", label) for number, (text, label) in enumerate(make_tickets())] * 3
    )
    assert evaluation.after.value == 0
    assert not evaluation.files


@pytest.mark.parametrize("seed", range(8))
def test_evaluate_retrain_rejects_shuffled_labels(run_retrain, seed):
    assert (
        "baseline that ignores the text" in run_retrain(shuffle_labels(make_tickets(), seed)).rejection_reason
    )


def test_retrainer_rejection_overrides_scores(run_retrain, retrainer):
    retrainer.get_rejection_reason = lambda weights: "It is unfair."
    evaluation = run_retrain(make_tickets())
    assert (evaluation.rejection_reason, evaluation.files) == ("It is unfair.", {})


def test_evaluate_retrain_rejects_second_run_on_same_file(run_retrain):
    evaluation = run_retrain(make_tickets(), run_retrain(make_tickets()).files)
    assert "no better" in evaluation.rejection_reason
    assert evaluation.rows.familiar == evaluation.rows.scored == 90


def test_evaluate_retrain_does_not_score_training_rows_of_serving_version(run_retrain, retrainer):
    serving = run_retrain(make_tickets()).files
    added = [
        (f"{prefix} {word}", "stock") for prefix in PREFIXES for word in ("socks", "hats", "ties", "bags")
    ]
    retrainer.fitted.clear()
    evaluation = run_retrain(make_tickets() + added, serving)
    assert (evaluation.rows.familiar, evaluation.rows.scored, evaluation.before.value) == (90, 24, 0)
    assert min(map(len, retrainer.fitted)) > 90


def test_evaluate_retrain_is_independent_of_row_order(run_retrain):
    assert run_retrain(shuffle_labels(make_tickets())) == run_retrain(shuffle_labels(make_tickets())[::-1])


def test_evaluate_retrain_reports_reason_for_each_skipped_row(run_retrain):
    first, second, *_ = make_tickets()
    extra = [(f"  {first[0].upper()}", first[1]), (second[0], "login"), ("", "login"), ("a", ""), ("b", "")]
    rows = run_retrain(make_tickets() + extra).rows
    assert rows.used == 89
    assert {(group.reason.split(".")[0], group.first_rows) for group in rows.skipped} == {
        ("It repeats an earlier row", (92,)),
        ("The same text has another label elsewhere", (3, 93)),
        ("The text is blank", (94,)),
        ("The label is blank", (95, 96)),
    }


def test_evaluate_retrain_enforces_row_count_limits(run_retrain, retrainer):
    with pytest.raises(
        UserError, match=r"0 of 90 rows can be used: the minimum is 20\. Row 2: The label is blank"
    ):
        run_retrain([(text, "") for text, _ in make_tickets()])
    retrainer.max_rows = 89
    with pytest.raises(UserError, match="the limit is 89"):
        run_retrain(make_tickets())
    assert not retrainer.encoded


def test_run_evaluation_matches_retrain_scores_without_fitting(run_retrain, retrainer, tmp_path):
    serving = run_retrain(make_tickets(PREFIXES[:4])[:40]).files
    rows = make_tickets(PREFIXES[4:])
    before = run_retrain(rows, serving).before
    retrainer.fitted.clear()
    evaluation = run_evaluation(retrainer, save_rows(tmp_path / "b.csv", rows), None, serving)
    assert 0 == evaluation.shipped.value < evaluation.serving.value == before.value < 1
    assert not retrainer.fitted
