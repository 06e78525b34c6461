"""Runs the mood analysis of a channel or file."""

from collections.abc import Sequence
from datetime import tzinfo

from models.catchup.load import load_linker
from models.features import SENTIMENT
from models.weights import Weights
from nlp.arrays import sample_indices
from nlp.catchup.linker import Conversations, is_chat_log
from nlp.catchup.mood import ChatMood, find_mood_drivers, score_documents
from nlp.sentiment.mood import compute_mood
from nlp.text.document import Document, ProgressCallback, discard_progress, scale_progress


def analyze_mood(
    documents: Sequence[Document],
    sentiment_weights: Weights,
    zone: tzinfo,
    report_progress: ProgressCallback = discard_progress,
    *,
    conversations: Conversations | None = None,
    max_scored_count: int | None = None,
) -> ChatMood:
    """Score people's messages, or a sample of `max_scored_count`, and link a chat log to find the drivers.

    Raises `UserError` if there is no English text, or if the mood would describe one person.
    """
    start_fraction = 0.0
    if not conversations and is_chat_log(documents):
        start_fraction = 0.5
        linker = load_linker(sentiment_weights.encoder_directory)
        conversations = linker.link_messages(documents, scale_progress(report_progress, 0, start_fraction))
    indices = [index for index, document in enumerate(documents) if document.is_prose]
    indices = [
        indices[position] for position in sample_indices(len(indices), max_scored_count or len(indices))
    ]
    predict = SENTIMENT.load_model(sentiment_weights).predict
    scores = score_documents(
        documents, indices, predict, zone, scale_progress(report_progress, start_fraction, 1)
    )
    drivers = find_mood_drivers(documents, scores, conversations) if conversations else ()
    return ChatMood(compute_mood(list(scores.values())), drivers, len(indices) - len(scores))
