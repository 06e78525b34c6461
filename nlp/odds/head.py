"""A logistic regression on the text, followed by a calibration that adds the known account details."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from nlp.odds.features import ACCOUNT_DETAILS, Features, FloatArray, TermHashes

# Each subset of known details has its own calibration, so that an unknown detail is never treated as zero.
DETAIL_BITS = 1 << np.arange(len(ACCOUNT_DETAILS))
DETAIL_SUBSET_COUNT = 1 << len(ACCOUNT_DETAILS)


def get_detail_bitmask(details: FloatArray) -> int:
    """Return the bitmask of the known `details`, which indexes the per-subset tables of `Head`."""
    return int(~np.isnan(details) @ DETAIL_BITS)


@dataclass(frozen=True)
class Vocabulary:
    """Document frequencies of hashed terms. The field names are keys of the weight file."""

    terms: TermHashes  # Sorted.
    counts: NDArray[np.int64]  # Number of requests that contain each term.
    requests: int  # Total number of requests.

    def compute_tf_idf(self, terms: TermHashes) -> tuple[NDArray[np.intp], FloatArray]:
        """Return the indices of the known `terms` and their L2-normalized, binary TF-IDF values."""
        indices = np.searchsorted(self.terms, terms)
        in_bounds = indices < len(self.terms)
        indices = indices[in_bounds][self.terms[indices[in_bounds]] == terms[in_bounds]]
        idf = 1 + np.log((1 + self.requests) / (1 + self.counts[indices]))
        return indices, idf / (np.linalg.norm(idf) or 1)


@dataclass(frozen=True)
class Head:
    """The fitted parameters and training-set statistics. The field names are keys of the weight file."""

    vocabulary: Vocabulary
    term_weights: FloatArray
    signal_weights: FloatArray
    vector_weights: FloatArray
    intercept: float
    adjustments: FloatArray  # Per detail subset: the text logit's weight, each detail's, and an intercept.
    base_rate: float
    typical_signals: FloatArray  # Training-set means.
    typical_details: FloatArray
    percentiles: FloatArray  # Per detail subset: percentiles 1 to 99 of the out-of-fold logits.
    dependable_signals: NDArray[np.bool_]  # Whether the weight is significantly positive across folds.
    dependable_details: NDArray[np.bool_]
    own_requests: int = 0  # Number of the operator's requests in the training data.

    def compute_logit(self, features: Features) -> float:
        """Return the calibrated log-odds of success."""
        indices, tf_idf = self.vocabulary.compute_tf_idf(features.terms)
        text_logit = (
            self.intercept
            + features.signals @ self.signal_weights
            + features.vector @ self.vector_weights
            + tf_idf @ self.term_weights[indices]
        )
        inputs = [text_logit, *np.nan_to_num(features.details), 1]
        return float(self.adjustments[get_detail_bitmask(features.details)] @ inputs)

    def predict_probability(self, features: Features) -> float:
        """Return the calibrated probability of success."""
        return float(expit(self.compute_logit(features)))

    def compute_logit_contributions(self, features: Features) -> tuple[FloatArray, FloatArray]:
        """Return each signal's and each detail's contribution, relative to the training-set mean."""
        text_weight, *detail_weights, _ = self.adjustments[get_detail_bitmask(features.details)]
        signal_contributions = text_weight * self.signal_weights * (features.signals - self.typical_signals)
        return signal_contributions, detail_weights * (features.details - self.typical_details)

    def compute_percentile(self, logit: float, details: FloatArray) -> int:
        """Return the percentile rank of `logit` among training requests with the same known `details`."""
        return int(np.searchsorted(self.percentiles[get_detail_bitmask(details)], logit))
