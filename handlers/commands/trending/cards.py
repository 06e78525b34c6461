"""Renders discovered topics as a card and a bar chart."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from handlers.commands.catchup.cards import format_count, format_excerpt, format_row_errors
from handlers.core.analysis import format_warnings
from handlers.core.cards import Card, Field, File, Link, Text, join_lines, truncate_text
from handlers.core.charts import COLORS, render_chart
from nlp.discover.types import Discovery, Topic
from nlp.sentiment.mood import describe_score
from nlp.text.document import Document

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_TOPICS_SHOWN = 10  # More would exceed Discord's limit of 6,000 characters.
MAX_QUOTE_CHARACTERS = 100


def build_trending_card(
    source_name: str,
    discovery: Discovery,
    examples: Sequence[Document | None],
    row_errors: Mapping[int, str],
    max_topics: int | None = MAX_TOPICS_SHOWN,
) -> Card:
    """Return a card with the largest `max_topics` topics, or with all of them if that is None."""
    shown = list(zip(discovery.topics, examples, strict=True))[:max_topics]
    footer = [f"{format_count(len(discovery.topics), 'topic')} in {discovery.analyzed_count:,} messages."]
    if discovery.unassigned_count:
        footer.append(f"{discovery.unassigned_count:,} fit none of them.")
    if discovery.skipped_count > len(row_errors):
        footer.append(f"Skipped {discovery.skipped_count - len(row_errors):,} from bots, commands or blank.")
    if len(shown) < len(discovery.topics):
        footer.append(
            f"The report also has {format_count(len(discovery.topics) - len(shown), 'smaller topic')}."
        )
    warnings = [*format_warnings(discovery.warnings), *format_row_errors(row_errors)]
    return Card(
        f"What {source_name} is about",
        " ".join(warnings),
        tone="warning" if warnings else "plain",
        fields=[
            Field(f"{number}. {topic.label} ({topic.fraction:.0%})", _format_topic(topic, example))
            for number, (topic, example) in enumerate(shown, 1)
        ],
        footer=" ".join(footer),
        shareable=True,
    )


async def render_topics_chart(discovery: Discovery) -> File:
    """Return a bar chart of the fraction of messages in each of the largest topics."""
    topics = discovery.topics[:MAX_TOPICS_SHOWN]
    description = ", ".join(f"{topic.label} {topic.fraction:.0%}" for topic in topics)
    return await render_chart(
        partial(_draw_bars, topics), f"Each topic's share: {description}.", 0.8 + 0.32 * len(topics)
    )


def _format_topic(topic: Topic, example: Document | None) -> Text:
    lines: list[Text] = [
        " · ".join(word.text for word in topic.words),
        f"{format_count(topic.size, 'message')}. Mood: {describe_score(topic.mood)}.",
    ]
    if example:
        quote = f"“{format_excerpt(example.text, MAX_QUOTE_CHARACTERS)}”"
        lines.append([Link("Most typical", example.link) if example.link else "Most typical", ": ", quote])
    return join_lines(lines)


def _draw_bars(topics: Sequence[Topic], axes: Axes) -> None:
    positions = range(len(topics))
    bars = axes.barh(positions, [topic.fraction for topic in topics], color=COLORS["plain"])
    axes.bar_label(bars, [f"{topic.fraction:.0%}" for topic in topics], padding=4)
    axes.set_yticks(positions, [truncate_text(topic.label, 32) for topic in topics])
    axes.invert_yaxis()
    axes.margins(x=0.12)
    axes.set_xticks([])
    axes.set_xlabel("Share of messages")
    axes.spines["bottom"].set_visible(False)
