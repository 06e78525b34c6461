"""The HTML report on a chat export: activity, mood, topics and conversations. Nothing is per person."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from common.errors import UserError
from models.catchup.load import load_linker
from models.catchup.mood import analyze_mood
from models.discover.run import find_topics
from models.reports import BAD, GOOD, MUTED, render_inline_chart, render_page
from models.weights import Weights
from nlp.arrays import Indexes
from nlp.catchup.summary import summarize_conversations
from nlp.catchup.types import CatchupOptions
from nlp.discover.types import Discovery, DiscoveryOptions
from nlp.sentiment.mood import MoodSegment, describe_score
from nlp.text.document import Document, ProgressCallback, scale_progress

MAX_ACTIVITY_INTERVALS, MAX_TOPIC_INTERVALS = 60, 12
MAX_TOPICS, MAX_CONVERSATIONS = 15, 10
MAX_SCORED_MESSAGES = 10_000  # Larger exports get their mood from a sample of this size.
MAX_TICKS = 6
# Interval lengths, with their names and the format of their start.
_INTERVALS = (
    (timedelta(minutes=10), "10 minutes", "%H:%M"),
    (timedelta(hours=1), "hour", "%a %H:%M"),
    (timedelta(hours=3), "3 hours", "%a %H:%M"),
    (timedelta(hours=12), "12 hours", "%d %b %H:%M"),
    (timedelta(days=1), "day", "%d %b"),
    (timedelta(weeks=1), "week", "%d %b %Y"),
    (timedelta(weeks=4), "4 weeks", "%d %b %Y"),
    (timedelta(weeks=13), "13 weeks", "%b %Y"),
    (timedelta(weeks=52), "52 weeks", "%b %Y"),
    (timedelta(weeks=520), "520 weeks", "%Y"),
)


@dataclass(frozen=True)
class _TimeBins:
    name: str
    labels: list[str]
    indices: Indexes  # The interval of each message.

    def count_messages(self, mask: Any = ...) -> Indexes:
        return np.bincount(self.indices[mask], minlength=len(self.labels))


def render_chat_report(
    name: str,
    documents: Sequence[Document],
    topics_weights: Weights,
    sentiment_weights: Weights,
    zone: tzinfo,
    report_progress: ProgressCallback,
) -> str:
    """Analyze the timestamped messages of people in `documents`, and return one self-contained page.

    A section that has too few messages or authors is replaced by the reason.
    """
    messages = [
        document for document in documents if not document.is_automated and document.sent_at is not None
    ]
    if not messages:
        raise UserError("A chat report needs messages with a time, and this file has none.")
    times = [datetime.fromtimestamp(message.sent_at or 0, zone).replace(tzinfo=None) for message in messages]
    linker = load_linker(topics_weights.encoder_directory)
    conversations = linker.link_messages(messages, scale_progress(report_progress, 0, 0.5))
    catchup = summarize_conversations(messages, conversations, CatchupOptions())
    activity_bins, topic_bins = (
        _split_into_intervals(times, MAX_ACTIVITY_INTERVALS),
        _split_into_intervals(times, MAX_TOPIC_INTERVALS),
    )
    sections: dict[str, Any] = {}
    try:
        report_topics = scale_progress(report_progress, 0.5, 0.7)
        discovery = find_topics(
            messages,
            DiscoveryOptions(),
            topics_weights,
            sentiment_weights,
            report_topics,
            conversations=conversations,
        )
        sections |= {"discovery": discovery, "topic_rows": _count_topics(discovery, topic_bins)}
    except UserError as error:
        sections["topics_error"] = str(error)
    try:
        report_mood = scale_progress(report_progress, 0.7, 1)
        chat_mood = analyze_mood(
            messages,
            sentiment_weights,
            zone,
            report_mood,
            conversations=conversations,
            max_scored_count=MAX_SCORED_MESSAGES,
        )
        mood_chart = render_inline_chart(
            partial(_draw_mood, chat_mood.mood.timeline), "Positive and negative messages over time"
        )
        sections |= {"chat_mood": chat_mood, "mood_chart": mood_chart}
    except UserError as error:
        sections["mood_error"] = str(error)
    return render_page(
        Path(__file__).with_name("report.html"),
        name=name,
        messages=messages,
        period=(min(times), max(times), zone),
        participant_count=len({message.author for message in messages}),
        catchup=catchup,
        largest_conversations=sorted(catchup.conversations, key=lambda summary: -summary.size)[
            :MAX_CONVERSATIONS
        ],
        activity_bins=activity_bins,
        activity_chart=render_inline_chart(
            partial(_draw_activity, activity_bins), f"Messages per {activity_bins.name}"
        ),
        topic_bins=topic_bins,
        to_datetime=partial(datetime.fromtimestamp, tz=zone),
        describe_score=describe_score,
        **sections,
    )


def _split_into_intervals(times: Sequence[datetime], max_count: int) -> _TimeBins:
    """Split `times` into at most `max_count` intervals of the shortest suitable length in `_INTERVALS`."""
    first, last = min(times), max(times)
    length, name, time_format = next(
        (entry for entry in _INTERVALS if (last - first) / entry[0] < max_count - 1), _INTERVALS[-1]
    )
    origin = first - (first - datetime.min) % min(length, timedelta(weeks=1))  # `datetime.min` is a Monday.
    indices = np.array([(time - origin) // length for time in times])
    return _TimeBins(
        name, [f"{origin + index * length:{time_format}}" for index in range(indices.max() + 1)], indices
    )


def _count_topics(discovery: Discovery, bins: _TimeBins) -> list[list[int]]:
    """Return the message count per interval of each of the largest topics."""
    topics = np.array([assignment.topic for assignment in discovery.assignments])
    return [
        bins.count_messages(topics == index).tolist()
        for index in range(min(len(discovery.topics), MAX_TOPICS))
    ]


def _draw_activity(bins: _TimeBins, axes: Axes) -> None:
    axes.bar(range(len(bins.labels)), bins.count_messages(), color=MUTED)
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.set_ylabel("Messages")
    _set_time_ticks(axes, bins.labels)


def _draw_mood(timeline: Sequence[MoodSegment], axes: Axes) -> None:
    positions = range(len(timeline))
    axes.bar(
        positions, [segment.label_fractions.positive for segment in timeline], color=GOOD, label="Positive"
    )
    axes.bar(
        positions, [-segment.label_fractions.negative for segment in timeline], color=BAD, label="Negative"
    )
    axes.axhline(0, color=MUTED, linewidth=1)
    axes.yaxis.set_major_formatter(lambda fraction, _: f"{abs(fraction):.0%}")
    axes.set_ylabel("Share of messages")
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)
    _set_time_ticks(axes, [f"{segment.began_at:%d %b %Y\n%H:%M}" for segment in timeline], max_count=4)


def _set_time_ticks(axes: Axes, labels: Sequence[str], max_count: int = MAX_TICKS) -> None:
    step = -(-len(labels) // max_count)
    axes.set_xticks(range(0, len(labels), step), labels[::step])
