"""The method for chats: merges whole conversations into topics by agglomerative clustering."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_array
from scipy.special import softmax

from nlp.arrays import Indexes, build_sum_matrix, sample_indices
from nlp.catchup.linker import Conversations
from nlp.catchup.titles import extract_title
from nlp.discover.clustering import (
    MAX_MAP_POINTS,
    Clustering,
    build_assignments,
    compute_term_weights,
    rank_clusters,
)
from nlp.discover.corpus import Corpus
from nlp.discover.types import MAX_TOPICS, UNASSIGNED
from nlp.encoder import Vectors, normalize_vectors

MIN_CONVERSATION_SIZE = 3  # A smaller conversation can join a topic but not found one.
MIN_CONVERSATION_COVERAGE = 0.5
MAX_FITTED_CONVERSATIONS = 3000  # Agglomerative clustering takes quadratic time.
MIN_MERGE_COSINE = 0.3
MIN_JOIN_COSINE = 0.35
MAX_TERM_WEIGHT = 6  # Limits the influence of a long message on its conversation's embedding.
COSINE_SCALE = 12
MIN_TITLE_FRACTION = 0.6  # A conversation with this fraction of a topic's messages gives it its title.


def can_cluster_conversations(corpus: Corpus, conversations: Conversations, topic_count: int | None) -> bool:
    """Return whether enough conversations have content words, and they cover most of the documents."""
    sizes = _measure_conversations(corpus, conversations.indices)
    founder_sizes = sizes[sizes >= MIN_CONVERSATION_SIZE]
    has_coverage = founder_sizes.sum() >= MIN_CONVERSATION_COVERAGE * sizes.sum()
    return len(founder_sizes) >= (topic_count or 2) and bool(has_coverage)


def cluster_conversations(
    corpus: Corpus, vectors: Vectors, conversations: Conversations, topic_count: int | None
) -> Clustering:
    """Cluster conversations, given one of `vectors` per corpus text.

    All documents of a conversation get the same topic. Conversations on unrelated subjects are never
    merged to reach `topic_count`: the smaller ones stay unassigned.
    """
    sizes = _measure_conversations(corpus, conversations.indices)
    vectors = normalize_vectors(vectors - vectors.mean(axis=0))
    has_text = corpus.text_indices >= 0
    text_indices, text_conversations = corpus.text_indices[has_text], conversations.indices[has_text]
    weights = np.minimum(corpus.terms.presence.sum(axis=1), MAX_TERM_WEIGHT)[text_indices]
    membership = csr_array((weights, (text_conversations, text_indices)), (len(sizes), len(vectors)))
    conversation_vectors = normalize_vectors(membership @ vectors)

    topics = _merge_conversations(conversation_vectors, sizes, topic_count)
    cluster_count = int(topics.max()) + 1
    sum_matrix = build_sum_matrix(topics, cluster_count, np.sqrt(sizes, dtype=np.float32))
    centroids = normalize_vectors(sum_matrix @ conversation_vectors)
    cosines = conversation_vectors @ centroids.T
    is_joining = (topics == UNASSIGNED) & (cosines.max(axis=1) >= MIN_JOIN_COSINE)
    topics[is_joining] = cosines[is_joining].argmax(axis=1)
    assigned = np.flatnonzero(topics != UNASSIGNED)
    cosines[assigned, topics[assigned]] = cosines[assigned].max(axis=1) + 1e-3  # Rank the own topic first.
    ranked, probabilities = rank_clusters(softmax(COSINE_SCALE * cosines, axis=1))

    first_occurrences = np.unique(text_indices, return_index=True)[1]
    clusters = topics[text_conversations[first_occurrences]]
    document_rows = np.where(sizes[conversations.indices] > 0, conversations.indices, -1)
    sample = sample_indices(len(vectors), MAX_MAP_POINTS)
    return Clustering(
        clusters=clusters,
        assignments=build_assignments(document_rows, topics, ranked, probabilities),
        typicality=np.vecdot(vectors, centroids[clusters]),
        term_weights=compute_term_weights(corpus.terms.presence, clusters, cluster_count),
        embedded_indices=sample,
        embeddings=vectors[sample] + conversation_vectors[text_conversations[first_occurrences[sample]]],
        titles=_extract_titles(corpus, conversations, topics, sizes),
    )


def _measure_conversations(corpus: Corpus, conversations: Indexes) -> Indexes:
    """Return the document count of each conversation, or 0 for one without any content word."""
    sizes = np.bincount(conversations[conversations >= 0])
    has_content = np.bincount(conversations[corpus.text_indices >= 0], minlength=len(sizes)) > 0
    return sizes * has_content


def _merge_conversations(vectors: Vectors, sizes: Indexes, topic_count: int | None) -> Indexes:
    """Return a topic index for each conversation in one of the largest clusters, and -1 for the others."""
    fitted = np.argsort(-sizes, kind="stable")[:MAX_FITTED_CONVERSATIONS]
    fitted = fitted[sizes[fitted] >= MIN_CONVERSATION_SIZE]
    distances = (1 - vectors[fitted] @ vectors[fitted].T)[np.triu_indices(len(fitted), 1)]
    tree = linkage(distances.clip(0), "average")
    clusters = fcluster(tree, 1 - MIN_MERGE_COSINE, "distance") - 1
    if topic_count and clusters.max() + 1 < topic_count:
        clusters = fcluster(tree, topic_count, "maxclust") - 1
    size_ranks = np.argsort(np.argsort(-np.bincount(clusters, sizes[fitted]), kind="stable"))[clusters]
    max_count = topic_count or min(MAX_TOPICS, round(2 * sizes.sum() ** 0.5))
    topics = np.full(len(sizes), UNASSIGNED)
    topics[fitted] = np.where(size_ranks < max_count, size_ranks, UNASSIGNED)
    return topics


def _extract_titles(
    corpus: Corpus, conversations: Conversations, topics: Indexes, sizes: Indexes
) -> dict[int, str]:
    """Return, by topic, the title of its dominant conversation."""
    assigned = np.flatnonzero(topics != UNASSIGNED)
    topic_sizes = np.bincount(topics[assigned], sizes[assigned])
    titles = {}
    for conversation in assigned[sizes[assigned] >= MIN_TITLE_FRACTION * topic_sizes[topics[assigned]]]:
        text_indices = corpus.text_indices[conversations.members[conversation]]
        title = extract_title([corpus.texts[index] for index in text_indices if index >= 0])
        titles[int(topics[conversation])] = title.text
    return titles
