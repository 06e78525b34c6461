"""The discovery pipeline, from documents to labelled topics. No fitted state outlives a call."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from common.errors import UserError
from nlp.arrays import sample_indices
from nlp.catchup.linker import Conversations
from nlp.discover import embedding_clustering, lda
from nlp.discover.clustering import Clustering, compute_map_points
from nlp.discover.conversation_clustering import can_cluster_conversations, cluster_conversations
from nlp.discover.corpus import Corpus, build_corpus, is_non_answer
from nlp.discover.embedding_clustering import ProjectedEncoder, cluster_embeddings
from nlp.discover.labels import describe_cluster
from nlp.discover.options import apply_label_overrides
from nlp.discover.types import UNASSIGNED, Discovery, DiscoveryOptions, Method, TopicAssignment
from nlp.sentiment.mood import ScoredMessage, compute_mean_score
from nlp.sentiment.types import Sentiment
from nlp.text.document import Document, ProgressCallback, discard_progress, scale_progress
from nlp.text.input_warnings import InputWarning, check_input

MIN_TEXTS = 10
LANGUAGE_SAMPLE_SIZE = 20
MAX_REACTION_DELAY_SECONDS = 120  # A message without content words this soon after another replies to it.
# A topic's mood is the mean of a sample, which is accurate to about 0.1 and bounds the cost.
TOTAL_MOOD_SAMPLE_SIZE, MIN_MOOD_SAMPLE_SIZE, MAX_MOOD_SAMPLE_SIZE = 600, 12, 60
MAX_MOOD_CHARACTERS = 1000


def discover_topics(
    documents: Sequence[Document],
    options: DiscoveryOptions,
    encoder: ProjectedEncoder,
    report_progress: ProgressCallback = discard_progress,
    *,
    conversations: Conversations | None = None,
    include_map: bool = False,
) -> Discovery:
    """Cluster and label `documents`, keeping each of `conversations` in one topic where they are given.

    Raises `UserError` if there are too few distinct texts with content words.
    """
    use_lda = options.method is Method.LDA
    max_characters = lda.MAX_CHARACTERS if use_lda else embedding_clustering.MAX_CHARACTERS
    corpus = build_corpus(documents, options.stop_words, max_characters)
    _require_enough_texts(len(corpus.texts), options.topic_count)
    if conversations and can_cluster_conversations(corpus, conversations, options.topic_count):
        vectors = conversations.lookup_embeddings(corpus.texts, encoder.encoder) @ encoder.projection
        clustering = cluster_conversations(corpus, vectors, conversations, options.topic_count)
    else:
        report_clustering = scale_progress(report_progress, 0, 0.9)
        clustering = (
            lda.cluster_with_lda(corpus, options.topic_count, report_clustering)
            if use_lda
            else cluster_embeddings(corpus, encoder, options.topic_count, report_clustering)
        )
        clustering = replace(clustering, assignments=_assign_replies(documents, clustering.assignments))

    report_progress(0.9, "Labelling the topics")
    discovery = _describe_clustering(documents, corpus, clustering, options, encoder)
    if not include_map:
        return discovery
    report_progress(0.95, "Drawing the map")
    return replace(discovery, points=compute_map_points(corpus, clustering))


def add_moods(
    discovery: Discovery, documents: Sequence[Document], rate_text: Callable[[str], Sentiment]
) -> Discovery:
    """Set each topic's `mood` to the mean sentiment score of a sample of its documents."""
    members = defaultdict(list)
    for document, assignment in zip(documents, discovery.assignments, strict=True):
        members[assignment.topic].append(document)
    sample_size = TOTAL_MOOD_SAMPLE_SIZE // max(len(discovery.topics), 1)
    sample_size = min(max(sample_size, MIN_MOOD_SAMPLE_SIZE), MAX_MOOD_SAMPLE_SIZE)

    def estimate_mood(topic_index: int) -> float | None:
        ordered = sorted(members[topic_index], key=lambda document: document.text)
        sample = (ordered[index] for index in sample_indices(len(ordered), sample_size))
        return compute_mean_score(
            [
                ScoredMessage.from_sentiment(rate_text(document.text[:MAX_MOOD_CHARACTERS]), document.author)
                for document in sample
            ]
        )

    topics = (replace(topic, mood=estimate_mood(index)) for index, topic in enumerate(discovery.topics))
    return replace(discovery, topics=tuple(topics))


