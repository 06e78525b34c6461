"""The query and result types of the next-word model. Imports no model library."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from nlp.text.input_warnings import InputWarning

SUGGESTION_COUNT = 5

# The order of the longest n-gram that supports a word, or "neural" if only the LSTM does.
Source = int | Literal["neural"]


class Engine(StrEnum):
    """The LSTM interpolated with n-grams, or Stupid Backoff alone."""

    MIXED = "mixed"
    BACKOFF = "backoff"


@dataclass(frozen=True, slots=True)
class NextQuery:
    """A draft to continue."""

    text: str
    complete: bool = False  # Treat the last word as a prefix to complete.
    engine: Engine = Engine.MIXED
    look_ahead: bool = False  # Extend the top suggestion greedily while the model is confident.


@dataclass(frozen=True, slots=True)
class Suggestion:
    """A suggested word."""

    word: str
    score: float
    source: Source
    masked: bool = False  # Profanity: `word` is masked with asterisks, and must not be inserted.


@dataclass(frozen=True, slots=True)
class SentenceEnd:
    """The most probable sentence-final punctuation mark."""

    mark: str
    score: float


@dataclass(frozen=True, slots=True)
class NextWords:
    """The model's prediction for one draft."""

    suggestions: tuple[Suggestion, ...]  # By descending score: five insertable, plus higher masked ones.
    start: int  # A suggestion replaces the text from this offset.
    sentence_end: SentenceEnd | None = None  # None if improbable.
    stop_probability: float = 0.0  # Probability that the sentence ends here, with or without punctuation.
    period_probability: float = 0.0  # Probability that the next token is a period.
    message_end_probability: float = 0.0  # Probability that the message ends here, without punctuation.
    whole_word_probability: float = 1.0  # Probability that the prefix is already the intended word.
    then: tuple[str, ...] = ()  # With `look_ahead`, the words after the top suggestion.
    warnings: tuple[InputWarning, ...] = ()

    @property
    def insertable(self) -> list[Suggestion]:
        """The suggestions that are not masked."""
        return [suggestion for suggestion in self.suggestions if not suggestion.masked]
