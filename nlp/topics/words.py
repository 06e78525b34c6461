"""Finds content words: those that are not stop words, laughter or elongated interjections."""

import re
from collections.abc import Iterator, Set
from pathlib import Path

from nlp.text.span import Span

# Matches "node.js", "x-ray", "don't", "c++" and "c#" as single words.
WORD = re.compile(r"\w+(?:(?:['’&-]|\.(?=[a-z\d]))\w+)*(?:\+\+|#(?!\w))?")
REPEATED_LETTER = re.compile(r"(.)\1+")
LAUGHTER = re.compile(r"[abm]*(?:h+[ae]+){2,}h*|l+(?:o+l+)+z?|lmf?ao+")
MAX_WORD_LENGTH = 30

STOP_WORDS = frozenset(
    word
    for line in Path(__file__).with_name("stop_words.txt").read_text("utf-8").splitlines()
    if not line.startswith("#")
    for word in line.split()
)
COLLAPSED_STOP_WORDS = frozenset(REPEATED_LETTER.sub(r"\1", word) for word in STOP_WORDS)


def normalize_word(word: str) -> str:
    """Lowercase `word` and remove a possessive suffix."""
    return word.lower().replace("’", "'").removesuffix("'s")


def _is_content_word(normalized: str) -> bool:
    letters = normalized.replace("'", "")
    if (
        len(letters) < 2
        or letters in STOP_WORDS
        or LAUGHTER.fullmatch(letters)
        or not any(map(str.isalpha, letters))
    ):
        return False
    # "sooo" and "yeahh" are elongated, but "good" is not an elongation of "god".
    is_elongated = re.search(r"(.)\1\1|([ahkuwy])\2$", letters)
    return not (is_elongated and REPEATED_LETTER.sub(r"\1", letters) in COLLAPSED_STOP_WORDS)


def iter_content_runs(text: str, stop_words: Set[str] = frozenset()) -> Iterator[list[Span]]:
    """Yield each maximal sequence of content words. `stop_words` are excluded besides `STOP_WORDS`."""
    run: list[Span] = []
    for match in WORD.finditer(text):
        normalized = normalize_word(match[0])
        if len(normalized) > MAX_WORD_LENGTH or normalized in stop_words or not _is_content_word(normalized):
            continue
        if run and text[run[-1].end : match.start()] != " ":
            yield run
            run = []
        run.append(Span(*match.span()))
    if run:
        yield run
