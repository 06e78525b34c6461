"""Runs the catch-up summary with the shipped reply-link model and the active free-food model."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from models.catchup.load import load_linker
from models.features import FOOD
from models.weights import Weights
from nlp.catchup.summary import summarize_conversations
from nlp.catchup.types import Catchup, CatchupOptions, FoodNotice
from nlp.food.nouns import find_nouns
from nlp.food.types import ConfirmationReason, FoodQuery, Timing
from nlp.text.document import Document, ProgressCallback, discard_progress, scale_progress
from nlp.text.tokenized_text import TokenizedText

MAX_FOOD_CHARACTERS = 4000


def summarize_chat(
    documents: Sequence[Document],
    options: CatchupOptions,
    food_weights: Weights,
    report_progress: ProgressCallback = discard_progress,
) -> Catchup:
    """Link, rank and quote the conversations of `documents`. A free-food offer starts a new one."""
    notices = _find_food_notices(documents, options, food_weights)
    linker = load_linker(food_weights.encoder_directory)
    conversations = linker.link_messages(documents, scale_progress(report_progress, 0, 0.9), notices.keys())
    report_progress(0.9, "Ranking the conversations")
    newest_first = sorted(notices.values(), key=lambda notice: notice.message.sent_at or 0, reverse=True)
    return replace(
        summarize_conversations(documents, conversations, options), food_notices=tuple(newest_first)
    )


def _find_food_notices(
    documents: Sequence[Document], options: CatchupOptions, weights: Weights
) -> dict[int, FoodNotice]:
    """Return the confident free-food offers after `options.since`, by document index."""
    model = FOOD.load_model(weights)
    notices = {}
    for index, document in enumerate(documents):
        text = document.text[:MAX_FOOD_CHARACTERS]
        # The lexicon lookup is much faster than the model, and excludes most messages.
        if not (
            document.is_prose
            and document.is_sent_after(options.since)
            and find_nouns(TokenizedText(text)).foods
        ):
            continue
        sent_at = (
            datetime.now(UTC) if document.sent_at is None else datetime.fromtimestamp(document.sent_at, UTC)
        )
        (result,) = model.predict([FoodQuery(text, sent_at, options.time_zone or "UTC", options.date_order)])
        for event in result.events:
            if event.free_food and ConfirmationReason.UNCERTAIN_OFFER not in event.confirmation_reasons:
                is_stated = event.timing is Timing.STATED and not event.needs_confirmation
                is_resolved = document.sent_at is not None and (
                    options.time_zone or not event.needs_time_zone
                )
                notices[index] = FoodNotice(document, event.start if is_stated and is_resolved else None)
                break
    return notices
