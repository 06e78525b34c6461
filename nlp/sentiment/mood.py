"""Aggregate sentiment of a conversation. No aggregate is attributable to one author."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from common.errors import UserError
from nlp.sentiment.types import Label, LabelDistribution, Sentiment

MIN_AUTHORS = 3
MAX_AUTHOR_FRACTION = 0.7  # Of the messages in an aggregate.
MAX_SEGMENTS = 12
MIN_SEGMENT_MESSAGES = 3
MAX_EMOTIONS = 4
NEUTRAL_THRESHOLD = 0.1  # A mean score of smaller magnitude is neutral.


class ScoredMessage(NamedTuple):
    """One message's sentiment and metadata, without its text."""

    label: Label
    score: float
    emotions: tuple[str, ...]
    author: str | None = None  # None exempts the message from the anonymity check.
    sent_at: datetime | None = None

    @classmethod
    def from_sentiment(
        cls, sentiment: Sentiment, author: str | None = None, sent_at: datetime | None = None
    ) -> ScoredMessage:
        """Keep the label, score and emotion names of `sentiment`."""
        emotions = tuple(emotion.name for emotion in sentiment.emotions)
        return cls(sentiment.label, sentiment.score, emotions, author, sent_at)


@dataclass(frozen=True)
class MoodSegment:
    """Aggregate sentiment of consecutive messages."""

    first_message_number: int  # From 1.
    began_at: datetime | None
    message_count: int
    score: float
    label_fractions: LabelDistribution


@dataclass(frozen=True)
class Mood:
    """Aggregate sentiment of a conversation, overall and over time."""

    overall: MoodSegment
    emotions: dict[str, float]  # Fraction of the messages with each emotion, in descending order.
    timeline: tuple[MoodSegment, ...]


def compute_mood(messages: Sequence[ScoredMessage]) -> Mood:
    """Aggregate `messages`, which are ordered oldest first.

    Raises:
        UserError: `messages` is empty, or its authors fail `MIN_AUTHORS` or `MAX_AUTHOR_FRACTION`.
    """
    if not messages:
        raise UserError("There are no messages with English text to analyze.")
    if not _is_anonymous(_count_authors(messages)):
        raise UserError(
            "Too few people wrote these messages, and mood is never reported for one person. It requires at "
            f"least {MIN_AUTHORS} authors, none with more than {MAX_AUTHOR_FRACTION:.0%} of the messages."
        )
    emotion_counts = Counter(name for message in messages for name in message.emotions)
    boundaries = [0, *_iter_segment_boundaries(messages), len(messages)]
    return Mood(
        _build_segment(messages, 0),
        {name: count / len(messages) for name, count in emotion_counts.most_common(MAX_EMOTIONS)},
        tuple(_build_segment(messages[start:end], start) for start, end in pairwise(boundaries)),
    )


def compute_mean_score(messages: Sequence[ScoredMessage]) -> float | None:
    """Return the mean score, or None if `messages` is empty or attributable to one author."""
    if not messages or not _is_anonymous(_count_authors(messages)):
        return None
    return fmean(message.score for message in messages)


def describe_score(score: float | None) -> str:
    """Format a result of `compute_mean_score` for display."""
    if score is None:
        return "too few writers to say"
    label = Label.from_score(score, NEUTRAL_THRESHOLD)
    return f"{'even' if label is Label.NEUTRAL else label} ({score:+z.2f})"


def _iter_segment_boundaries(messages: Sequence[ScoredMessage]) -> Iterator[int]:
    """Yield equally spaced indices, skipping those at which the segment or the remainder is not anonymous."""
    step = max(MIN_SEGMENT_MESSAGES, math.ceil(len(messages) / MAX_SEGMENTS))
    segment_counts, remaining_counts = Counter[str](), _count_authors(messages)
    for index in range(step, len(messages) - step // 2, step):
        step_counts = _count_authors(messages[index - step : index])
        segment_counts += step_counts
        remaining_counts -= step_counts
        if _is_anonymous(segment_counts) and _is_anonymous(remaining_counts):
            yield index
            segment_counts.clear()


def _count_authors(messages: Sequence[ScoredMessage]) -> Counter[str]:
    return Counter(message.author for message in messages if message.author is not None)


def _is_anonymous(author_counts: Counter[str]) -> bool:
    return not author_counts or (
        len(author_counts) >= MIN_AUTHORS
        and max(author_counts.values()) <= MAX_AUTHOR_FRACTION * author_counts.total()
    )


def _build_segment(messages: Sequence[ScoredMessage], start_index: int) -> MoodSegment:
    label_counts = Counter(message.label for message in messages)
    return MoodSegment(
        start_index + 1,
        messages[0].sent_at,
        len(messages),
        fmean(message.score for message in messages),
        LabelDistribution(*(label_counts[label] / len(messages) for label in Label)),
    )
