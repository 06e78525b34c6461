"""The default method: clusters texts by their embeddings and shared terms."""

from dataclasses import dataclass

import numpy as np
from sklearn.preprocessing import normalize

from nlp.arrays import Indexes, Sparse, sample_indices, select_top_k
from nlp.discover.clustering import Clustering, build_assignments, compute_term_weights, rank_clusters
from nlp.discover.corpus import Corpus
from nlp.discover.mixture import Mixture, TextFeatures, fit_mixture
from nlp.discover.partition import NeighborIndex, partition_vectors
from nlp.discover.types import UNASSIGNED
from nlp.encoder import Encoder, Vectors, normalize_vectors
from nlp.text.document import ProgressCallback

MAX_CHARACTERS = 2000
MAX_FITTED_TEXTS = 12_000  # Further texts are assigned to the fitted clusters, which keeps the cost linear.
MAX_NEIGHBORS = 15
BATCH_SIZE = 2000  # Texts encoded between two progress reports.
MIN_PROBABILITY = 0.55
TOP_TERM_COUNT, MIN_TOP_TERM_COVERAGE = 3, 0.12


@dataclass(frozen=True)
class ProjectedEncoder:
    """The sentence encoder, followed by a linear map that scales down style and emphasizes subject."""

    encoder: Encoder
    projection: Vectors

    def embed_batch(self, texts: list[str]) -> Vectors:
        """Return the projected embedding of each of `texts`."""
        projected: Vectors = self.encoder.embed_batch(texts) @ self.projection
        return projected


def cluster_embeddings(
    corpus: Corpus, encoder: ProjectedEncoder, cluster_count: int | None, report_progress: ProgressCallback
) -> Clustering:
    """Cluster `corpus` into `cluster_count` clusters, or into an estimated number if that is None."""
    text_count, presence = len(corpus.texts), corpus.terms.presence
    fitted = sample_indices(text_count, MAX_FITTED_TEXTS)
    terms, tfidf = _select_shared_terms(presence, fitted)

    def embed_rows(rows: Indexes, completed_count: int) -> Vectors:
        report_progress(completed_count / text_count, f"Reading {text_count:,} texts")
        return encoder.embed_batch([corpus.texts[row] for row in rows])

    starts = range(0, len(fitted), BATCH_SIZE)
    vectors = np.vstack([embed_rows(fitted[start : start + BATCH_SIZE], start) for start in starts])
    report_progress(len(fitted) / text_count, "Finding the topics")
    mean_vector = vectors.mean(axis=0)
    vectors = normalize_vectors(vectors - mean_vector)
    index = NeighborIndex(vectors, tfidf[fitted])
    neighbor_count = min(MAX_NEIGHBORS, round(len(fitted) ** 0.5 / 2))
    neighbors = index.find_nearest(vectors, tfidf[fitted], neighbor_count + 1)
    initial_clusters = partition_vectors(vectors, neighbors, cluster_count)
    mixture = fit_mixture(TextFeatures(vectors, terms[fitted], neighbors[:, 1:]), initial_clusters)

    batches = [_rank_batch(mixture, vectors, mixture.probabilities)]
    remaining = np.setdiff1d(np.arange(text_count), fitted)
    for start in range(0, len(remaining), BATCH_SIZE):
        rows = remaining[start : start + BATCH_SIZE]
        batch = normalize_vectors(embed_rows(rows, len(fitted) + start) - mean_vector)
        features = TextFeatures(batch, terms[rows], index.find_nearest(batch, tfidf[rows], neighbor_count))
        batches.append(_rank_batch(mixture, batch, mixture.predict_probabilities(features)))
    order = np.argsort(np.r_[fitted, remaining])
    ranked, probabilities, typicality = (np.concatenate(parts)[order] for parts in zip(*batches, strict=True))

    clusters = np.where(probabilities[:, 0] >= MIN_PROBABILITY, ranked[:, 0], UNASSIGNED)
    initial_count = int(initial_clusters.max()) + 1
    if cluster_count:  # To keep the requested count, an emptied cluster gets its initial texts back.
        is_emptied = ~np.isin(initial_clusters, clusters)
        clusters[fitted[is_emptied]] = initial_clusters[is_emptied]
    term_weights = compute_term_weights(presence, clusters, initial_count)
    if not cluster_count:
        incoherent = _find_incoherent_clusters(presence, clusters, term_weights)
        if len(incoherent) < initial_count / 2:
            clusters[np.isin(clusters, incoherent)] = UNASSIGNED
    assignments = build_assignments(corpus.text_indices, clusters, ranked, probabilities)
    return Clustering(clusters, assignments, typicality, term_weights, fitted, vectors)


def _select_shared_terms(presence: Sparse, fitted: Indexes) -> tuple[Sparse, Sparse]:
    """Return the columns of terms in several `fitted` texts, as presence and as unit TF-IDF vectors."""
    frequencies = presence[fitted].sum(axis=0)
    tfidf = normalize(presence * (np.log(len(fitted) / np.maximum(frequencies, 1)) + 1))
    return presence[:, frequencies > 1], tfidf.tocsr()[:, frequencies > 1]


def _rank_batch(
    mixture: Mixture, vectors: Vectors, probabilities: Vectors
) -> tuple[Indexes, Vectors, Vectors]:
    ranked, top_probabilities = rank_clusters(probabilities)
    return ranked, top_probabilities, np.vecdot(vectors, mixture.centroids[ranked[:, 0]])


def _find_incoherent_clusters(presence: Sparse, clusters: Indexes, term_weights: Sparse) -> list[int]:
    """Return the clusters in which under `MIN_TOP_TERM_COVERAGE` of the texts contain a top term."""

    def is_incoherent(cluster: int) -> bool:
        top_terms = select_top_k(term_weights[[cluster]].toarray(), TOP_TERM_COUNT)[0]
        members = presence[np.flatnonzero(clusters == cluster)]
        covered_count = np.count_nonzero(members[:, top_terms].sum(axis=1))
        return bool(covered_count < MIN_TOP_TERM_COVERAGE * members.shape[0])

    return list(filter(is_incoherent, range(term_weights.shape[0])))
