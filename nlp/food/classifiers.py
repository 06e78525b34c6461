"""The two classifiers that estimate whether an event offers free food."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from nlp.food.features import FeatureBag


def compute_sigmoid(logit: float) -> float:
    """Return the logistic function of `logit`. Unlike SciPy's, it adds nothing to start-up time."""
    return 0.5 + 0.5 * math.tanh(logit / 2)


@dataclass(frozen=True)
class LinearClassifier:
    """Logistic regression on each clause. The clause with the highest score determines the result."""

    weights: Mapping[str, float]

    def compute_logit(self, bag: FeatureBag) -> float:
        """Return the log odds of the highest-scoring feature set in `bag`."""
        get_weight = self.weights.get
        # `fsum` does not depend on the iteration order of a set, which differs between processes.
        return max(math.fsum([get_weight(name, 0.0) for name in features]) for features in bag)


@dataclass(frozen=True)
class NaiveBayesClassifier:
    """Naive Bayes on the presence of words and on the source. The field names are keys of the weight file."""

    totals: tuple[int, int]
    """The number of training texts without and with free food."""
    counts: Mapping[str, tuple[int, int]]
    """The same two numbers for the texts that contain each term."""

    def compute_logit(self, terms: Iterable[str]) -> float:
        """Return the log odds of free food given `terms`, with Laplace smoothing."""
        negative_total, positive_total = self.totals
        log_ratios = [
            math.log((counts[1] + 1) / (positive_total + 2) * (negative_total + 2) / (counts[0] + 1))
            for term in terms
            if (counts := self.counts.get(term))
        ]
        return math.log((positive_total + 1) / (negative_total + 1)) + math.fsum(log_ratios)
