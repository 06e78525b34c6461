"""The error model: which words a mistyped prefix may be the start of, and how likely each error is."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from nlp.next.ngrams import Scores
from nlp.next.tokens import normalize_word
from nlp.next.vocabulary import TokenIds, Vocabulary

MIN_PREFIX_LENGTH = 2
MIN_EDITED_PREFIX_LENGTH = 3  # A shorter prefix may only lack an apostrophe.
MIN_TWO_ERROR_PREFIX_LENGTH = 5
MIN_MISPLACED_VOWELS_PREFIX_LENGTH = 7
MAX_PREFIX_LENGTH = 30

# The likelihood of one specific error, relative to typing the prefix correctly.
OMITTED_APOSTROPHE = 0.3
WRONG_DOUBLING = 0.015  # Any number of doubled or undoubled letters: "tommorow".
TRANSPOSITION = 0.008
OMITTED_LETTER = 0.006
SIMILAR_LETTER = 0.004  # A substitution of an adjacent key, or of a letter with a similar sound.
UNRELATED_LETTER = 0.0003
MISPLACED_VOWELS = 0.00005  # Any number of wrong vowels in a long word: "restaraunt".
EXTRA_LETTER = 0.001
FIRST_LETTER_FACTOR = 0.2

_KEYBOARD_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_KEYBOARD_DIAGONALS = ("qaz", "wsx", "edc", "rfv", "tgb", "yhn", "ujm", "ik", "ol")
_KEYBOARD_ANTIDIAGONALS = ("wa", "esz", "rdx", "tfc", "ygv", "uhb", "ijn", "okm", "pl")
_SIMILAR_SOUNDS = ("aeiaoeuoiuay", "iy", "kcsz")
_SIMILAR_PAIRS = frozenset(
    pair
    for letters in (*_KEYBOARD_ROWS, *_KEYBOARD_DIAGONALS, *_KEYBOARD_ANTIDIAGONALS, *_SIMILAR_SOUNDS)
    for pair in pairwise(letters + letters[-2::-1])
)
_APOSTROPHE_OR_REPEAT = re.compile(r"'|(.)(?=\1)")
_VOWEL_DELETIONS = str.maketrans("", "", "aeiou")
_MAX_CHARACTER = "\U0010ffff"


def collapse_spelling(word: str) -> str:
    """Remove apostrophes and repeated letters, so that "tommorow" and "tomorrow" are equal."""
    return _APOSTROPHE_OR_REPEAT.sub("", word)


def strip_vowels(word: str) -> str:
    """Collapse the spelling of `word` and remove its vowels, except as its first letter."""
    return word[:1] + collapse_spelling(word)[1:].translate(_VOWEL_DELETIONS)


class _PrefixIndex:
    """Sorted keys, traversed as a trie by binary search."""

    def __init__(self, entries: Iterable[tuple[str, int]]) -> None:
        sorted_entries = sorted(entries)
        self._keys = [key for key, _ in sorted_entries]
        self._ids = np.array([token_id for _, token_id in sorted_entries], np.int64)

    def find_matches(self, prefix: str, *, allow_edit: bool) -> Iterator[tuple[float, TokenIds]]:
        """Yield (likelihood, ids) for the keys that start with `prefix` or with one edit of it."""
        edits = self._generate_edits(prefix) if allow_edit else ()
        for likelihood, candidate in ((1.0, prefix), *edits):
            start = bisect_left(self._keys, candidate)
            if start < len(self._keys) and self._keys[start].startswith(candidate):
                yield (
                    likelihood,
                    self._ids[start : bisect_left(self._keys, candidate + _MAX_CHARACTER, start)],
                )

    def _generate_edits(self, prefix: str) -> Iterator[tuple[float, str]]:
        for index, letter in enumerate(prefix):
            head, tail = prefix[:index], prefix[index + 1 :]
            factor = 1.0 if index else FIRST_LETTER_FACTOR
            yield factor * EXTRA_LETTER, head + tail
            if tail:
                yield factor * TRANSPOSITION, head + tail[0] + letter + tail[1:]
            for intended in self._iter_next_letters(head):
                yield factor * OMITTED_LETTER, head + intended + letter + tail
                likelihood = SIMILAR_LETTER if (letter, intended) in _SIMILAR_PAIRS else UNRELATED_LETTER
                yield factor * likelihood, head + intended + tail

    def _iter_next_letters(self, head: str) -> Iterator[str]:
        index = bisect_left(self._keys, head + "\0")
        while index < len(self._keys) and self._keys[index].startswith(head):
            letter = self._keys[index][len(head)]
            yield letter
            index = bisect_left(self._keys, head + letter + _MAX_CHARACTER, index + 1)


class ErrorModel:
    """Allows missing apostrophes, wrongly doubled letters, and one other edit."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary_size = len(vocabulary)
        entries = vocabulary.list_suggestible_words()
        self._spellings = _PrefixIndex(entries)
        self._contractions = _PrefixIndex(
            (word.replace("'", ""), token_id) for word, token_id in entries if "'" in word
        )
        self._collapsed = _PrefixIndex((collapse_spelling(word), token_id) for word, token_id in entries)
        self._consonants = _PrefixIndex(
            (strip_vowels(word), token_id)
            for word, token_id in entries
            if len(word) >= MIN_MISPLACED_VOWELS_PREFIX_LENGTH
        )

    def compute_likelihoods(self, prefix: str) -> Scores:
        """Return, for each token, the likelihood of typing `prefix` for its start: 1 if it starts so."""
        prefix = normalize_word(prefix)
        is_editable = MIN_EDITED_PREFIX_LENGTH <= len(prefix) <= MAX_PREFIX_LENGTH
        searches = [(1.0, self._spellings.find_matches(prefix, allow_edit=is_editable))]
        if len(prefix) >= MIN_PREFIX_LENGTH:
            searches.append((OMITTED_APOSTROPHE, self._contractions.find_matches(prefix, allow_edit=False)))
        if is_editable:
            collapsed = collapse_spelling(prefix)
            allow_edit = len(collapsed) >= MIN_TWO_ERROR_PREFIX_LENGTH
            searches.append((WRONG_DOUBLING, self._collapsed.find_matches(collapsed, allow_edit=allow_edit)))
        if len(prefix) >= MIN_MISPLACED_VOWELS_PREFIX_LENGTH:
            searches.append(
                (MISPLACED_VOWELS, self._consonants.find_matches(strip_vowels(prefix), allow_edit=False))
            )
        matches = [(factor * likelihood, ids) for factor, search in searches for likelihood, ids in search]
        likelihoods = np.zeros(self._vocabulary_size, np.float32)
        for likelihood, ids in sorted(matches, key=lambda match: match[0]):  # The highest is written last.
            likelihoods[ids] = likelihood
        return likelihoods
