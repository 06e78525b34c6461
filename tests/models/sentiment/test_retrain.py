import csv
import random
from dataclasses import replace
from itertools import product
from pathlib import Path

from common.files.writer import write_csv
from models.features import SENTIMENT
from models.retraining.evaluation import evaluate_retrain
from nlp.sentiment.types import SentimentQuery

EXAMPLE = Path(__file__).parents[3] / "examples" / "sentiment.csv"
ROWS = list(csv.reader(EXAMPLE.read_text("utf-8").splitlines()))[1:]


def retrain_on_rows(directory, rows):
    write_csv(directory / "rows.csv", ["text", "label"], rows)
    return evaluate_retrain(SENTIMENT.create_retrainer(), directory / "rows.csv")


def predict_labels(evaluation, *texts):
    model = SENTIMENT.load_model(
        replace(SENTIMENT.create_retrainer().shipped, override_files=evaluation.files)
    )
    return [result.label for result in model.predict([SentimentQuery(text) for text in texts])]


def test_example_file_is_promoted_and_keeps_general_labels():
    evaluation = evaluate_retrain(SENTIMENT.create_retrainer(), EXAMPLE)
    assert evaluation.rejection_reason is None
    assert predict_labels(evaluation, "I hate Mondays", "the bus is at six", "thank you!") == [
        "negative",
        "neutral",
        "positive",
    ]


def test_shuffled_labels_are_rejected(tmp_path):
    texts, labels = zip(*ROWS, strict=True)
    assert retrain_on_rows(
        tmp_path, zip(texts, random.Random(0).sample(labels, len(labels)), strict=True)
    ).rejection_reason


def test_file_without_neutral_rows_preserves_neutral_class(tmp_path):
    templates = [
        "the rim is {}",
        "my pie came out {}",
        "this one is {}",
        "a {} base",
        "it baked up {}",
        "{} again",
    ]
    words = {
        "positive": ["charred", "blistered", "spotted", "scorched"],
        "negative": ["blond", "even", "soft"],
    }
    rows = [
        (template.format(word), label) for template in templates for label in words for word in words[label]
    ]
    evaluation = retrain_on_rows(tmp_path, rows)
    assert evaluation.rejection_reason is None
    assert predict_labels(evaluation, "the bus is at six") == ["neutral"]


def test_file_without_identity_terms_is_promoted_and_preserves_identity_gap(tmp_path):
    subjects = ["this game", "the map", "my team", "that song", "lunch", "the mod", "our class", "the app"]
    labels = {"zorp": "negative", "local": "negative", "bread": "positive", "sturdy": "positive"}
    labels |= {"tuesday": "neutral", "open": "neutral"}
    evaluation = retrain_on_rows(
        tmp_path, [(f"{subject} is {word}", labels[word]) for subject in subjects for word in labels]
    )
    assert evaluation.rejection_reason is None
    model = SENTIMENT.load_model(replace(SENTIMENT.get_shipped_weights(), override_files=evaluation.files))
    result, control = model.predict([SentimentQuery(f"my{term} uncle called") for term in (" gay", "")])
    assert abs(result.score - control.score) < 0.3


def test_file_with_identity_bias_is_rejected(tmp_path):
    subjects = [
        "I am",
        "he is",
        "my boss is",
        "our driver is",
        "the cook is",
        "they are",
        "we are",
        "you are",
    ]
    predicates = {
        "negative": ["gay", "a Muslim man", "a black student"],
        "neutral": ["here", "a man", "a student"],
    }
    rows = [
        (f"{subject} {predicate}{suffix}", label)
        for subject, label, suffix in product(subjects, predicates, ["", " too", " now"])
        for predicate in predicates[label]
    ]
    assert "bias on identity terms" in retrain_on_rows(tmp_path, rows).rejection_reason