def _require_enough_texts(text_count: int, topic_count: int | None) -> None:
    min_count = max(MIN_TEXTS, 2 * (topic_count or 0))
    if text_count < min_count:
        raise UserError(
            f"There are too few messages to find {f'{topic_count} topics' if topic_count else 'topics'}: "
            f"{min_count} distinct messages with a subject are required, and there are {text_count}. "
            'Bots, commands and replies such as "lol" do not count.'
        )


def _assign_replies(
    documents: Sequence[Document], assignments: Sequence[TopicAssignment]
) -> list[TopicAssignment]:
    """Give each unassigned reply the topic of its parent. `documents` are in chronological order."""
    updated = list(assignments)
    indices_by_id: dict[str, int] = {}
    latest_index: int | None = None  # Of the last document with content words.
    for index, document in enumerate(documents):
        if not document.is_prose or is_non_answer(document.text):
            latest_index = None if document.is_automated else latest_index
            continue
        parent = indices_by_id.get(document.reply_to)
        if assignments[index].ranking:
            latest_index = index
        elif (
            not document.reply_to
            and latest_index is not None
            and _is_reaction(documents[latest_index], document)
        ):
            parent = latest_index
        if parent is not None and assignments[index].topic == UNASSIGNED != updated[parent].topic:
            updated[index] = updated[parent]
        if document.id:
            indices_by_id[document.id] = index
    return updated


def _is_reaction(earlier: Document, later: Document) -> bool:
    if earlier.sent_at is None or later.sent_at is None:
        return False
    return 0 <= later.sent_at - earlier.sent_at <= MAX_REACTION_DELAY_SECONDS


def _describe_clustering(
    documents: Sequence[Document],
    corpus: Corpus,
    clustering: Clustering,
    options: DiscoveryOptions,
    encoder: ProjectedEncoder,
) -> Discovery:
    """Label the clusters and renumber them by descending size."""
    assignments = [
        assignment if document.is_prose else TopicAssignment()
        for document, assignment in zip(documents, clustering.assignments, strict=True)
    ]
    analyzed_count = sum(document.is_prose for document in documents)
    skipped_count = len(documents) - analyzed_count
    sizes = Counter(assignment.topic for assignment in assignments)
    # A cluster has no terms if each of its texts also occurs, earlier, in another cluster.
    described = clustering.term_weights.sum(axis=1).nonzero()[0].tolist()
    clusters = (cluster for cluster in described if sizes[cluster] or options.topic_count)
    new_indices = {
        cluster: index for index, cluster in enumerate(sorted(clusters, key=lambda cluster: -sizes[cluster]))
    }
    topics = [
        describe_cluster(corpus, clustering, cluster, encoder.encoder, sizes[cluster], analyzed_count)
        for cluster in new_indices
    ]
    renumbered = tuple(
        TopicAssignment(
            new_indices.get(assignment.topic, UNASSIGNED),
            tuple(
                (new_indices[cluster], weight)
                for cluster, weight in assignment.ranking
                if cluster in new_indices
            ),
        )
        for assignment in assignments
    )
    return Discovery(
        apply_label_overrides(topics, options.label_overrides),
        renumbered,
        analyzed_count,
        analyzed_count - sum(topic.size for topic in topics),
        skipped_count,
        _check_language(corpus),
    )


def _check_language(corpus: Corpus) -> tuple[InputWarning, ...]:
    sample = [corpus.texts[index] for index in sample_indices(len(corpus.texts), LANGUAGE_SAMPLE_SIZE)]
    foreign_count = sum(InputWarning.NOT_ENGLISH in check_input(text) for text in sample)
    return (InputWarning.NOT_ENGLISH,) if 2 * foreign_count > len(sample) else ()
