"""Splits a text into tokens and sentences, each with its character offsets in the original."""

import re
import unicodedata
from bisect import bisect_left
from dataclasses import dataclass
from itertools import pairwise

from nlp.text.markup import CUSTOM_EMOJI, LINK, MENTION
from nlp.text.span import Span

# Every substitution preserves length, so an offset in the normalized text is valid in the original.
_ASCII_PUNCTUATION = str.maketrans(
    "’‘´“”–—‑−•·\u00a0\u202f\u2009\t\r\ufe0f*_`İ", "'''\"\"----||" + " " * 9 + "I"
)
_STYLED_LETTER = re.compile("[\uff01-\uff5e\U0001d400-\U0001d7ff]")  # Full-width and mathematical letters.
_STRIKETHROUGH = r"~~[^~\n]{1,200}~~"
_SOFT_WRAP = r"\n(?<=[^\n]{55}[a-z, ]\n)(?=[a-z])|\n(?<=[^\n]{50} (?:in|at|on)\n)(?=\w)"
_IGNORED = re.compile(f"(?=[<hw~\n])(?:{LINK}|{MENTION}|{CUSTOM_EMOJI}|{_STRIKETHROUGH}|{_SOFT_WRAP})")
_TOKEN = re.compile(r"\w+(?:['&+]\w+)*|[^\w ]")
# A token boundary where pasting removed a line break: "March 7th12:30", "MondayTime:", "204Come".
_MISSING_BREAK = re.compile(
    r"[A-Z\d](?:(?<=[a-z]{3}[A-Z])|(?<=[a-zA-Z]{2}\d)(?=\d?(?::\d\d| ?[apAP][mM]))"
    r"|(?<=[\dMmT][A-Z])(?=[a-z]{3}|(?:IME|ATE|OCATION|HERE):))"
)
_SENTENCE_END = re.compile(r"[\n.!?;](?:(?<=\n)\s*|[.!?]*+(?:\s+|(?<=[!?])|(?<=[a-z]{3}\.)(?=[A-Z][a-z])))")
_ABBREVIATION = re.compile(
    r"(?i:\b(?:(?<!hall )(?<!room )(?<!lot )(?<!ding )[a-z]|[dm]rs?|ms|prof|st|ave|rm|bldg|no|vs"
    r"|jan|feb|mar|apr|aug|sept?|oct|nov|dec|mon|tues?|wed|thu(?:rs?)?|fri|sat))\. +$"
)
_MERIDIEM = re.compile(r"(?i:[ap]\.m)\. +$")


@dataclass(frozen=True, slots=True)
class Clause:
    """A sentence, or the part of one that describes one event. `start` and `end` are character offsets."""

    start: int
    end: int
    sentence_index: int
    line_index: int
    paragraph_index: int


class TokenizedText:
    """Normalized `text`, its lowercase `tokens`, and each token's character offset in `offsets`.

    A line break and each punctuation mark are tokens. Links, mentions and strikethrough text are blanked.
    """

    def __init__(self, original: str) -> None:
        text = _IGNORED.sub(lambda match: " " * len(match[0]), original).translate(_ASCII_PUNCTUATION)
        if not text.isascii():
            text = _STYLED_LETTER.sub(lambda match: unicodedata.normalize("NFKC", match[0])[0], text)
        lowercase = text.lower()
        boundaries = [0, *(match.start() for match in _MISSING_BREAK.finditer(text)), len(lowercase)]
        matches = [match for bounds in pairwise(boundaries) for match in _TOKEN.finditer(lowercase, *bounds)]
        self.text = text
        self.tokens = [match[0] for match in matches]
        self.offsets = [match.start() for match in matches]

    def get_token(self, index: int) -> str:
        """Return the token at `index`, or a line break if `index` is out of range."""
        return self.tokens[index] if 0 <= index < len(self.tokens) else "\n"

    def get_span(self, start_index: int, stop_index: int) -> Span:
        """Return the character span of `tokens[start_index:stop_index]`, which must not be empty."""
        return Span(self.offsets[start_index], self._get_end_offset(stop_index - 1))

    def find_index(self, offset: int) -> int:
        """Return the index of the first token that starts at or after the character `offset`."""
        return bisect_left(self.offsets, offset)

    def find_indices(self, start_offset: int, end_offset: int) -> range:
        """Return the indices of the tokens that start between two character offsets."""
        return range(bisect_left(self.offsets, start_offset), bisect_left(self.offsets, end_offset))

    def get_clause_tokens(self, clause: Clause) -> list[str]:
        """Return the tokens of `clause`."""
        return self.tokens[self.find_index(clause.start) : self.find_index(clause.end)]

    def is_capitalized(self, index: int) -> bool:
        """Return whether the token at `index` starts with an uppercase letter in the original."""
        return 0 <= index < len(self.tokens) and self.text[self.offsets[index]].isupper()

    def is_joined_to_next(self, index: int) -> bool:
        """Return whether no space separates the token at `index` from the next token."""
        return 0 <= index < len(self.tokens) - 1 and self._get_end_offset(index) == self.offsets[index + 1]

    def split_sentences(self) -> list[Clause]:
        """Return at least one sentence. The sentences cover the whole text."""
        sentences: list[Clause] = []
        start = line_index = paragraph_index = 0
        for terminator in _SENTENCE_END.finditer(self.text):
            if terminator[0][0] == "." and self._is_abbreviation(terminator):
                continue
            sentences.append(Clause(start, terminator.end(), len(sentences), line_index, paragraph_index))
            start, break_count = terminator.end(), terminator[0].count("\n")
            line_index += break_count > 0
            paragraph_index += break_count > 1
        if start < len(self.text) or not sentences:
            sentences.append(Clause(start, len(self.text), len(sentences), line_index, paragraph_index))
        return sentences

    def _get_end_offset(self, index: int) -> int:
        return self.offsets[index] + len(self.tokens[index])

    def _is_abbreviation(self, terminator: re.Match[str]) -> bool:
        window = self.text, max(0, terminator.start() - 5), terminator.end()
        if _MERIDIEM.search(*window):
            return not self.text[terminator.end() : terminator.end() + 1].isupper()
        return _ABBREVIATION.search(*window) is not None
