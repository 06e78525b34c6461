"""The mapping between words and token ids."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from nlp.next.tokens import END, NAME, PLACEHOLDERS, PUNCTUATION, START, UNKNOWN, normalize_word

TokenIds = NDArray[np.int64]
RESERVED_TOKENS = (*PLACEHOLDERS, *PUNCTUATION)
START_ID, END_ID, UNKNOWN_ID, NAME_ID = map(RESERVED_TOKENS.index, (START, END, UNKNOWN, NAME))


class Vocabulary:
    """`words` have their mid-sentence case ("the", "Monday"). `excluded_words` are never suggested."""

    def __init__(self, words: Sequence[str], excluded_words: Collection[str] = ()) -> None:
        self.words, self.excluded_words = words, frozenset(excluded_words)
        self.spellings = (*RESERVED_TOKENS, *words)
        self._ids = {normalize_word(spelling): index for index, spelling in enumerate(self.spellings)}
        self._sorted_words = sorted(normalize_word(word) for word in words if word not in self.excluded_words)
        self._sorted_ids = np.array([self._ids[word] for word in self._sorted_words], np.int64)

    def __len__(self) -> int:
        return len(self.spellings)

    def __contains__(self, token: str) -> bool:
        return normalize_word(token) in self._ids

    def append_words(self, words: Sequence[str]) -> Vocabulary:
        """Return a new vocabulary in which `words` have the ids after the existing ones."""
        return Vocabulary([*self.words, *words], self.excluded_words)

    def is_suggestible(self, word: str) -> bool:
        """Return whether `word` is in the vocabulary and not excluded."""
        return word in self and self.spellings[self.get_id(word)] not in self.excluded_words

    def list_suggestible_words(self) -> list[tuple[str, int]]:
        """Return each suggestible word, normalized, with its id."""
        return list(zip(self._sorted_words, self._sorted_ids.tolist(), strict=True))

    def get_id(self, token: str) -> int:
        """Return the id of `token`. An unknown token maps to `NAME_ID` if capitalized, else `UNKNOWN_ID`."""
        return self._ids.get(normalize_word(token), NAME_ID if token.istitle() else UNKNOWN_ID)

    def encode_context(self, tokens: Iterable[str]) -> list[int]:
        """Return the ids of an unfinished message, after `START_ID`."""
        return [START_ID, *map(self.get_id, tokens)]

    def encode_message(self, tokens: Iterable[str]) -> list[int]:
        """Return the ids of a complete message, between `START_ID` and `END_ID`."""
        return [*self.encode_context(tokens), END_ID]

    def find_by_prefix(self, prefix: str) -> TokenIds:
        """Return the ids of the suggestible words that start with `prefix`, ignoring case."""
        prefix = normalize_word(prefix)
        start, end = (bisect_left(self._sorted_words, prefix + suffix) for suffix in ("", "\U0010ffff"))
        return self._sorted_ids[start:end]
