"""The results that the retraining service returns."""

from dataclasses import dataclass
from enum import StrEnum

from models.retraining.results import RetrainEvaluation
from models.retraining.version import VersionRecord
from services.inference.version_selection import VersionSelection


@dataclass(frozen=True)
class RetrainReport:
    """The evaluation of a retrain, and whether its model was promoted."""

    feature: str
    evaluation: RetrainEvaluation
    promoted: bool
    serving_version: int


@dataclass(frozen=True)
class RollbackReport:
    """The version that was rolled back, and the one that serves as a result."""

    feature: str
    retired_version: int
    selection: VersionSelection


class VersionState(StrEnum):
    """The state of a stored version. The values appear in the CLI's JSON."""

    SERVING = "serving"
    EARLIER = "earlier"
    UNUSABLE = "unusable"
    ROLLED_BACK = "rolled back"


@dataclass(frozen=True)
class VersionEntry:
    """One stored version. `record` is None if it cannot be parsed."""

    number: int
    state: VersionState
    record: VersionRecord | None


@dataclass(frozen=True)
class VersionHistory:
    """All stored versions of a feature."""

    feature: str
    selection: VersionSelection
    versions: list[VersionEntry]  # newest first
