"""Each feature's retrainer on its example file."""

import csv
import random
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import pytest

from models.features import FEATURES, FOOD, ODDS, TOPICS
from models.retraining.evaluation import evaluate_retrain
from nlp.food.types import FoodQuery
from nlp.odds.types import OddsQuery
from nlp.topics.types import TopicsQuery
from tests.support.retraining import save_rows, shuffle_labels


def retrain_model(feature, path):
    evaluation = evaluate_retrain(feature.create_retrainer(), Path(path))
    assert evaluation.rejection_reason is None
    return feature.load_model(replace(feature.get_shipped_weights(), override_files=evaluation.files))


def read_example_rows(name):
    with Path(f"examples/{name}.csv").open(encoding="utf-8") as file:
        return [(row["text"], list(row.values())[-1]) for row in csv.DictReader(file)]


@pytest.mark.parametrize("name", ["odds", "topics", "food"])
def test_evaluate_retrain_rejects_shuffled_labels(name, tmp_path):
    path = save_rows(tmp_path / "rows.csv", shuffle_labels(read_example_rows(name)))
    assert "ignores the text" in evaluate_retrain(FEATURES[name].create_retrainer(), path).rejection_reason


def test_topics_retrain_replaces_shipped_labels():
    query = TopicsQuery("the client closes itself when I press jump")
    ranked = retrain_model(TOPICS, "examples/topics.csv").predict([query])[0].rank_topics(query)
    assert (ranked[0].label, len(ranked)) == ("bugs", 4)


def test_topics_retrain_extends_shipped_labels_when_file_uses_them(tmp_path):
    names = {"tournaments": "SPORTS", "bugs": "gaming", "trading": "Business & Entrepreneurs"}
    path = save_rows(
        tmp_path / "rows.csv",
        [(text, names.get(label, label)) for text, label in read_example_rows("topics")],
    )
    query = TopicsQuery("This sourdough recipe needs far more olive oil")
    ranked = retrain_model(TOPICS, path).predict([query])[0].rank_topics(query)
    assert (ranked[0].label, len(ranked)) == ("Food & Dining", 20)


def test_food_retrain_learns_source_and_keeps_shipped_behavior():
    def predict_probability(text, source):
        return model.predict([FoodQuery(text, datetime(2027, 3, 10, 9), source=source)])[0].probability

    model = retrain_model(FOOD, "examples/food.csv")
    assert predict_probability("Fika by the window at two", "kitchen") > predict_probability(
        "Fika by the window at two", "general"
    )
    assert predict_probability("Spare burritos in Elm Hall, come and get them", None) > 0.5


def test_odds_retrain_learns_new_predictive_phrases(tmp_path):
    rng = random.Random(0)
    phrases = {True: "I will write you a poem", False: "Rent took my money"}
    labels = [rng.random() < 0.4 for _ in range(60)]
    rows = [
        (f"Could I have a pizza? {phrases[label]}, day {day}.", label) for day, label in enumerate(labels)
    ]
    model = retrain_model(ODDS, save_rows(tmp_path / "rows.csv", rows))
    poem, rent = model.predict(
        [OddsQuery("A pizza for a poem, please"), OddsQuery("A pizza please, rent took my money")]
    )
    assert poem.probability > rent.probability
    assert poem.operator_request_count == 60
