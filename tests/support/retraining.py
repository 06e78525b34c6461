"""Small labelled datasets, and a minimal retrainer."""

import csv
import json
import random
from collections import Counter
from itertools import product

import numpy as np

from common.files.values import parse_text
from models.evaluation.metrics import Metric, compute_mean, score_majority_baseline
from models.retraining.contract import Example, Retrainer

SUBJECTS = {
    "billing": ["my invoice", "the refund", "the card payment", "the monthly fee", "my receipt"],
    "shipping": ["my parcel", "the courier", "the delivery van", "the tracking number", "my package"],
    "login": ["my password", "the sign-in page", "my username", "the two-factor code", "my locked account"],
}
PREFIXES = ["Help with", "A question about", "Something is off with", "Please check", "Any news on", "About"]
RETRAIN = {"feature": "topics", "dataset": "tickets.csv"}


def make_tickets(prefixes=PREFIXES):
    """Return support tickets with labels that no shipped model has."""
    return [
        (f"{prefix} {subject}", label)
        for label, subjects in SUBJECTS.items()
        for prefix, subject in product(prefixes, subjects)
    ]


def shuffle_labels(rows, seed=0):
    texts, labels = zip(*rows, strict=True)
    return list(zip(texts, random.Random(seed).sample(labels, len(labels)), strict=True))


def save_rows(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *rows])
    return path


class LastWordRetrainer(Retrainer):
    """Predicts the majority label of a text's last word. The shipped model predicts nothing."""

    metric = Metric("Accuracy", compute_mean)

    def __init__(self, shipped):
        super().__init__(shipped)
        self.encoded, self.fitted = [], []

    def parse_example(self, fields):
        return Example(parse_text(fields["text"]), parse_text(fields["label"], "label"))

    def encode_examples(self, examples):
        self.encoded += examples
        return examples

    def fit(self, rows):
        self.fitted.append(set(rows))
        pairs = Counter((row.text.split()[-1], row.label) for row in rows)
        return {"table": json.dumps(dict(pair for pair, _ in reversed(pairs.most_common()))).encode()}

    def score_model(self, weights, rows):
        table = weights.read_json("table") if weights.override_files else {}
        return np.array([table.get(row.text.split()[-1]) == row.label for row in rows], float)

    def score_baseline(self, train_rows, test_rows):
        return score_majority_baseline((row.label for row in train_rows), (row.label for row in test_rows))


def write_ticket_dataset(data_directory):
    """Write the dataset that `RETRAIN` names, and return `data_directory`."""
    save_rows(data_directory / "datasets" / RETRAIN["dataset"], make_tickets())
    return data_directory


async def predict_ticket_topic(bot):
    return (await bot.call_api("analyses/topics", text="the courier lost my box"))["topics"][0]["label"]
