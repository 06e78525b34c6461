"""Adapts the shipped model's scores to one community's words and n-grams."""

from collections.abc import Sequence

from nlp.next.language_model import LanguageModel, NextTokenScores
from nlp.next.ngrams import NgramTable, blend_scores, compute_stupid_backoff, interpolate_counts, pad_scores
from nlp.next.types import Engine
from nlp.next.vocabulary import NAME_ID, UNKNOWN_ID, Vocabulary

COMMUNITY_WEIGHT = 0.6
PRIOR_COUNT = 10
SMOOTHING_COUNT = 3
RATIO_EXPONENT = 0.5  # Applied to a word's observed count over its expected count.


class CommunityAdapter:
    """Rescales unigrams and interpolates n-grams. `table` uses the ids of the extended `vocabulary`."""

    def __init__(self, shipped: LanguageModel, vocabulary: Vocabulary, table: NgramTable) -> None:
        self.vocabulary, self._table = vocabulary, table
        self._shipped_size = size = len(shipped.vocabulary)
        self._frequencies = table.get_unigram_frequencies(len(vocabulary))
        counts = self._frequencies * table.token_count
        expected_counts = shipped.table.get_unigram_frequencies(size) * table.token_count
        # The shipped model maps new words to the unknown and name tokens, whose probability they divide.
        unknown_count = counts[size:].sum() + counts[UNKNOWN_ID] + counts[NAME_ID]
        expected_unknown_count = expected_counts[UNKNOWN_ID] + expected_counts[NAME_ID]
        self._new_word_fractions = counts[size:] / max(unknown_count, 1)
        ratios = (counts[:size] + SMOOTHING_COUNT) / (expected_counts + SMOOTHING_COUNT)
        self._scales = pad_scores(ratios, len(vocabulary))
        self._scales[size:] = (unknown_count + SMOOTHING_COUNT) / (expected_unknown_count + SMOOTHING_COUNT)
        self._scales **= RATIO_EXPONENT

    def adjust_scores(self, shipped: NextTokenScores, tokens: Sequence[str]) -> NextTokenScores:
        """Return scores over the extended vocabulary, given the `shipped` model's after `tokens`."""
        successors = list(self._table.iter_successors(self.vocabulary.encode_context(tokens)))
        scores = pad_scores(shipped.scores, len(self.vocabulary))
        if shipped.engine is Engine.BACKOFF:
            community_scores = compute_stupid_backoff(self._frequencies, successors)
        else:
            scores[self._shipped_size :] = (scores[UNKNOWN_ID] + scores[NAME_ID]) * self._new_word_fractions
            scores *= self._scales
            scores /= scores.sum()
            community_scores = interpolate_counts(scores, successors, PRIOR_COUNT)
        scores = blend_scores(scores, community_scores, COMMUNITY_WEIGHT)
        return NextTokenScores(shipped.engine, scores, [*shipped.successors, *successors])
