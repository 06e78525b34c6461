"""The results of an evaluation or a retrain. This module imports no model library."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Estimate:
    """A point estimate with its confidence interval."""

    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        return f"{self.value:{spec}} ({self.low:{spec}} to {self.high:{spec}})"


@dataclass(frozen=True)
class SkippedRows:
    """The rows that were skipped for one reason. The field names are JSON keys of the CLI."""

    reason: str  # the message of the first row
    count: int
    first_rows: tuple[int, ...]


@dataclass(frozen=True)
class RowCounts:
    """How a file's rows were used. The field names are JSON keys of the CLI."""

    used: int
    scored: int
    familiar: int  # used rows that the serving version was trained on
    skipped: tuple[SkippedRows, ...]


@dataclass(frozen=True)
class EvaluationSummary:
    """The fields that an evaluation and a retrain have in common."""

    metric_name: str
    rows: RowCounts
    baseline_name: str
    baseline: Estimate


@dataclass(frozen=True)
class Evaluation(EvaluationSummary):
    """The scores of the existing models on a file."""

    serving: Estimate
    shipped: Estimate | None  # None if the shipped model is serving


@dataclass(frozen=True)
class RetrainEvaluation(EvaluationSummary):
    """The cross-validated scores of the serving and the retrained model, and the promotion decision."""

    before: Estimate
    after: Estimate
    gain: Estimate  # paired by row, so its interval is narrower than those of `before` and `after`
    rejection_reason: str | None
    weights_summary: str | None = None  # from `Retrainer.describe_weights`
    files: Mapping[str, bytes] = field(default_factory=dict, repr=False)  # empty if rejected
