"""The promotion gate: a paired bootstrap test of the retrained model's gain."""

import numpy as np
from scipy.stats import bootstrap

from models.evaluation.metrics import Metric, Outcomes
from models.retraining.results import Estimate

RESAMPLE_COUNT = 500
Z_SCORE = 1.96  # two-sided 95% interval
# The baseline test alone rejects shuffled labels, so its false-positive rate is 1 in 1,000, not 1 in 40.
BASELINE_Z_SCORE = 3.09


class BootstrapScore:
    """A metric with its bootstrap distribution. A fixed seed pairs the resamples of equal row counts."""

    def __init__(self, metric: Metric, outcomes: Outcomes) -> None:
        self._value = metric.measure(outcomes)
        self._distribution = np.full(RESAMPLE_COUNT, self._value)
        if len(outcomes) > 1:
            self._distribution = bootstrap(
                (np.arange(len(outcomes)),),
                lambda row_indices: metric.measure(outcomes[row_indices]),
                n_resamples=RESAMPLE_COUNT,
                batch=50,
                vectorized=False,
                method="percentile",
                rng=np.random.default_rng(0),
            ).bootstrap_distribution

    def estimate_value(self) -> Estimate:
        """Return the metric with its 95% normal interval, clipped to the range 0 to 1."""
        margin = Z_SCORE * float(self._distribution.std())
        return Estimate(self._value, max(self._value - margin, 0.0), min(self._value + margin, 1.0))

    def estimate_gain(self, reference: BootstrapScore, z_score: float = Z_SCORE) -> Estimate:
        """Return the paired difference from `reference`, plus and minus `z_score` standard errors."""
        gain = self._value - reference._value
        margin = z_score * float((self._distribution - reference._distribution).std())
        return Estimate(gain, gain - margin, gain + margin)


def get_rejection_reason(
    before: BootstrapScore, after: BootstrapScore, baseline: BootstrapScore
) -> str | None:
    """Return None if `after` is significantly better than both `baseline` and `before`."""
    if after.estimate_gain(baseline, BASELINE_Z_SCORE).low <= 0:
        return (
            "The new model is not significantly better than a baseline that ignores the text. "
            "Check that the labels belong to their rows, or add more rows."
        )
    gain = after.estimate_gain(before)
    if gain.value <= 0:
        return "The new model is no better than the serving model."
    if gain.low <= 0:
        return "The new model's gain is not statistically significant. Add more rows."
    return None
