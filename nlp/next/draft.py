"""Parses a partly typed message, and inserts words into it with the right case and spacing."""

from dataclasses import dataclass
from typing import Self

from nlp.next.tokens import EMOJI, SENTENCE_ENDS, scan_tokens

MAX_CONTEXT_CHARACTERS = 240  # Makes the cost of a keystroke independent of the draft's length.
_CASE_NEUTRAL_TOKENS = (EMOJI, "“", "”", "(", ")")


@dataclass(frozen=True, slots=True)
class Draft:
    """The end of the last line of a message."""

    tokens: tuple[str, ...]  # The complete tokens.
    prefix: str = ""  # The partly typed word after them.

    @classmethod
    def from_text(cls, text: str, complete: bool = False) -> Self:
        """Tokenize `text`. If `complete`, a word that ends the text becomes the prefix."""
        line = _get_last_line(text)
        matches = list(scan_tokens(line))
        tokens = tuple(token for token, _ in matches)
        if complete and matches and matches[-1][1].lastgroup == "word":
            last_match = matches[-1][1]
            if line[last_match.end() :] in ("", "'", "’"):
                return cls(tokens[:-1], line[last_match.start() :])
        return cls(tokens)

    def append_word(self, word: str) -> Draft:
        """Return the draft with `word` in place of the prefix."""
        return Draft((*self.tokens, word))

    def apply_case(self, word: str) -> str:
        """Return `word` with the case and apostrophe style of the prefix, or in sentence case."""
        if "’" in self.prefix:
            word = word.replace("'", "’")
        if self.prefix.isupper() and sum(map(str.isalpha, self.prefix)) > 1:
            return word.upper()
        should_capitalize = self.prefix[0].isupper() if self.prefix else self._is_sentence_start()
        return word.capitalize() if should_capitalize and word.islower() else word

    def _is_sentence_start(self) -> bool:
        tokens = [token for token in self.tokens if token not in _CASE_NEUTRAL_TOKENS]
        return not tokens or tokens[-1] in SENTENCE_ENDS


def _get_last_line(text: str) -> str:
    """The models were trained on each line as a separate message."""
    return text[-MAX_CONTEXT_CHARACTERS:].rpartition("\n")[2]


def get_last_tokens(text: str, count: int) -> str:
    """Return the suffix of `text` that contains its last `count` tokens."""
    line = _get_last_line(text)
    starts = [match.start() for _, match in scan_tokens(line)][-count:]
    return line[starts[0] :].rstrip() if count and starts else ""


def append_text(text: str, addition: str) -> str:
    """Append words or a sentence-final punctuation mark to `text`, with a space where one belongs."""
    if addition in SENTENCE_ENDS:
        return text.rstrip() + addition
    ends_with_opener = text.endswith(("(", "“", ' "')) or text == '"'
    return text + addition if ends_with_opener or not text[-1:].strip() else f"{text} {addition}"


def insert_word(text: str, start: int, word: str) -> str:
    """Replace `text[start:]` by `word`, or append `word`. `start` is `NextWords.start`."""
    return text[:start] + word if start < len(text) else append_text(text, word)
