"""The document-term matrix of content words."""

from collections import Counter
from collections.abc import Iterable, Set
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from nlp.arrays import Sparse
from nlp.topics.words import iter_content_runs, normalize_word


@dataclass(frozen=True)
class TermMatrix:
    """Term counts with one row per text. A word and its plural are one term."""

    counts: Sparse
    spellings: list[str]  # The most frequent spelling of each term.
    columns: dict[str, int]  # By normalized word.

    @property
    def presence(self) -> Sparse:
        """`counts`, with 1 in place of every positive count."""
        return self.counts.sign()

    def select_rows(self, rows: list[int]) -> TermMatrix:
        """Return the matrix of the texts at `rows`, with the same columns."""
        return replace(self, counts=self.counts[rows])


def count_terms(texts: Iterable[str]) -> TermMatrix:
    """Count the content words of each of `texts`."""
    spelling_ids: dict[str, int] = {}
    occurrences: list[int] = []
    row_ends = [0]
    for text in texts:
        words = (span.extract_text(text) for run in iter_content_runs(text) for span in run)
        occurrences += (spelling_ids.setdefault(word, len(spelling_ids)) for word in words)
        row_ends.append(len(occurrences))

    vocabulary = set(map(normalize_word, spelling_ids))
    terms: dict[str, int] = {}
    columns = {
        word: terms.setdefault(_to_singular(word, vocabulary), len(terms)) for word in sorted(vocabulary)
    }
    spelling_columns = np.array([columns[normalize_word(word)] for word in spelling_ids], np.intp)
    counts = csr_array(
        (np.ones(len(occurrences), np.float32), spelling_columns[occurrences], row_ends),
        shape=(len(row_ends) - 1, len(terms)),
    )
    counts.sum_duplicates()

    frequencies, spellings = Counter(occurrences), list(spelling_ids)
    rarest_first = sorted(frequencies, key=lambda index: (frequencies[index], spellings[index]))
    top_spellings = {int(spelling_columns[index]): spellings[index] for index in rarest_first}
    return TermMatrix(counts, [top_spellings[column] for column in range(len(terms))], columns)


def _to_singular(word: str, vocabulary: Set[str]) -> str:
    """Strip a plural suffix only if the singular is in `vocabulary`, so "physics" and "Texas" are kept."""
    for plural, singular in (("ies", "y"), ("s", ""), ("es", "")):
        stem = word.removesuffix(plural) + singular
        if word.endswith(plural) and len(stem) > 2 and stem in vocabulary:
            return stem
    return word
