"""Masks the parts of a request that must not affect its score: edit notes, markup, repetitions and filler.

Masked characters are replaced by spaces, so offsets into the result are valid in the original text.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, islice

from nlp.odds.types import OddsQuery
from nlp.text.markup import mask_markup
from nlp.text.span import Span

# Limits that real requests rarely exceed.
MIN_FILLER_WORDS = 25  # Consecutive words in off-topic sentences.
MIN_REPEATED_WORDS = 5  # Length of a word sequence that occurs twice.
MAX_WORDS = 500

WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")
REQUEST_TAG = re.compile(r"[\[({] ?req(?:uest)? ?[\])}]|^\W{0,3}request\b", re.IGNORECASE)
# The tag is in nearly every training request and in few drafts, so it must not be a feature.
_FORUM_MARKUP = re.compile(rf"&(?:amp|gt|lt|nbsp);|(?<![\w/])/?u/[\w-]+|{REQUEST_TAG.pattern}", re.IGNORECASE)
# Edit notes are written after the outcome, and leak the label in training data.
_EDIT_NOTE = re.compile(
    r"(?i:\b(?:edit(?:ed)?|update|eta)[ #]{0,2}\d?[* ]{0,4}(?:[:;\])]|[–-]\s))|\b(?:EDIT|UPDATE)\d?\b"
    r"|(?im:^[^\w\n]{0,5}(?:edit(?:ed)?|update)\b)"
)
# Unpunctuated text is split every 30 words.
_SENTENCE = re.compile(r"(?:[^\s.!?]+[^\S\n]*){1,30}")
_ON_TOPIC_WORD = re.compile(
    r"\b(?:i|im|ive|me|my|we|us|our|request\w*|pizzas?|pies?|food|hungry|starving|eat\w*|meals?|dinner|broke"
    r"|money|rent|bills?|pay\w*|paid|job|help|thanks?|appreciated?|please|anyone|someone|love|proof)\b",
    re.IGNORECASE,
)


def mask_spans(text: str, spans: Iterable[Span]) -> str:
    """Replace the characters in `spans` by spaces."""
    characters = list(text)
    for span in spans:
        characters[span.start : span.end] = " " * (span.end - span.start)
    return "".join(characters)


def mask_edit_notes(query: OddsQuery) -> str:
    """Return `query.full_text` without notes such as "Edit: thanks!".

    A note extends to the end of the body or, if it precedes the body, to the end of its line.
    """
    text = query.full_text
    offset = len(text) - len(query.text) if query.text.strip() else len(text)
    notes = []
    while note := _EDIT_NOTE.search(text, offset):
        precedes_body = not WORD.search(text, offset, note.start())
        line_end = text.find("\n", note.end())
        offset = line_end if precedes_body and line_end >= 0 else len(text)
        notes.append(Span(note.start(), offset))
    return mask_spans(text, notes)


def mask_forum_markup(text: str) -> str:
    """Mask chat markup, HTML entities, Reddit user names and the request tag."""
    return _FORUM_MARKUP.sub(lambda match: " " * len(match[0]), mask_markup(text))


def mask_padding(text: str) -> str:
    """Mask repetitions and off-topic filler, and truncate the result to `MAX_WORDS`."""
    text = mask_spans(text, _find_repetitions(text))
    text = mask_spans(text, _find_filler(text))
    first_excess_word = next(islice(WORD.finditer(text), MAX_WORDS, None), None)
    return text[: first_excess_word.start()] if first_excess_word else text


def normalize_text(text: str) -> str:
    """Lowercase `text` and normalize its apostrophes, preserving its length."""
    return text.replace("İ", "i").replace("’", "'").lower()


def _find_repetitions(text: str) -> Iterator[Span]:
    """Yield each repeated sequence of `MIN_REPEATED_WORDS`, and each shorter one that follows itself."""
    matches = list(WORD.finditer(text))
    words = tuple(match[0].lower() for match in matches)
    earlier_ngrams = set()
    for index, word in enumerate(words):
        ngram = words[index : index + MIN_REPEATED_WORDS]
        length = MIN_REPEATED_WORDS if ngram in earlier_ngrams else 0
        earlier_ngrams.add(ngram)
        if not length and word in words[max(index - MIN_REPEATED_WORDS, 0) : index]:
            lengths = (n for n in range(1, MIN_REPEATED_WORDS) if words[index - n : index] == ngram[:n])
            length = next(lengths, 0)
        if length:
            yield Span(matches[index - 1].end(), matches[index + length - 1].end())


def _find_filler(text: str) -> Iterator[Span]:
    groups = groupby(_SENTENCE.finditer(text), lambda match: bool(_ON_TOPIC_WORD.search(match[0])))
    for is_on_topic, group in groups:
        sentences = list(group)
        span = Span(sentences[0].start(), sentences[-1].end())
        if not is_on_topic and len(WORD.findall(span.extract_text(text))) >= MIN_FILLER_WORDS:
            yield span
