"""Learns a community's words and n-grams from plain text. The LSTM is unchanged."""

import random
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from common.errors import UserError
from common.files import Row
from common.files.values import parse_text
from models.evaluation.metrics import Metric, Outcomes, compute_hit_rate
from models.next.community import pack_community
from models.next.load import COMMUNITY_FILE, load_community, load_model
from models.retraining.contract import Example, Fields, Files, Retrainer
from models.weights import Weights
from nlp.next.draft import Draft
from nlp.next.language_model import LanguageModel, NextTokenScores
from nlp.next.model import NextWordModel
from nlp.next.ngrams import Scores
from nlp.next.tokens import is_word, normalize_word, scan_tokens, tokenize_text
from nlp.next.types import SUGGESTION_COUNT, Engine
from nlp.next.vocabulary import RESERVED_TOKENS, TokenIds
from nlp.text.input_warnings import InputWarning, check_input

MAX_TEST_POSITIONS = 10_000  # Over all rows. More would narrow the interval by under one point.
STORED_SCORE_COUNT = 500  # Per position. Lower scores cannot reach the top five.


@dataclass(frozen=True, slots=True)
class ScoredPosition:
    """A word to predict, with the shipped model's highest scores for its context."""

    draft: Draft
    expected_word: str
    ids: TokenIds
    scores: Scores

    @classmethod
    def from_context(cls, shipped: LanguageModel, context: str, word: str) -> Self:
        """Run `shipped` on `context`, the text before `word`."""
        draft = Draft.from_text(context)
        scores = shipped.score_next_token(draft.tokens, Engine.MIXED).scores
        top_ids = np.argpartition(-scores, STORED_SCORE_COUNT)[:STORED_SCORE_COUNT]
        ids = np.union1d(top_ids, range(len(RESERVED_TOKENS)))
        return cls(draft, normalize_word(word), ids, scores[ids])

    def restore_scores(self, vocabulary_size: int) -> NextTokenScores:
        """Return the full distribution, with the discarded probability mass spread uniformly."""
        residual = max(0.0, 1 - float(self.scores.sum()))
        scores = np.full(vocabulary_size, residual / vocabulary_size, np.float32)
        scores[self.ids] = self.scores
        return NextTokenScores(Engine.MIXED, scores)


@dataclass(frozen=True, slots=True)
class EncodedText:
    """One row: the tokens of each line, and the sampled positions."""

    lines: list[list[str]]
    positions: list[ScoredPosition]


class NextRetrainer(Retrainer[None, EncodedText]):
    """Fits a `CommunityAdapter`, and scores it on a sample of word positions."""

    metric = Metric("Next word among five", compute_hit_rate)
    baseline_name = "Always the five commonest words"

    def __init__(self, shipped: Weights) -> None:
        super().__init__(shipped)
        model = load_model(shipped)
        self._language_model, self._profanity = model.shipped, model.profanity
        self._positions_per_row = float(MAX_TEST_POSITIONS)

    def inspect_rows(self, rows: Sequence[Row]) -> None:
        self._positions_per_row = MAX_TEST_POSITIONS / max(len(rows), 1)

    def parse_example(self, fields: Fields) -> Example[None]:
        text = parse_text(fields.get("text"))
        if sum(map(is_word, tokenize_text(text))) < 2:
            raise UserError("The text has fewer than two words.")
        if InputWarning.NOT_ENGLISH in check_input(text):
            raise UserError("The text does not appear to be English.")
        return Example(text, None)

    def encode_examples(self, examples: Sequence[Example[None]]) -> list[EncodedText]:
        return [self._encode_text(example.text) for example in examples]

    def _encode_text(self, text: str) -> EncodedText:
        words = [(token, match.start()) for token, match in scan_tokens(text) if is_word(token)][1:]
        rng = random.Random(text)
        positions = [
            ScoredPosition.from_context(self._language_model, text[:start], word)
            for word, start in rng.sample(words, min(len(words), int(self._positions_per_row + rng.random())))
        ]
        return EncodedText(
            [tokens for line in text.splitlines() if (tokens := tokenize_text(line))], positions
        )

    def fit(self, rows: Sequence[EncodedText]) -> Files:
        lines = [line for row in rows for line in row.lines]
        return {COMMUNITY_FILE: pack_community(self._language_model.vocabulary, lines)}

    def score_model(self, weights: Weights, rows: Sequence[EncodedText]) -> Outcomes:
        model = NextWordModel(
            self._language_model, self._profanity, load_community(weights, self._language_model)
        )

        def suggest_words(position: ScoredPosition) -> list[str]:
            prediction = position.restore_scores(len(self._language_model.vocabulary))
            return [
                normalize_word(suggestion.word) for suggestion in model.rank_words(position.draft, prediction)
            ]

        return _count_hits(rows, suggest_words)

    def score_baseline(self, train_rows: Sequence[EncodedText], test_rows: Sequence[EncodedText]) -> Outcomes:
        counts = Counter(
            normalize_word(token)
            for row in train_rows
            for line in row.lines
            for token in line[1:]
            if is_word(token)
        )
        top_words = dict(counts.most_common(SUGGESTION_COUNT))
        return _count_hits(test_rows, lambda _: top_words)

    def describe_weights(self, weights: Weights) -> str:
        count = len(weights.read_arrays(COMMUNITY_FILE)["words"])
        return f"It knows {count:,} new {'word' if count == 1 else 'words'}."


def _count_hits(
    rows: Sequence[EncodedText], suggest_words: Callable[[ScoredPosition], Collection[str]]
) -> Outcomes:
    hits = [[position.expected_word in suggest_words(position) for position in row.positions] for row in rows]
    return np.array([(sum(row), len(row)) for row in hits], np.float64)
