"""The card, chart and JSON of a conversation's mood."""

from collections.abc import Sequence
from datetime import timedelta, tzinfo
from functools import partial
from typing import TYPE_CHECKING, Any

from handlers.commands.catchup.cards import format_count
from handlers.commands.sentiment.cards import (
    LABEL_STYLES,
    build_distribution_bars,
    build_score_meter,
    serialize_distribution,
)
from handlers.core.cards import Bar, Card, Field, File, Highlight, Link, Text, join_lines
from handlers.core.charts import COLORS, MUTED, render_chart
from nlp.catchup.mood import ChatMood, MoodDriver
from nlp.sentiment.mood import NEUTRAL_THRESHOLD, Mood, MoodSegment
from nlp.sentiment.types import Label

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_TICK_COUNT = 7
_TITLES = {Label.POSITIVE: "leans positive", Label.NEUTRAL: "is even", Label.NEGATIVE: "leans negative"}


def build_mood_card(
    chat_mood: ChatMood, source_name: str, chart: File | None = None, notes: Sequence[str] = ()
) -> Card:
    """Describe `chat_mood` of the channel or file `source_name`. `notes` end the footer."""
    mood = chat_mood.mood
    label = Label.from_score(mood.overall.score, NEUTRAL_THRESHOLD)
    fields = [Field("Messages", bars=build_distribution_bars(mood.overall.label_fractions))]
    if mood.emotions:
        bars = [Bar(name.capitalize(), fraction) for name, fraction in mood.emotions.items()]
        fields.append(Field("Leading emotions", bars=bars))
    if chat_mood.drivers:
        fields.append(
            Field("Conversations that drove it", join_lines(map(_format_driver, chat_mood.drivers)))
        )
    footer = [f"From {format_count(mood.overall.message_count, 'message')}."]
    if chat_mood.unscored_count:
        footer.append(f"Left out {chat_mood.unscored_count:,} with no English words.")
    return Card(
        f"The mood in {source_name} {_TITLES[label]}",
        tone=LABEL_STYLES[label],
        meter=build_score_meter(mood.overall.score),
        fields=fields,
        chart=chart,
        footer=" ".join([*footer, *notes]),
        shareable=True,
    )


def serialize_mood(chat_mood: ChatMood) -> dict[str, Any]:
    """Return `chat_mood` as the JSON object of `pizzabot mood --json`."""
    mood = chat_mood.mood
    return _serialize_segment(mood.overall) | {
        "emotions": [{"name": name, "share": round(fraction, 4)} for name, fraction in mood.emotions.items()],
        "timeline": list(map(_serialize_segment, mood.timeline)),
        "conversations": [
            {"title": driver.title, "label": driver.label, "size": driver.message_count}
            for driver in chat_mood.drivers
        ],
    }


async def render_mood_chart(mood: Mood, time_zone: tzinfo | None = None) -> File | None:
    """Return a bar chart of the timeline, or None if it has only one segment."""
    if len(mood.timeline) < 2:
        return None
    scores = ", ".join(f"{segment.score:+z.1f}" for segment in mood.timeline)
    return await render_chart(
        partial(_draw_timeline, mood.timeline, time_zone),
        f"The mean score over time, oldest first: {scores}.",
    )


def _format_driver(driver: MoodDriver) -> Text:
    return [
        Highlight(driver.label.capitalize(), LABEL_STYLES[driver.label]),
        ": ",
        Link(driver.title, driver.link) if driver.link else driver.title,
        f" ({format_count(driver.message_count, 'message')})",
    ]


def _serialize_segment(segment: MoodSegment) -> dict[str, Any]:
    return {
        "first": segment.first_message_number,
        "began_at": segment.began_at and segment.began_at.isoformat(),
        "messages": segment.message_count,
        "score": round(segment.score, 4),
        "split": serialize_distribution(segment.label_fractions),
    }


def _draw_timeline(timeline: Sequence[MoodSegment], time_zone: tzinfo | None, axes: Axes) -> None:
    positions = range(len(timeline))
    distributions = [segment.label_fractions for segment in timeline]
    axes.bar(
        positions, [fractions.positive for fractions in distributions], color=COLORS["good"], label="Positive"
    )
    axes.bar(
        positions, [-fractions.negative for fractions in distributions], color=COLORS["bad"], label="Negative"
    )
    axes.axhline(0, color=MUTED, linewidth=1)
    axes.set_ylim(-1, 1)
    axes.set_yticks([-1, -0.5, 0, 0.5, 1], ["100%", "50%", "0", "50%", "100%"])
    axes.set_ylabel("Share of messages")
    tick_labels, axis_label = _format_time_axis(timeline, time_zone)
    tick_step = 1 + len(timeline) // MAX_TICK_COUNT
    axes.set_xticks(positions[::tick_step], tick_labels[::tick_step])
    axes.set_xlabel(axis_label)
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)


def _format_time_axis(timeline: Sequence[MoodSegment], time_zone: tzinfo | None) -> tuple[list[str], str]:
    """Return the tick labels and the axis label: start times, or message numbers if a time is missing."""
    times = [segment.began_at for segment in timeline if segment.began_at]
    if len(times) < len(timeline):
        return [f"{segment.first_message_number:,}" for segment in timeline], "From message"
    if time_zone:
        times = [time.astimezone(time_zone) for time in times]
    duration = times[-1] - times[0]
    if duration < timedelta(hours=20):
        time_format = "%H:%M"
    else:
        time_format = "%d %b\n%H:%M" if duration < timedelta(days=60) else "%d %b\n%Y"
    return [time.strftime(time_format) for time in times], f"From ({time_zone})" if time_zone else "From"
