"""The shipped language model: an LSTM, an n-gram table and a cache of the draft's own words."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nlp.next.names import NameTable
from nlp.next.ngrams import (
    NgramTable,
    Scores,
    SuccessorCounts,
    blend_scores,
    compute_stupid_backoff,
    interpolate_counts,
)
from nlp.next.types import Engine, Source
from nlp.next.vocabulary import RESERVED_TOKENS, Vocabulary
from nlp.onnx import open_onnx_session

MAX_CONTEXT_TOKENS = 24
NGRAM_WEIGHT = 0.2
PRIOR_COUNT = 3
CACHE_WEIGHT = 0.02
MIN_SOURCE_FRACTION = 0.5  # An n-gram is a word's source if its frequency exceeds this fraction of the score.


@dataclass(frozen=True, slots=True)
class NextTokenScores:
    """A score for every token in the vocabulary, with the n-gram counts that contributed."""

    engine: Engine
    scores: Scores
    successors: Sequence[SuccessorCounts] = ()

    def get_source(self, token_id: int) -> Source:
        """Return the order of the longest n-gram that supports `token_id`, or "neural"."""
        threshold = MIN_SOURCE_FRACTION * float(self.scores[token_id])
        orders = [
            entry.order for entry in self.successors if entry.get_relative_frequency(token_id) > threshold
        ]
        if orders:
            return max(orders)
        return "neural" if self.engine is Engine.MIXED else 1


class LanguageModel:
    """Scores the next token of a context."""

    def __init__(self, vocabulary: Vocabulary, table: NgramTable, names: NameTable, lstm_path: Path) -> None:
        self.vocabulary, self.table, self.names = vocabulary, table, names
        self._lstm = open_onnx_session(lstm_path)

    def score_next_token(self, tokens: Sequence[str], engine: Engine) -> NextTokenScores:
        """Return the scores after `tokens`. They are probabilities only with `Engine.MIXED`."""
        context = self.vocabulary.encode_context(tokens)
        successors = list(self.table.iter_successors(context))
        if engine is Engine.BACKOFF:
            frequencies = self.table.get_unigram_frequencies(len(self.vocabulary))
            return NextTokenScores(engine, compute_stupid_backoff(frequencies, successors), successors)
        neural = self._lstm.run(None, {"ids": np.array(context[-MAX_CONTEXT_TOKENS:], np.int64)})[0]
        probabilities = blend_scores(
            neural, interpolate_counts(neural, successors, PRIOR_COUNT), NGRAM_WEIGHT
        )
        if word_ids := [token_id for token_id in context if token_id >= len(RESERVED_TOKENS)]:
            probabilities *= 1 - CACHE_WEIGHT
            np.add.at(probabilities, word_ids, CACHE_WEIGHT / len(word_ids))
        self.names.adjust_probabilities(probabilities, tokens)
        return NextTokenScores(engine, probabilities, successors)
