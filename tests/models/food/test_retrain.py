import csv
import json
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from models.features import FOOD
from models.retraining.evaluation import evaluate_retrain
from models.retraining.version import VersionArchive, unpack_version
from nlp.food.types import FoodQuery

FORMAT_1_DIRECTORY = Path(__file__).parents[1] / "retraining" / "format_1"


def predict_label(model, text):
    return model.predict([FoodQuery(text, datetime(2027, 3, 10, 9), source="announcements")])[0].free_food


def test_retrain_gain_applies_in_channel_that_is_not_a_source():
    evaluation = evaluate_retrain(FOOD.create_retrainer(), Path("examples/food.csv"))
    retrained = FOOD.load_model(replace(FOOD.get_shipped_weights(), override_files=evaluation.files))
    shipped = FOOD.load_model()
    for text in ("Fika in the east wing at four", "The trolley is by the stairs"):
        assert (predict_label(shipped, text), predict_label(retrained, text)) == (False, True)
    assert not predict_label(retrained, "The east wing is closed at four")


def test_retrain_reports_no_gain_from_source_alone(tmp_path):
    path = tmp_path / "rows.csv"
    rows = [
        (f"Item {index} is ready", *(("kitchen", "yes") if index % 2 else ("general", "no")))
        for index in range(60)
    ]
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("text", "source", "free_food"), *rows])
    evaluation = evaluate_retrain(FOOD.create_retrainer(), path)
    assert evaluation.rejection_reason
    assert evaluation.after.value < 0.6


def test_format_1_version_gains_new_features():
    fixture = json.loads((FORMAT_1_DIRECTORY / "food.json").read_text())
    version = VersionArchive(
        fixture["record"], (FORMAT_1_DIRECTORY / "food.zip").read_bytes(), fixture["checksum"]
    )
    model = FOOD.load_model(unpack_version(version, FOOD.get_shipped_weights()))
    assert not predict_label(
        model, "Ball on Friday at 8pm in Elm Hall. Entry is $30.\n\nSupper will be served."
    )
    assert predict_label(model, "Ball on Friday at 8pm in Elm Hall.\n\nSupper will be served.")
