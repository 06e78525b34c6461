"""Refits the topic head on the operator's rows, with the shipped labels or new ones."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from common.errors import UserError
from common.files.values import is_unknown, parse_text
from models.evaluation.metrics import Metric, Outcomes, compute_mean
from models.retraining.contract import Example, Fields, Files, Retrainer
from models.topics.head import refit_head
from models.topics.load import HEAD_FILE, load_head, load_model
from models.weights import Weights, pack_arrays
from nlp.encoder import DIMENSIONS, Vectors
from nlp.topics.labels import check_label_lengths
from nlp.topics.model import Head

MAX_TRAINED_LABELS = 100
# Toward the initial weights: a shipped label's are trained, and a new label's come from its name alone.
SHIPPED_L2_PENALTY, NEW_L2_PENALTY = 1.0, 0.1
NAME_WEIGHT, NEW_INTERCEPT = 10.0, -3.0

type Labels = frozenset[str]  # Case-folded.


class EncodedRow(NamedTuple):
    """One row's features and labels."""

    features: Vectors
    labels: Labels


class TopicsRetrainer(Retrainer[Labels, EncodedRow]):
    """Replaces the head. The featurizer is unchanged."""

    metric = Metric("First topic right", compute_mean)
    label_columns = ("labels", "topic", "topics", "category", "community")

    def __init__(self, shipped: Weights) -> None:
        super().__init__(shipped)
        self._model = load_model(shipped)
        self._shipped_indices = {
            label.casefold(): index for index, label in enumerate(self._model.head.labels)
        }
        self._spellings = {label.casefold(): label for label in self._model.head.labels}

    def parse_example(self, fields: Fields) -> Example[Labels]:
        text, labels = parse_text(fields.get("text")), self._split_labels(fields.get("label"))
        if not labels:
            raise UserError("There is no label.")
        check_label_lengths(labels)
        for label in labels:
            self._spellings.setdefault(label.casefold(), label)
        return Example(text, frozenset(map(str.casefold, labels)))

    def encode_examples(self, examples: Sequence[Example[Labels]]) -> list[EncodedRow]:
        features = self._model.compute_features([example.text for example in examples])
        return [EncodedRow(row, example.label) for row, example in zip(features, examples, strict=True)]

    def fit(self, rows: Sequence[EncodedRow]) -> Files:
        labels = self._select_labels(rows)
        targets = np.array([[label in row.labels for label in labels] for row in rows])
        l2_penalties = np.where(
            [label in self._shipped_indices for label in labels], SHIPPED_L2_PENALTY, NEW_L2_PENALTY
        )
        head = refit_head(
            self._initialize_head(labels), np.array([row.features for row in rows]), targets, l2_penalties
        )
        return {HEAD_FILE: pack_arrays(asdict(head))}

    def score_model(self, weights: Weights, rows: Sequence[EncodedRow]) -> Outcomes:
        head = load_head(weights)
        top_indices = head.predict_probabilities(np.array([row.features for row in rows])).argmax(axis=1)
        return np.array(
            [
                head.labels[index].casefold() in row.labels
                for index, row in zip(top_indices, rows, strict=True)
            ],
            float,
        )

    def score_baseline(self, train_rows: Sequence[EncodedRow], test_rows: Sequence[EncodedRow]) -> Outcomes:
        ((majority_label, _),) = Counter(
            label for row in train_rows for label in sorted(row.labels)
        ).most_common(1)
        return np.array([majority_label in row.labels for row in test_rows], float)

    def describe_weights(self, weights: Weights) -> str:
        labels = load_head(weights).labels
        new_count = sum(label.casefold() not in self._shipped_indices for label in labels)
        return f"It chooses among {len(labels)} topics, {new_count or 'none'} of them new."

    def _split_labels(self, cell: Any) -> list[str]:
        """A comma separates only shipped labels, since a custom label may contain one."""
        parts = list(map(str, cell)) if isinstance(cell, list) else re.split(r"[;|]", str(cell))
        if len(parts) == 1 and all(
            part.strip().casefold() in self._shipped_indices for part in parts[0].split(",")
        ):
            parts = parts[0].split(",")
        return [" ".join(part.split()) for part in parts if not is_unknown(part)]

    def _select_labels(self, rows: Sequence[EncodedRow]) -> list[str]:
        """Return the labels of `rows`, plus all shipped labels if most of those in `rows` are shipped."""
        labels = {label for row in rows for label in row.labels}
        if 2 * len(labels & self._shipped_indices.keys()) > len(labels):
            labels |= self._shipped_indices.keys()
        if not 2 <= len(labels) <= MAX_TRAINED_LABELS:
            raise UserError(
                f"The file must have 2 to {MAX_TRAINED_LABELS} distinct labels, not {len(labels):,}."
            )
        return sorted(labels)

    def _initialize_head(self, labels: Sequence[str]) -> Head:
        shipped, names = self._model.head, tuple(self._spellings[label] for label in labels)
        coefficients = np.zeros((len(labels), shipped.coefficients.shape[1]), np.float32)
        coefficients[:, :DIMENSIONS] = NAME_WEIGHT * self._model.embed_labels(names)
        intercepts = np.full(len(labels), NEW_INTERCEPT, np.float32)
        for row, label in enumerate(labels):
            if (index := self._shipped_indices.get(label)) is not None:
                coefficients[row], intercepts[row] = shipped.coefficients[index], shipped.intercepts[index]
        return Head(names, coefficients, intercepts)
