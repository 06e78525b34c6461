"""The mood of a channel or file, and the conversations that contributed most to it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import TYPE_CHECKING

from nlp.catchup.titles import extract_title
from nlp.sentiment.mood import Mood, ScoredMessage, compute_mean_score
from nlp.sentiment.types import Label, Sentiment, SentimentQuery
from nlp.text.document import Document, ProgressCallback

if TYPE_CHECKING:
    from nlp.catchup.linker import Conversations

MAX_DRIVERS = 3
MIN_DRIVER_MESSAGES = 3
MIN_DRIVER_SCORE = 0.15  # The magnitude of a conversation's mean score.
BATCH_SIZE = 200  # Messages scored between two progress reports.

type SentimentPredictor = Callable[[Sequence[SentimentQuery]], list[Sentiment]]


@dataclass(frozen=True)
class MoodDriver:
    """A conversation's direction. It has no score, which could be subtracted to isolate one author's."""

    title: str
    label: Label
    message_count: int
    link: str


@dataclass(frozen=True)
class ChatMood:
    """The aggregate mood, and the conversations that contributed most to it."""

    mood: Mood
    drivers: tuple[MoodDriver, ...]
    unscored_count: int  # Messages from people that have no English text.


def score_documents(
    documents: Sequence[Document],
    indices: Sequence[int],
    predict: SentimentPredictor,
    zone: tzinfo,
    report_progress: ProgressCallback,
) -> dict[int, ScoredMessage]:
    """Score the documents at `indices` that have English text, and return them by index.

    The result is in chronological order, or in input order and without times if any time is missing.
    """
    sentiments = {}
    for start in range(0, len(indices), BATCH_SIZE):
        report_progress(start / len(indices), f"Reading the mood of {len(indices):,} messages")
        batch = indices[start : start + BATCH_SIZE]
        results = predict([SentimentQuery(documents[index].text) for index in batch])
        for index, result in zip(batch, results, strict=True):
            if not result.warnings:
                sentiments[index] = ScoredMessage.from_sentiment(result, documents[index].author)
    times = {index: sent_at for index in sentiments if (sent_at := documents[index].sent_at) is not None}
    if len(times) < len(sentiments):
        return sentiments
    return {
        index: sentiments[index]._replace(sent_at=datetime.fromtimestamp(times[index], zone))
        for index in sorted(times, key=times.__getitem__)
    }


def find_mood_drivers(
    documents: Sequence[Document], scores: Mapping[int, ScoredMessage], conversations: Conversations
) -> tuple[MoodDriver, ...]:
    """Return the conversations with the largest total score, then the largest one of the opposite sign.

    A conversation whose mean is attributable to one author is excluded.
    """
    candidates = []
    for members in conversations.members:
        messages = [scores[index] for index in members if index in scores]
        score = compute_mean_score(messages) if len(messages) >= MIN_DRIVER_MESSAGES else None
        if score is not None and abs(score) >= MIN_DRIVER_SCORE:
            candidates.append((score * len(messages), members))
    candidates.sort(key=lambda pair: -abs(pair[0]))
    opposing = [pair for pair in candidates if pair[0] * candidates[0][0] < 0][:1]
    drivers = []
    for total_score, members in [pair for pair in candidates if pair not in opposing][
        : MAX_DRIVERS - len(opposing)
    ] + opposing:
        title = extract_title(
            [conversations.texts[index].text if documents[index].is_prose else "" for index in members]
        )
        label = Label.POSITIVE if total_score > 0 else Label.NEGATIVE
        drivers.append(
            MoodDriver(title.text, label, len(members), documents[members[title.source_index]].link)
        )
    return tuple(drivers)
