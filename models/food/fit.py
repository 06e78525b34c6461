"""Fits the two classifiers, from a prior or from the shipped weights."""

import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from models.food.load import LINEAR_FILE, NAIVE_BAYES_FILE
from nlp.food.classifiers import LinearClassifier, NaiveBayesClassifier
from nlp.food.features import FeatureBag
from nlp.food.parsed_event import extract_entities, parse_events
from nlp.food.types import FoodQuery

SENT_AT = datetime(2027, 1, 6, 9)  # Training texts have no time of sending, and the features barely use it.
MIN_ABSOLUTE_WEIGHT = 0.005
_INVERSE_TEMPERATURE = 3.0  # Of the log-sum-exp that approximates the maximum over a text's clauses.

type FloatArray = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Sample:
    """An encoded training text."""

    bag: FeatureBag
    """The clauses of all its events. A positive label states only that one of them offers food."""
    terms: frozenset[str]
    has_food_or_time: bool
    free_food: bool
    weight: float = 1.0


def encode_sample(text: str, free_food: bool, weight: float = 1.0) -> Sample:
    """Parse `text` and return the inputs of both classifiers."""
    query = FoodQuery(text, SENT_AT)
    entities = extract_entities(query)
    events = parse_events(query, entities)
    bag = [features for event in events for features in event.build_features()]
    terms = frozenset().union(*(event.build_terms() for event in events))
    return Sample(bag, terms, entities.has_food_or_time, free_food, weight)


def fit_linear(
    samples: Sequence[Sample],
    initial_weights: Mapping[str, float],
    get_l2_penalty: Callable[[str], float | None],
    max_iterations: int,
) -> LinearClassifier:
    """Minimize the log loss with an L2 penalty on the distance from `initial_weights`.

    `get_l2_penalty` returns the penalty of a feature, or None to keep its initial weight.
    """
    counts = Counter(name for sample in samples for features in sample.bag for name in features)
    penalties_by_name = {
        name: penalty
        for name in sorted(counts)
        if (penalty := get_l2_penalty(name)) and (counts[name] > 1 or name in initial_weights)
    }
    initial = np.array([initial_weights.get(name, 0.0) for name in penalties_by_name])
    penalties = np.array([*penalties_by_name.values()])
    loss = _MultipleInstanceLoss(samples, list(penalties_by_name), initial_weights)

    def compute_objective(delta: FloatArray) -> tuple[float, FloatArray]:
        value, gradient = loss.compute_loss(initial + delta)
        return value + 0.5 * float(penalties @ delta**2), gradient + penalties * delta

    options = {"maxiter": max_iterations}
    result = minimize(compute_objective, np.zeros_like(initial), jac=True, method="L-BFGS-B", options=options)
    fitted_weights = dict(zip(penalties_by_name, (initial + result.x).round(3).tolist(), strict=True))
    weights = {**initial_weights, **fitted_weights}
    return LinearClassifier(
        {name: weight for name, weight in weights.items() if abs(weight) >= MIN_ABSOLUTE_WEIGHT}
    )


class _MultipleInstanceLoss:
    """The log loss of each sample's highest-scoring clause, as a function of the weights of `names`."""

    def __init__(
        self, samples: Sequence[Sample], names: list[str], initial_weights: Mapping[str, float]
    ) -> None:
        columns = {name: column for column, name in enumerate(names)}
        fixed = LinearClassifier(
            {name: weight for name, weight in initial_weights.items() if name not in columns}
        )
        self._fixed_scores = np.array(
            [fixed.compute_logit([features]) for sample in samples for features in sample.bag]
        )
        rows = [
            sorted(columns[name] for name in features if name in columns)
            for sample in samples
            for features in sample.bag
        ]
        column_indices = [column for row in rows for column in row]
        row_offsets = np.cumsum([0, *map(len, rows)])
        self._matrix = csr_array(
            (np.ones(len(column_indices)), column_indices, row_offsets), (len(rows), len(columns))
        )
        self._bag_sizes = np.array([len(sample.bag) for sample in samples])
        self._bag_offsets = np.cumsum(self._bag_sizes) - self._bag_sizes
        self._signs = np.array([1.0 if sample.free_food else -1.0 for sample in samples])
        self._sample_weights = np.array([sample.weight for sample in samples])

    def compute_loss(self, weights: FloatArray) -> tuple[float, FloatArray]:
        """Return the loss and its gradient at `weights`."""
        scores = self._matrix @ weights + self._fixed_scores
        max_scores = np.maximum.reduceat(scores, self._bag_offsets)
        exponentials = np.exp(_INVERSE_TEMPERATURE * (scores - max_scores.repeat(self._bag_sizes)))
        totals = np.add.reduceat(exponentials, self._bag_offsets)
        margins = self._signs * (max_scores + np.log(totals) / _INVERSE_TEMPERATURE)
        slopes = -self._sample_weights * self._signs * expit(-margins)
        gradient = (exponentials * (slopes / totals).repeat(self._bag_sizes)) @ self._matrix
        return float(self._sample_weights @ np.logaddexp(0, -margins)), gradient


def fit_naive_bayes(
    samples: Sequence[Sample], initial: NaiveBayesClassifier, is_allowed_term: Callable[[str], bool]
) -> NaiveBayesClassifier:
    """Add the counts of `samples` to `initial`. A new term must occur twice and pass `is_allowed_term`."""
    negatives, positives = (
        [sample for sample in samples if sample.free_food is label] for label in (False, True)
    )
    negative_counts, positive_counts = (
        Counter(term for sample in group for term in sample.terms) for group in (negatives, positives)
    )
    counts = dict(initial.counts)
    for term, count in sorted((negative_counts + positive_counts).items()):
        if term in counts or (count > 1 and is_allowed_term(term)):
            negative_count, positive_count = counts.get(term, (0, 0))
            counts[term] = (negative_count + negative_counts[term], positive_count + positive_counts[term])
    return NaiveBayesClassifier(
        (initial.totals[0] + len(negatives), initial.totals[1] + len(positives)), counts
    )


def serialize_classifiers(linear: LinearClassifier, naive_bayes: NaiveBayesClassifier) -> dict[str, bytes]:
    """Return the contents of the weight files, by file name."""
    contents = {LINEAR_FILE: linear.weights, NAIVE_BAYES_FILE: vars(naive_bayes)}
    return {name: json.dumps(content, separators=(",", ":")).encode() for name, content in contents.items()}
