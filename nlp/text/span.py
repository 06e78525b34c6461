"""Character ranges in an input text."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Span:
    """A half-open range of code points. Results hold spans instead of text, so caches store no text."""

    start: int
    end: int

    def extract_text(self, text: str) -> str:
        """Return the substring of `text` that the span covers."""
        return text[self.start : self.end]


@dataclass(frozen=True, slots=True)
class WeightedSpan(Span):
    """A span with its signed contribution to a result."""

    weight: float
