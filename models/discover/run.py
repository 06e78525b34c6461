"""Runs topic discovery with the shipped models."""

from collections.abc import Sequence
from dataclasses import replace

from models.catchup.load import load_linker
from models.discover.load import load_projected_encoder
from models.sentiment.load import load_model
from models.weights import Weights
from nlp.catchup.addressees import extract_addressees
from nlp.catchup.linker import Conversations, is_chat_log
from nlp.discover.discoverer import add_moods, discover_topics
from nlp.discover.types import Discovery, DiscoveryOptions, Method
from nlp.text.document import Document, ProgressCallback, discard_progress, scale_progress


def find_topics(
    documents: Sequence[Document],
    options: DiscoveryOptions,
    topics_weights: Weights,
    sentiment_weights: Weights,
    report_progress: ProgressCallback = discard_progress,
    *,
    conversations: Conversations | None = None,
    include_map: bool = False,
) -> Discovery:
    """Return labelled topics with their moods.

    A chat log is first linked into conversations, unless `conversations` is given. Participants' names are
    removed from its messages, so that a person never becomes a topic.
    """
    start_fraction = 0.0
    if not conversations and options.method is Method.EMBEDDING and is_chat_log(documents):
        start_fraction = 0.7
        linker = load_linker(topics_weights.encoder_directory)
        conversations = linker.link_messages(documents, scale_progress(report_progress, 0, start_fraction))
    anonymous_documents = documents
    if conversations or is_chat_log(documents, max_median_gap_seconds=float("inf")):
        texts = conversations.texts if conversations else extract_addressees(documents)
        anonymous_documents = [
            replace(document, text=addressed.text or ".")
            if addressed.addressees and document.is_prose
            else document
            for document, addressed in zip(documents, texts, strict=True)
        ]
    discovery = discover_topics(
        anonymous_documents,
        options,
        load_projected_encoder(topics_weights),
        scale_progress(report_progress, start_fraction, 0.92),
        conversations=conversations,
        include_map=include_map,
    )
    report_progress(0.92, "Reading the mood")
    return add_moods(discovery, documents, load_model(sentiment_weights).model.score_text)
