"""Tokenization, terms and n-grams for the report."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence, Set
from functools import lru_cache
from pathlib import Path

from nltk.stem.snowball import EnglishStemmer

from nlp.odds.preprocessing import WORD, mask_edit_notes, mask_forum_markup, normalize_text
from nlp.odds.types import OddsQuery

type Sentences = list[list[str]]

# Function words only. scikit-learn's list also has "bill", "empty" and "please", which matter here.
STOP_WORDS = frozenset(Path(__file__).with_name("stop_words.txt").read_text("utf-8").split())

_stem_word: Callable[[str], str] = lru_cache(100_000)(EnglishStemmer().stem)
_SENTENCE_END = re.compile(r"[.!?;:\n()]+")
_IRREGULAR_CONTRACTIONS = {
    "can't": "can not",
    "cant": "can not",
    "cannot": "can not",
    "won't": "will not",
    "shan't": "shall not",
    "ain't": "is not",
    "let's": "let us",
    "dont": "do not",
    "didnt": "did not",
    "im": "i am",
    "ive": "i have",
    **{f"{word}'s": f"{word} is" for word in ("it", "he", "she", "that", "there", "here", "what", "who")},
}
_CONTRACTION_SUFFIXES = {
    "n't": " not",
    "'m": " am",
    "'re": " are",
    "'ve": " have",
    "'ll": " will",
    "'d": " would",
    "'s": "",
}
_CONTRACTION_SUFFIX = re.compile("|".join(f"{suffix}$" for suffix in _CONTRACTION_SUFFIXES))


def get_plain_text(query: OddsQuery) -> str:
    """Return the title and the body, with edit notes and markup masked."""
    return mask_forum_markup(mask_edit_notes(query))


def tokenize_sentences(text: str) -> Sentences:
    """Split `text` into sentences of lowercase words, with contractions expanded."""
    return [
        [token for word in words for token in _expand_contraction(word).split()]
        for sentence in _SENTENCE_END.split(normalize_text(text))
        if (words := WORD.findall(sentence))
    ]


def extract_terms(sentences: Sentences) -> set[str]:
    """Return the distinct words that are not stop words."""
    return {word for sentence in sentences for word in sentence} - STOP_WORDS


class StemmedNgrams:
    """The n-grams of Porter2 stems in each request, for n equal to `order`."""

    def __init__(self, requests: Sequence[Sentences], order: int, *, keep_stop_words: bool) -> None:
        self._requests, self._order = requests, order
        self._ignored_words = frozenset[str]() if keep_stop_words else STOP_WORDS

    def iter_ngrams(self, index: int) -> Iterator[str]:
        """Yield the stemmed n-grams of request `index`."""
        return (stems for stems, _ in self._iter_occurrences(self._requests[index]))

    def find_surface_forms(self, ngrams: Set[str]) -> dict[str, str]:
        """Map each of the stemmed `ngrams` to its most frequent unstemmed form."""
        counts = Counter(
            (stems, " ".join(words))
            for request in self._requests
            for stems, words in self._iter_occurrences(request)
            if stems in ngrams
        )
        return dict(pair for pair, _ in reversed(counts.most_common()))

    def _iter_occurrences(self, sentences: Sentences) -> Iterator[tuple[str, list[str]]]:
        for sentence in sentences:
            words = [word for word in sentence if word not in self._ignored_words]
            stems = list(map(_stem_word, words))
            for start in range(len(words) - self._order + 1):
                yield " ".join(stems[start : start + self._order]), words[start : start + self._order]


def _expand_contraction(word: str) -> str:
    if word in _IRREGULAR_CONTRACTIONS:
        return _IRREGULAR_CONTRACTIONS[word]
    return (
        _CONTRACTION_SUFFIX.sub(lambda match: _CONTRACTION_SUFFIXES[match[0]], word) if "'" in word else word
    )
