"""A mixture model that refines clusters with each text's embedding, terms and nearest neighbors."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from nlp.arrays import Indexes, Sparse, build_mean_matrix, build_sum_matrix
from nlp.encoder import Vectors, normalize_vectors

EMBEDDING_WEIGHT = 12
TERM_WEIGHT = 2
NEIGHBOR_WEIGHT = 6
PSEUDOCOUNT = 1  # Additive smoothing of each cluster's term counts.
ITERATIONS = 10


@dataclass(frozen=True)
class TextFeatures:
    """The input of the mixture, with one row per text."""

    vectors: Vectors
    terms: Sparse
    neighbors: Indexes  # Indices of fitted texts.


class Mixture:
    """Cluster statistics. Each text counts toward its most probable cluster, weighted by that probability."""

    def __init__(self, texts: TextFeatures, probabilities: Vectors) -> None:
        self.probabilities = probabilities
        self._clusters, self._confidence = probabilities.argmax(axis=1), probabilities.max(axis=1)
        sum_matrix = build_sum_matrix(self._clusters, probabilities.shape[1], self._confidence)
        self._vector_sums: Vectors = sum_matrix @ texts.vectors
        self._term_counts: Vectors = (sum_matrix @ texts.terms).toarray() + PSEUDOCOUNT
        self._log_term_counts = np.ascontiguousarray(np.log(self._term_counts).T)

    @property
    def centroids(self) -> Vectors:
        return normalize_vectors(self._vector_sums)

    def predict_probabilities(self, texts: TextFeatures, *, leave_one_out: bool = False) -> Vectors:
        """Return cluster probabilities. Set `leave_one_out` if `texts` are the fitted texts themselves."""
        lengths = texts.terms.sum(axis=1)
        cosines = texts.vectors @ self.centroids.T
        log_totals = np.log(self._term_counts.sum(axis=1))
        log_likelihoods = texts.terms @ self._log_term_counts - np.outer(lengths, log_totals)
        if leave_one_out:
            own_cells = np.arange(len(lengths)), self._clusters
            cosines[own_cells], log_likelihoods[own_cells] = self._score_leave_one_out(texts)
        votes = build_mean_matrix(texts.neighbors, len(self.probabilities)) @ self.probabilities
        log_likelihoods /= np.sqrt(np.maximum(lengths, 1))[:, None]  # The terms of a text are correlated.
        probabilities: Vectors = softmax(
            EMBEDDING_WEIGHT * cosines + TERM_WEIGHT * log_likelihoods + NEIGHBOR_WEIGHT * votes, axis=1
        )
        return probabilities

    def _score_leave_one_out(self, texts: TextFeatures) -> tuple[Vectors, Vectors]:
        """Return each text's cosine and log-likelihood under its own cluster without that text."""
        centroids = normalize_vectors(
            self._vector_sums[self._clusters] - self._confidence[:, None] * texts.vectors
        )
        rows, columns = texts.terms.nonzero()
        log_counts = np.log(self._term_counts[self._clusters[rows], columns] - self._confidence[rows])
        lengths = texts.terms.sum(axis=1)
        totals = self._term_counts.sum(axis=1)[self._clusters] - self._confidence * lengths
        log_likelihoods = np.bincount(rows, log_counts, len(lengths)) - lengths * np.log(
            np.maximum(totals, 1e-6)
        )
        return np.vecdot(centroids, texts.vectors), log_likelihoods


def fit_mixture(texts: TextFeatures, initial_clusters: Indexes) -> Mixture:
    """Refine `initial_clusters` with `ITERATIONS` damped expectation-maximization steps."""
    mixture = Mixture(texts, np.eye(initial_clusters.max() + 1, dtype=np.float32)[initial_clusters])
    for _ in range(ITERATIONS):
        # Without damping, two mutual nearest neighbors would swap clusters in every iteration.
        updated = mixture.predict_probabilities(texts, leave_one_out=True)
        mixture = Mixture(texts, 0.3 * mixture.probabilities + 0.7 * updated)
    return mixture
