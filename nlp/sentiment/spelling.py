"""Corrects single-edit typos before tokenization."""

import math
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_lowercase

MIN_WORD_LENGTH = 4
MAX_WORD_LENGTH = 20
MAX_CORRECTION_RANK = 12_000  # Rarer words are accepted as correct, but never proposed.


class SpellingCorrector:
    """Replaces an unknown word with the most frequent known word at Damerau-Levenshtein distance 1."""

    def __init__(self, known_words: Sequence[str]) -> None:
        """`known_words` are lowercase, in descending frequency."""
        self._ranks = {word: rank for rank, word in enumerate(known_words)}
        self._find_correction = lru_cache(maxsize=4096)(self._find_nearest_word)

    def correct_word(self, word: str) -> str:
        """Return the correction of the lowercase `word`, or `word` itself if it is known or has none."""
        is_correctable = MIN_WORD_LENGTH <= len(word) <= MAX_WORD_LENGTH and word.isascii() and word.isalpha()
        return self._find_correction(word) if is_correctable and word not in self._ranks else word

    def _find_nearest_word(self, word: str) -> str:
        """The first letter is never edited: it is rarely mistyped, and it separates many rare words."""
        candidates = set()
        for index in range(1, len(word) + 1):
            prefix, suffix = word[:index], word[index:]
            candidates.add(prefix + suffix[1:])
            candidates.add(prefix + suffix[1:2] + suffix[:1] + suffix[2:])
            candidates.update(
                prefix + letter + rest for letter in ascii_lowercase for rest in (suffix, suffix[1:])
            )
        matches = [match for match in candidates if self._ranks.get(match, math.inf) < MAX_CORRECTION_RANK]
        return min(matches, key=self._ranks.__getitem__, default=word)
