"""The result type that every clustering method returns, and the computations that they share."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from sklearn.manifold import TSNE

from nlp.arrays import Indexes, Sparse, build_sum_matrix, sample_indices, select_top_k
from nlp.discover.corpus import Corpus
from nlp.discover.types import RANKED_TOPIC_COUNT, MapPoint, TopicAssignment
from nlp.encoder import Vectors

MAX_MAP_POINTS = 1500


@dataclass(frozen=True)
class Clustering:
    """Clusters of the texts of a `Corpus`, and the resulting assignment of each document."""

    clusters: Indexes  # Each text's cluster, or -1.
    assignments: list[TopicAssignment]
    typicality: Vectors  # How central each text is in its most probable cluster.
    term_weights: Sparse  # [cluster, term]
    embedded_indices: Indexes  # The texts that have a row in `embeddings`.
    embeddings: Vectors  # The input of the topic map.
    titles: Mapping[int, str] = field(default_factory=dict)  # For clusters that are mostly one conversation.

    @property
    def cluster_count(self) -> int:
        return int(self.term_weights.shape[0])


def rank_clusters(probabilities: Vectors) -> tuple[Indexes, Vectors]:
    """Return the most probable clusters of each row, and their probabilities."""
    ranked = select_top_k(probabilities, RANKED_TOPIC_COUNT)
    return ranked, np.take_along_axis(probabilities, ranked, axis=1)


def build_assignments(
    document_rows: Indexes, clusters: Indexes, ranked: Indexes, probabilities: Vectors
) -> list[TopicAssignment]:
    """Give each document the cluster and ranking at its entry of `document_rows`, or none if that is -1."""
    rows = zip(clusters.tolist(), ranked.tolist(), probabilities.tolist(), strict=True)
    by_row = [TopicAssignment(cluster, tuple(zip(*ranking, strict=True))) for cluster, *ranking in rows]
    return [by_row[row] if row >= 0 else TopicAssignment() for row in document_rows]


def compute_term_weights(presence: Sparse, clusters: Indexes, cluster_count: int) -> Sparse:
    """Weight a term by its frequency in a cluster, and by the fraction of its occurrences that are there."""
    frequencies = build_sum_matrix(clusters, cluster_count) @ presence
    return (frequencies * (frequencies / np.maximum(presence.sum(axis=0), 1)).sqrt()).tocsr()


def compute_map_points(corpus: Corpus, clustering: Clustering) -> tuple[MapPoint, ...]:
    """Project a sample of the texts to two dimensions with t-SNE."""
    sample = sample_indices(len(clustering.embedded_indices), MAX_MAP_POINTS)
    # t-SNE cannot be initialized from collinear points, which two LDA topics produce, so add some noise.
    embeddings = np.pad(clustering.embeddings[sample], ((0, 0), (0, 1)))
    embeddings += np.random.default_rng(0).normal(0, 1e-3, embeddings.shape)
    tsne = TSNE(perplexity=min(30, len(sample) / 4), max_iter=500, random_state=0)
    coordinates = tsne.fit_transform(embeddings)
    coordinates = (coordinates - coordinates.min(axis=0)) / np.ptp(coordinates, axis=0)
    return tuple(
        MapPoint(corpus.document_indices[text_index], x, y)
        for text_index, (x, y) in zip(
            clustering.embedded_indices[sample].tolist(), coordinates.tolist(), strict=True
        )
    )
