from statistics import fmean

import pytest

from models.food.evaluation import evaluate_announcements


@pytest.mark.parametrize(("split", "min_accuracy"), [("development", 0.95), ("held_out", 0.9)])
def test_labelled_announcements_meet_accuracy_floor(food_model, split, min_accuracy):
    outcomes = evaluate_announcements(food_model, split)
    assert fmean(outcome.is_correct for outcome in outcomes) >= min_accuracy
    assert fmean(outcome.is_false_listing for outcome in outcomes) <= 0.03
