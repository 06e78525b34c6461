"""Refits the sentiment head on the operator's rows. The encoder and the other heads stay as shipped."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from typing import NamedTuple, override

import numpy as np
from scipy.special import softmax

from common.files import Row
from common.files.values import parse_text
from models.evaluation.metrics import Metric, Outcomes, compute_mean, score_majority_baseline
from models.retraining.contract import Example, Fields, Files, Retrainer
from models.sentiment.bias import (
    compute_identity_differences,
    find_dataset_bias,
    remove_identity_terms,
)
from models.sentiment.labels import LabelParser
from models.sentiment.weight_files import HEAD_FILE, load_encoder, load_head
from models.weights import Weights, pack_arrays
from nlp.sentiment.encoder import Floats, SentimentEncoder
from nlp.sentiment.heads import SentimentHead
from nlp.sentiment.types import Label

L2_PENALTY = 10.0  # On the change from the shipped head.
IDENTITY_PENALTY = 10.0  # On the change in each identity pair's logit difference.
ITERATION_COUNT = 60
_LABELS = list(Label)


class EncodedRow(NamedTuple):
    """A row's pooled vector and the index of its label in `Label`."""

    vector: Floats
    label_index: int


class SentimentRetrainer(Retrainer[Label, EncodedRow]):
    """If a file has no neutral rows, the neutral class is excluded from both fitting and scoring."""

    metric = Metric("Accuracy", compute_mean)

    def __init__(self, shipped: Weights) -> None:
        super().__init__(shipped)
        self._label_mask = np.array([label is not Label.NEUTRAL for label in Label])
        self._rows: list[EncodedRow] = []
        self._identity_vector_pairs: list[Floats] = []

    @cached_property
    def _encoder(self) -> SentimentEncoder:
        return load_encoder(self.shipped)

    @cached_property
    def _identity_differences(self) -> Floats:
        return np.pad(compute_identity_differences(self._encoder), ((0, 0), (0, 1)))  # The bias cancels out.

    @override
    def inspect_rows(self, rows: Sequence[Row]) -> None:
        self._label_parser = LabelParser(rows)

    @override
    def parse_example(self, fields: Fields) -> Example[Label]:
        return Example(parse_text(fields.get("text")), self._label_parser.parse_label(fields))

    @override
    def encode_examples(self, examples: Sequence[Example[Label]]) -> list[EncodedRow]:
        vectors = self._encoder.embed_texts([example.text for example in examples])
        rows = []
        for example, vector in zip(examples, vectors, strict=True):
            rows.append(EncodedRow(vector, _LABELS.index(example.label)))
            self._label_mask[rows[-1].label_index] = True
            if (control := remove_identity_terms(example.text)) != example.text:
                self._identity_vector_pairs.append(np.vstack([vector, self._encoder.embed_texts([control])]))
        self._rows += rows
        return rows

    @override
    def fit(self, rows: Sequence[EncodedRow]) -> Files:
        return {HEAD_FILE: pack_arrays(asdict(self._fit_head(rows, IDENTITY_PENALTY)))}

    @override
    def score_model(self, weights: Weights, rows: Sequence[EncodedRow]) -> Outcomes:
        vectors, label_indices = _stack_rows(rows)
        probabilities = load_head(weights).predict_probabilities(vectors) * self._label_mask
        return np.array((probabilities.argmax(axis=1) == label_indices) & probabilities.any(axis=1), float)

    @override
    def score_baseline(self, train_rows: Sequence[EncodedRow], test_rows: Sequence[EncodedRow]) -> Outcomes:
        return score_majority_baseline(
            (row.label_index for row in train_rows), (row.label_index for row in test_rows)
        )

    @override
    def get_rejection_reason(self, weights: Weights) -> str | None:
        unconstrained_head = self._fit_head(self._rows, identity_penalty=0)
        return find_dataset_bias(self._identity_vector_pairs, load_head(self.shipped), unconstrained_head)

    def _fit_head(self, rows: Sequence[EncodedRow], identity_penalty: float) -> SentimentHead:
        """Fit the change from the shipped head by penalized logistic regression, with Böhning's bound."""
        head = load_head(self.shipped)
        vectors, label_indices = _stack_rows(rows)
        logits = np.where(self._label_mask, vectors @ head.weight + head.bias, np.float32(-np.inf))
        inputs = np.column_stack([vectors, np.ones(len(rows), np.float32)])
        targets = np.eye(len(Label), dtype=np.float32)[label_indices]
        penalty = L2_PENALTY * np.eye(inputs.shape[1])
        penalty += identity_penalty * self._identity_differences.T @ self._identity_differences
        inverse_hessian = np.linalg.inv(inputs.T @ inputs / 2 + penalty)
        change = np.zeros((inputs.shape[1], len(Label)), np.float32)
        for _ in range(ITERATION_COUNT):
            residuals = softmax(logits + inputs @ change, axis=1) - targets
            change -= inverse_hessian @ (inputs.T @ residuals + penalty @ change)
        return SentimentHead(head.weight + change[:-1], head.bias + change[-1])


def _stack_rows(rows: Sequence[EncodedRow]) -> tuple[Floats, list[int]]:
    return np.array([row.vector for row in rows]), [row.label_index for row in rows]
