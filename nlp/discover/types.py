"""The options and results of topic discovery."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from nlp.text.document import Document
from nlp.text.input_warnings import InputWarning

UNASSIGNED = -1
MAX_TOPICS = 300
RANKED_TOPIC_COUNT = 3


class Method(StrEnum):
    """The clustering algorithm."""

    EMBEDDING = "embedding"
    LDA = "lda"


@dataclass(frozen=True, slots=True)
class DiscoveryOptions:
    """The user's settings for one run."""

    topic_count: int | None = None  # None lets the method choose.
    method: Method = Method.EMBEDDING
    stop_words: tuple[str, ...] = ()
    label_overrides: tuple[tuple[str, str], ...] = ()  # A topic's number or one of its words, and its label.


@dataclass(frozen=True, slots=True)
class TopicWord:
    """A word that characterizes a topic. The weights of all terms of a topic sum to 1."""

    text: str
    weight: float


@dataclass(frozen=True, slots=True)
class Topic:
    """One labelled cluster."""

    label: str
    words: tuple[TopicWord, ...]
    size: int
    fraction: float  # Of the documents that were not skipped.
    typical_indices: tuple[int, ...]  # Document indices, the most typical first.
    mood: float | None = None  # From -1 to 1. None where it would describe one person.


@dataclass(frozen=True, slots=True)
class TopicAssignment:
    """The topic index of one document, and its most probable topics with their probabilities."""

    topic: int = UNASSIGNED
    ranking: tuple[tuple[int, float], ...] = ()


@dataclass(frozen=True, slots=True)
class MapPoint:
    """The position of a document on the topic map. Both coordinates are from 0 to 1."""

    document_index: int
    x: float
    y: float


@dataclass(frozen=True, slots=True)
class Discovery:
    """The topics of a list of documents, largest first, and one assignment per document."""

    topics: tuple[Topic, ...]
    assignments: tuple[TopicAssignment, ...]
    analyzed_count: int
    unassigned_count: int  # Among the analyzed documents.
    skipped_count: int  # Bots' messages, commands and blank texts.
    warnings: tuple[InputWarning, ...]
    points: tuple[MapPoint, ...] = ()  # Empty unless the map was requested.

    def list_examples(self, documents: Sequence[Document]) -> list[Document | None]:
        """Return the most typical of `documents` for each topic."""
        return [
            documents[topic.typical_indices[0]] if topic.typical_indices else None for topic in self.topics
        ]
