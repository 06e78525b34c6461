"""The `Retrainer` interface, which each feature implements in `models/<name>/retrain.py`."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from common.files import Row
from models.evaluation.metrics import Metric, Outcomes
from models.weights import Weights

type Fields = Mapping[str, Any]
type Files = Mapping[str, bytes]


@dataclass(frozen=True, slots=True)
class Example[Label: Hashable]:
    """A labelled text. Examples with equal text are duplicates, or conflict if their labels differ."""

    text: str
    label: Label
    details: Any = None  # additional input of `encode_examples`, such as the full query


class Retrainer[Label: Hashable, Encoded](ABC):
    """Each row is parsed and encoded once. `fit` and the scoring methods then run once per fold."""

    metric: ClassVar[Metric]
    baseline_name: ClassVar[str] = "Majority label"
    label_columns: ClassVar[tuple[str, ...]] = ()  # preferred if a file has several label columns
    max_rows: ClassVar[int] = 100_000

    def __init__(self, shipped: Weights) -> None:
        self.shipped = shipped

    def inspect_rows(self, rows: Sequence[Row]) -> None:  # noqa: B027
        """Receive all valid rows before `parse_example`, to infer properties such as a rating scale."""

    @abstractmethod
    def parse_example(self, fields: Fields) -> Example[Label]:
        """Parse one row. A `UserError` skips the row, and its message is reported as the reason."""

    @abstractmethod
    def encode_examples(self, examples: Sequence[Example[Label]]) -> Sequence[Encoded]:
        """Compute the features of one batch. Must not depend on a file that `fit` replaces."""

    @abstractmethod
    def fit(self, rows: Sequence[Encoded]) -> Files:
        """Fit from the shipped weights and return the override files. A `UserError` aborts the retrain."""

    @abstractmethod
    def score_model(self, weights: Weights, rows: Sequence[Encoded]) -> Outcomes:
        """Return the outcome of the model with `weights` for each of `rows`."""

    @abstractmethod
    def score_baseline(self, train_rows: Sequence[Encoded], test_rows: Sequence[Encoded]) -> Outcomes:
        """Fit a text-independent baseline on `train_rows` and return its outcomes for `test_rows`."""

    def get_rejection_reason(self, weights: Weights) -> str | None:
        """Return why `weights` must not be promoted regardless of their score, or None."""
        return None

    def describe_weights(self, weights: Weights) -> str | None:
        """Return a one-sentence summary of `weights`, such as the number of new words, or None."""
        return None
