"""The initial k-means partition of embeddings, and the estimate of the number of clusters."""

import warnings

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.special import softmax
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from nlp.arrays import Indexes, Sparse, build_mean_matrix, build_sum_matrix, select_top_k
from nlp.encoder import Vectors, normalize_vectors

TFIDF_WEIGHT = 0.5  # The encoder underweights a shared rare term, such as a product name.
BLOCK_ROWS = 256  # Rows compared at a time, so that the all-pairs matrix is never in memory.
SMOOTHING_ITERATIONS = 3
PCA_DIMENSIONS = 96
COUNT_GROWTH_FACTOR = 1.25  # The ratio between consecutive cluster counts that are evaluated.
DOUBLING_PENALTY = 0.02  # The unpenalized silhouette keeps rising as clusters split into near-duplicates.
MIN_MERGE_COSINE = 0.4
SCORE_TEMPERATURE = 0.04  # Silhouette differences of this size are noise.


class NeighborIndex:
    """Exact nearest-neighbor search by embedding cosine plus TF-IDF cosine."""

    def __init__(self, vectors: Vectors, tfidf: Sparse) -> None:
        self._vectors = vectors
        self._weighted_tfidf = (TFIDF_WEIGHT * tfidf.T).tocsr()

    def find_nearest(self, vectors: Vectors, tfidf: Sparse, count: int) -> Indexes:
        """Return `count` neighbors per row, nearest first. An indexed text is its own nearest neighbor."""
        blocks = (slice(start, start + BLOCK_ROWS) for start in range(0, len(vectors), BLOCK_ROWS))
        return np.vstack(
            [select_top_k(self._compute_similarity(vectors[rows], tfidf[rows]), count) for rows in blocks]
        )

    def _compute_similarity(self, vectors: Vectors, tfidf: Sparse) -> Vectors:
        similarity: Vectors = vectors @ self._vectors.T
        similarity += (tfidf @ self._weighted_tfidf).toarray()
        return similarity


def partition_vectors(vectors: Vectors, neighbors: Indexes, cluster_count: int | None) -> Indexes:
    """Return a cluster index per vector. Without `cluster_count`, estimate it and merge similar clusters."""
    points = _smooth_vectors(vectors, neighbors)
    if cluster_count:
        return _run_kmeans(points, cluster_count)
    return _merge_similar_clusters(vectors, _run_kmeans(points, _estimate_cluster_count(points)))


def _smooth_vectors(vectors: Vectors, neighbors: Indexes) -> Vectors:
    """Average each vector with its `neighbors`, which reduces variation in wording, then apply PCA."""
    mean_matrix = build_mean_matrix(neighbors, len(vectors))
    for _ in range(SMOOTHING_ITERATIONS):
        vectors = normalize_vectors(mean_matrix @ vectors)
    vectors = vectors - vectors.mean(axis=0)
    _, eigenvectors = np.linalg.eigh(vectors.T @ vectors)
    return normalize_vectors(vectors @ eigenvectors[:, -PCA_DIMENSIONS:])


def _estimate_cluster_count(points: Vectors) -> int:
    """Return the score-weighted geometric mean of the counts. The argmax is unstable on a flat optimum."""
    max_count = max(2, min(len(points) // 4, round(3 * len(points) ** 0.5)))
    scores: dict[int, float] = {}
    count = 2
    while count <= max_count:
        silhouette = _compute_silhouette(points, _run_kmeans(points, count, restart_count=1))
        scores[count] = silhouette - DOUBLING_PENALTY * np.log2(count)
        if scores[count] < max(scores.values()) - 4 * SCORE_TEMPERATURE:
            break
        count = max(count + 1, round(count * COUNT_GROWTH_FACTOR))
    weights = softmax(np.array(list(scores.values())) / SCORE_TEMPERATURE)
    return round(float(np.exp(weights @ np.log(list(scores)))))


def _run_kmeans(points: Vectors, count: int, restart_count: int = 4) -> Indexes:
    """Return consecutive cluster indices. There are fewer than `count` only with fewer distinct points."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        clusters = KMeans(count, n_init=restart_count, random_state=0).fit_predict(points)
    return np.unique_inverse(clusters).inverse_indices


def _merge_similar_clusters(vectors: Vectors, clusters: Indexes) -> Indexes:
    """Merge clusters with similar centroids, since k-means often splits a large subject by wording."""
    if not clusters.any():
        return clusters
    centroids = build_sum_matrix(clusters, int(clusters.max()) + 1) @ vectors
    merged: Indexes = fcluster(linkage(centroids, "average", "cosine"), 1 - MIN_MERGE_COSINE, "distance") - 1
    return merged[clusters]


def _compute_silhouette(points: Vectors, clusters: Indexes) -> float:
    """Return the cosine silhouette of unit `points` in linear time. scikit-learn's takes quadratic time."""
    sizes, rows = np.bincount(clusters), np.arange(len(clusters))
    sums = points @ (build_sum_matrix(clusters, len(sizes)) @ points).T
    within = 1 - (sums[rows, clusters] - 1) / np.maximum(sizes[clusters] - 1, 1)
    sums[rows, clusters] = -sizes[clusters]
    between = 1 - (sums / sizes).max(axis=1)
    widths = (between - within) / np.maximum(np.maximum(within, between), 1e-6)
    return float(np.mean(widths * (sizes[clusters] > 1)))
