"""Continues fitting both food classifiers on the operator's rows. Dates and locations are not learned."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from common.files.values import parse_bool, parse_text
from models.evaluation.metrics import Metric, Outcomes, compute_mean, score_majority_baseline
from models.food.fit import Sample, encode_sample, fit_linear, fit_naive_bayes, serialize_classifiers
from models.food.load import load_model
from models.retraining.contract import Example, Fields, Files, Retrainer
from models.weights import Weights
from nlp.food.features import SOURCE_PREFIX, UNKNOWN_FOOD_PREFIX, build_source_features

DEFAULT_L2_PENALTY = 2.0
# These features start at zero, and one of them alone must be able to change a prediction.
NEW_FEATURE_L2_PENALTY = 0.1
MAX_ITERATIONS = 30


@dataclass(frozen=True, slots=True)
class EncodedRow:
    """A row's `sample`, which is encoded without its source, and the features of that source."""

    sample: Sample
    source_features: frozenset[str]

    def add_source(self) -> Sample:
        """Return the sample as the model sees it in a channel with the name of the source."""
        bag = [features | self.source_features for features in self.sample.bag]
        return replace(self.sample, bag=bag, terms=self.sample.terms | self.source_features)


class FoodRetrainer(Retrainer[bool, EncodedRow]):
    """Scores rows without their source, which a chat message has only in a channel of that name."""

    metric = Metric("Accuracy", compute_mean)
    label_columns = ("free_food",)

    def __init__(self, shipped: Weights) -> None:
        super().__init__(shipped)
        self._initial_model = load_model(shipped)

    def parse_example(self, fields: Fields) -> Example[bool]:
        source = parse_text(fields.get("source"), "source", allow_blank=True)
        return Example(parse_text(fields.get("text")), parse_bool(fields.get("label")), source)

    def encode_examples(self, examples: Sequence[Example[bool]]) -> list[EncodedRow]:
        return [
            EncodedRow(
                encode_sample(example.text, example.label), frozenset(build_source_features(example.details))
            )
            for example in examples
        ]

    def fit(self, rows: Sequence[EncodedRow]) -> Files:
        # The text weights are fitted first and without sources, so that they hold in every channel.
        samples = [row.sample for row in rows]
        linear = fit_linear(samples, self._initial_model.linear.weights, _get_text_penalty, MAX_ITERATIONS)
        if any(row.source_features for row in rows):
            samples = [row.add_source() for row in rows]
            linear = fit_linear(samples, linear.weights, _get_source_penalty, MAX_ITERATIONS)
        return serialize_classifiers(
            linear, fit_naive_bayes(samples, self._initial_model.naive_bayes, lambda term: True)
        )

    def score_model(self, weights: Weights, rows: Sequence[EncodedRow]) -> Outcomes:
        model = load_model(weights)

        def predict_label(sample: Sample) -> bool:
            is_classified = sample.has_food_or_time or not model.offer_words.isdisjoint(sample.terms)
            return is_classified and model.linear.compute_logit(sample.bag) >= 0

        return np.array([predict_label(row.sample) == row.sample.free_food for row in rows], float)

    def score_baseline(self, train_rows: Sequence[EncodedRow], test_rows: Sequence[EncodedRow]) -> Outcomes:
        return score_majority_baseline(
            (row.sample.free_food for row in train_rows), (row.sample.free_food for row in test_rows)
        )


def _get_text_penalty(feature: str) -> float:
    return NEW_FEATURE_L2_PENALTY if feature.startswith(UNKNOWN_FOOD_PREFIX) else DEFAULT_L2_PENALTY


def _get_source_penalty(feature: str) -> float | None:
    return NEW_FEATURE_L2_PENALTY if feature.startswith(SOURCE_PREFIX) else None
