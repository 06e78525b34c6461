"""Clustering by latent Dirichlet allocation, which suits long documents."""

import numpy as np
from scipy.sparse import csr_array
from sklearn.decomposition import LatentDirichletAllocation

from common.errors import UserError
from nlp.arrays import sample_indices
from nlp.discover.clustering import Clustering, build_assignments, rank_clusters
from nlp.discover.corpus import Corpus
from nlp.discover.types import UNASSIGNED
from nlp.text.document import ProgressCallback

MAX_CHARACTERS = 200_000
MAX_TERMS = 20_000
MAX_FITTED_TEXTS = 20_000
DEFAULT_TOPIC_COUNT = 20


def cluster_with_lda(
    corpus: Corpus, topic_count: int | None, report_progress: ProgressCallback
) -> Clustering:
    """Fit LDA with `topic_count` topics. Raises `UserError` if no term occurs in two texts."""
    text_count = len(corpus.texts)
    frequencies = corpus.terms.presence.sum(axis=0)
    frequent_terms = np.argsort(-frequencies, kind="stable")[:MAX_TERMS]
    columns = np.sort(frequent_terms[frequencies[frequent_terms] > 1])
    if not len(columns):
        raise UserError("Method lda needs words that occur in at least 2 texts, and these texts have none.")
    counts = corpus.terms.counts[:, columns]

    report_progress(0.1, "Fitting LDA")
    topic_count = topic_count or min(DEFAULT_TOPIC_COUNT, round((text_count / 2) ** 0.5))
    lda = LatentDirichletAllocation(topic_count, max_iter=20, random_state=0)
    lda.fit(counts[sample_indices(text_count, MAX_FITTED_TEXTS)])
    report_progress(0.9, "Assigning the texts")
    distributions = lda.transform(counts).astype(np.float32)
    ranked, probabilities = rank_clusters(distributions)

    clusters = np.where(counts.sum(axis=1) > 0, ranked[:, 0], UNASSIGNED)
    to_all_columns = csr_array(
        (np.ones(len(columns)), (np.arange(len(columns)), columns)), (len(columns), len(frequencies))
    )
    return Clustering(
        clusters=clusters,
        assignments=build_assignments(corpus.text_indices, clusters, ranked, probabilities),
        typicality=probabilities[:, 0],
        term_weights=csr_array(lda.components_) @ to_all_columns,
        embedded_indices=np.arange(text_count),
        embeddings=np.sqrt(distributions),
    )
