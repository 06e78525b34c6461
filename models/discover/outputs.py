"""Writes a discovery as a CSV table and renders it as an HTML page."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

from common.files.writer import write_csv
from models.documents import DocumentFile
from models.reports import MUTED, render_page
from nlp.discover.types import RANKED_TOPIC_COUNT, UNASSIGNED, Discovery
from nlp.sentiment.mood import describe_score
from nlp.text.document import Document

MAX_MAP_LABELS = 40
_GOLDEN_ANGLE = 137.508  # The hue step in degrees, which gives consecutive topics distinct colors.


def write_topics_table(path: Path, discovery: Discovery, file: DocumentFile) -> None:
    """Write each row's topic and ranking. `topic` is blank for an unassigned row, which keeps its ranking."""
    labels = [topic.label for topic in discovery.topics]

    def iter_rows() -> Iterator[list[object]]:
        for number, document, assignment in zip(
            file.row_numbers, file.documents, discovery.assignments, strict=True
        ):
            label = "" if assignment.topic == UNASSIGNED else labels[assignment.topic]
            ranking = (
                cell for topic, weight in assignment.ranking for cell in (labels[topic], round(weight, 4))
            )
            yield [number, document.text, label, *ranking]

    rank_columns = (
        f"{name}_{rank}" for rank in range(1, RANKED_TOPIC_COUNT + 1) for name in ("topic", "weight")
    )
    write_csv(path, ["row", "text", "topic", *rank_columns], iter_rows())


def render_topics_report(name: str, discovery: Discovery, documents: Sequence[Document]) -> str:
    """Return a self-contained page with the topic map and each topic's words and typical texts."""
    return render_page(
        Path(__file__).with_name("report.html"),
        name=name,
        discovery=discovery,
        documents=documents,
        map_labels=_locate_map_labels(discovery),
        get_color=_get_topic_color,
        describe_score=describe_score,
    )


def _get_topic_color(topic: int) -> str:
    return MUTED if topic == UNASSIGNED else f"hsl({(25 + topic * _GOLDEN_ANGLE) % 360:.0f} 65% 50%)"


def _locate_map_labels(discovery: Discovery) -> list[tuple[int, float, float]]:
    """Return the index and the median map position of each of the largest topics."""
    return [
        (topic, median(point.x for point in points), median(point.y for point in points))
        for topic in range(MAX_MAP_LABELS)
        if (
            points := [
                point
                for point in discovery.points
                if discovery.assignments[point.document_index].topic == topic
            ]
        )
    ]
