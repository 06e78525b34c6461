"""Two-word proper names, whose capitals the case-insensitive language model cannot see."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from nlp.next.ngrams import Scores
from nlp.next.tokens import is_word, normalize_word
from nlp.next.vocabulary import Vocabulary

NAME_WEIGHT = 0.5


class NameBigram(NamedTuple):
    """A capitalized word that follows another, as "York" follows "New"."""

    first: str  # Normalized.
    second: str  # In its usual case.
    probability: float  # Of `second`, given that `first` is capitalized in the middle of a sentence.
    is_always_name: bool  # Whether `second` is also capitalized after a lowercase `first`.


class NameTable:
    """Raises the probability of the second word of a name, and capitalizes it."""

    def __init__(self, bigrams: Iterable[NameBigram], vocabulary: Vocabulary) -> None:
        self._bigrams: dict[str, dict[int, NameBigram]] = defaultdict(dict)
        for bigram in bigrams:
            self._bigrams[bigram.first][vocabulary.get_id(bigram.second)] = bigram

    def adjust_probabilities(self, probabilities: Scores, tokens: Sequence[str]) -> None:
        """Update `probabilities` in place if the last of `tokens` is capitalized within a sentence."""
        if len(tokens) < 2 or not (tokens[-1].istitle() and is_word(tokens[-2])):
            return
        if bigrams := self._bigrams.get(normalize_word(tokens[-1])):
            additions = [NAME_WEIGHT * bigram.probability for bigram in bigrams.values()]
            probabilities *= 1 - sum(additions)
            probabilities[list(bigrams)] += additions

    def get_spelling(self, tokens: Sequence[str], token_id: int) -> str | None:
        """Return the capitalized form of `token_id` if it completes a name after `tokens`."""
        bigram = self._bigrams.get(normalize_word(tokens[-1]), {}).get(token_id) if tokens else None
        return bigram.second if bigram and (bigram.is_always_name or tokens[-1].istitle()) else None
