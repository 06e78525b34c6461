"""Fits the classifier that separates requests, and their titles alone, from other text."""

import random
import tomllib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from common.files import read_records
from nlp.encoder import Encoder
from nlp.odds.features import ParsedRequest, parse_request
from nlp.odds.request_classifier import RequestClassifier, build_classifier_inputs
from nlp.odds.types import OddsQuery

# Data set, number of negative examples, and number of consecutive rows concatenated per example.
NEGATIVE_SOURCES = (
    ("topics/reddit", 1200, 1),
    ("topics/stackexchange", 200, 1),
    ("sentiment/goemotions", 400, 1),
    ("sentiment/tse", 400, 1),
    ("food/sms_negatives", 200, 1),
    ("food/mit", 150, 1),
    ("food/umich", 100, 1),
    ("nextword/chitchat", 300, 6),
    ("nextword/selfdialogue", 100, 8),
    ("nextword/irc", 100, 5),
)
FOOD_COMMUNITIES = {"Cooking", "food", "recipes"}
TITLE_COUNT = 1500
WRITTEN_EXAMPLE_WEIGHT = 8
RECALL_BIAS = 1.0  # Added to the intercept, since rejecting a real request is the costlier error.


def fit_request_classifier(
    data_directory: Path, queries: Sequence[OddsQuery], requests: Sequence[ParsedRequest], encoder: Encoder
) -> RequestClassifier:
    """Fit with `requests` and the titles of `queries` as positive examples."""
    rng = random.Random(0)
    written_examples = tomllib.loads(Path(__file__).with_name("classifier_examples.toml").read_text("utf-8"))
    titles = [query.title for query in rng.sample(queries, min(TITLE_COUNT, len(queries)))]
    rows = [(request, True, 1) for request in requests]
    for texts, label, weight in (
        (titles, True, 1),
        (_sample_negative_texts(data_directory, rng), False, 1),
        (written_examples["requests"], True, WRITTEN_EXAMPLE_WEIGHT),
        (written_examples["others"], False, WRITTEN_EXAMPLE_WEIGHT),
    ):
        rows += [(parse_request(OddsQuery(text), encoder), label, weight) for text in texts]
    parsed_texts, labels, sample_weights = zip(*rows, strict=True)
    inputs = np.array([*map(build_classifier_inputs, parsed_texts)])
    model = LogisticRegression(alpha=0.2, max_iter=500).fit(inputs, labels, sample_weights)
    return RequestClassifier(model.coef_[0], float(model.intercept_[0]) + RECALL_BIAS)


def _sample_negative_texts(data_directory: Path, rng: random.Random) -> list[str]:
    texts = []
    for name, count, rows_per_text in NEGATIVE_SOURCES:
        rows = list(read_records(data_directory / f"{name}.train.jsonl.gz"))
        texts += [
            " ".join(row["text"] for row in rows[start : start + rows_per_text])[:1000]
            for start in rng.sample(range(len(rows)), min(count, len(rows)))
        ]
        texts += [row["text"] for row in rows if row.get("community") in FOOD_COMMUNITIES][::3]
    return texts
