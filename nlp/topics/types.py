"""The query and result types of the topic model. Imports no model library."""

from dataclasses import dataclass

from nlp.text.input_warnings import InputWarning
from nlp.text.span import WeightedSpan


@dataclass(frozen=True, slots=True)
class TopicsQuery:
    """A text to classify."""

    text: str
    labels: tuple[str, ...] = ()  # If given, ranked instead of the model's labels.


@dataclass(frozen=True, slots=True)
class RankedTopic:
    """A label with its weight."""

    label: str
    weight: float


@dataclass(frozen=True, slots=True)
class Topics:
    """The weights of the model's labels are independent probabilities; those of a query's labels sum to 1."""

    labels: tuple[str, ...]  # Empty if the query has labels, which are user text and must not be cached.
    weights: tuple[float, ...]
    key_phrases: tuple[WeightedSpan, ...]
    warnings: tuple[InputWarning, ...]

    def rank_topics(self, query: TopicsQuery) -> list[RankedTopic]:
        """Return every label, by descending weight."""
        topics = map(RankedTopic, query.labels or self.labels, self.weights, strict=True)
        return sorted(topics, key=lambda topic: -topic.weight)
