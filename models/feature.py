"""The interface of a feature's model, importable without any model library."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from models.weights import VersionPolicy, Weights

if TYPE_CHECKING:
    from models.retraining.contract import Retrainer


class Model[Query, Result](Protocol):
    """A loaded model."""

    def predict(self, queries: Sequence[Query]) -> list[Result]:
        """Return one result per query, independent of the rest of the batch. Must be thread-safe."""


class Feature[Query, Result](ABC):
    """A model that can be served, rebuilt and retrained. Its code and weights are in `models/<name>/`."""

    def __init__(self, name: str, result_type: type[Result], version_policy: VersionPolicy) -> None:
        self.name, self.result_type, self.version_policy = name, result_type, version_policy
        self.weights_directory = Path(__file__).parent / name / "weights"

    def get_shipped_weights(self, encoder_directory: Path | None = None) -> Weights:
        """Return the weights in the package, without any retrained version."""
        return Weights(
            self.weights_directory, encoder_directory=encoder_directory, version_policy=self.version_policy
        )

    def load_model(self, weights: Weights | None = None) -> Model[Query, Result]:
        """Load the model from `weights`, by default the shipped ones."""
        return self._load_model(weights or self.get_shipped_weights())

    def create_retrainer(self, shipped: Weights | None = None) -> Retrainer[Any, Any]:
        """Return the retrainer that starts from `shipped`."""
        return self._create_retrainer(shipped or self.get_shipped_weights())

    @abstractmethod
    def train_model(self, data_directory: Path, output_directory: Path) -> None:
        """Rebuild the shipped weights from the public data in `data_directory`."""

    @abstractmethod
    def _load_model(self, weights: Weights) -> Model[Query, Result]: ...

    @abstractmethod
    def _create_retrainer(self, shipped: Weights) -> Retrainer[Any, Any]: ...
