"""Queries and results of sentiment analysis."""

from dataclasses import dataclass
from enum import StrEnum

from nlp.text.input_warnings import InputWarning
from nlp.text.span import Span, WeightedSpan


class Label(StrEnum):
    """A sentiment class. The order of the members is the column order of the model's outputs."""

    NEGATIVE = "negative"
    NEUTRAL = "neutral"
    POSITIVE = "positive"

    @classmethod
    def from_score(cls, score: float, threshold: float) -> Label:
        """Return the label for the sign of `score`, or neutral if its magnitude is below `threshold`."""
        if score == 0 or abs(score) < threshold:
            return cls.NEUTRAL
        return cls.POSITIVE if score > 0 else cls.NEGATIVE


class Engine(StrEnum):
    """A scoring method: the neural model, or a classic one."""

    MODEL = "model"
    VADER = "vader"
    VADER_SENTENCES = "vader-sentences"
    WORDLIST = "wordlist"
    SVM = "svm"


@dataclass(frozen=True, slots=True)
class EngineSource:
    """The operator's file or directory for an engine. `path` must never come from a request."""

    path: str
    fingerprint: str  # Changes with the contents, which invalidates cached results.
    columns: tuple[str | None, str | None] = (None, None)  # Text and label column, if specified.
    encoding: str | None = None


@dataclass(frozen=True, slots=True)
class SentimentQuery:
    """A text to score, with its options."""

    text: str
    engine: Engine = Engine.MODEL
    threshold: float | None = None  # A score of smaller magnitude is neutral; None uses the engine's label.
    breakdown: bool = False  # Whether to score each sentence too.
    source: EngineSource | None = None  # The word lists, or the SVM's training file.


@dataclass(frozen=True, slots=True)
class LabelDistribution:
    """One value per label, summing to 1: the model's probabilities, or fractions of words or messages."""

    negative: float
    neutral: float
    positive: float

    def get_value(self, label: Label) -> float:
        """Return the value for `label`."""
        value: float = getattr(self, label)
        return value


@dataclass(frozen=True, slots=True)
class Emotion:
    """A GoEmotions label and its probability."""

    name: str
    probability: float


@dataclass(frozen=True, slots=True)
class ScoredSentence(Span):
    """A sentence's offsets, label and score."""

    label: Label
    score: float


@dataclass(frozen=True, slots=True)
class Sentiment:
    """An engine's result. Each engine fills only the optional fields that it supports."""

    label: Label
    score: float  # From -1 to 1.
    distribution: LabelDistribution | None = None
    emotions: tuple[Emotion, ...] = ()  # In descending probability.
    highlights: tuple[WeightedSpan, ...] = ()  # In text order; a positive weight raises the score.
    sentences: tuple[ScoredSentence, ...] = ()
    stars: int | None = None
    sarcasm_probability: float | None = None
    warnings: tuple[InputWarning, ...] = ()
