"""Sentence segmentation for chat text."""

import math
import re
from itertools import batched

from nlp.text.markup import MARKUP
from nlp.text.span import Span

MAX_SENTENCES = 100  # Bounds the work and the result size of a breakdown.

_ABBREVIATION = r"\b(?:[Mm]rs?|[Mm]s|[Dd]r|[Pp]rof|St|vs|e\.g|i\.e|[A-Z]\.[A-Z])\."
_TERMINATOR = r"[.!?…]+[\"'”’)*_|~]*"
_TRAILING_EMOJI = r"(?: *[\u2600-\u27bf\U0001f300-\U0001faff][\ufe0f\u200d]*)*"
# Markup and abbreviations match first, so that no boundary falls inside one.
_BOUNDARY = re.compile(rf"{MARKUP.pattern}|{_ABBREVIATION}|(?P<end>{_TERMINATOR}{_TRAILING_EMOJI}|\n)")


def split_sentences(text: str, max_count: int | None = None) -> list[Span]:
    """Return the sentences of `text`, merging adjacent ones if there are more than `max_count`."""
    ends = [
        match.end()
        for match in _BOUNDARY.finditer(text)
        if match["end"] == "\n" or (match["end"] and text[match.end() : match.end() + 1].isspace())
    ]
    spans = [_trim_span(text, start, end) for start, end in zip([0, *ends], [*ends, len(text)], strict=True)]
    spans = [span for span in spans if span.start < span.end]
    if max_count is None or len(spans) <= max_count:
        return spans
    groups = batched(spans, math.ceil(len(spans) / max_count), strict=False)
    return [Span(group[0].start, group[-1].end) for group in groups]


def _trim_span(text: str, start: int, end: int) -> Span:
    sentence = text[start:end]
    return Span(end - len(sentence.lstrip()), start + len(sentence.rstrip()))
