"""Selects the suggestions by combining the language model's scores with the error model's likelihoods."""

from functools import cached_property

import numpy as np

from nlp.next.correction import ErrorModel
from nlp.next.draft import Draft
from nlp.next.language_model import NextTokenScores
from nlp.next.names import NameTable
from nlp.next.ngrams import Scores
from nlp.next.profanity import ProfanityFilter, mask_word
from nlp.next.tokens import normalize_word
from nlp.next.types import SUGGESTION_COUNT, Suggestion
from nlp.next.vocabulary import NAME_ID, UNKNOWN_ID, TokenIds, Vocabulary

CANDIDATE_COUNT = 30  # Enough for `SUGGESTION_COUNT` words after profanity is removed.
MAX_MASKED_SUGGESTIONS = 2
MAX_CORRECTION_RATIO = 0.5  # Of a correction's score to that of a correctly spelled word that it replaces.
UNKNOWN_WORD_LETTER_PROBABILITY = 1 / 15


class Ranker:
    """Matches the prefix, masks profanity and applies case."""

    def __init__(self, vocabulary: Vocabulary, profanity: ProfanityFilter, names: NameTable) -> None:
        self._vocabulary, self._profanity, self._names = vocabulary, profanity, names

    @cached_property
    def _error_model(self) -> ErrorModel:
        return ErrorModel(self._vocabulary)

    def rank_words(self, draft: Draft, prediction: NextTokenScores) -> list[Suggestion]:
        """Return the top `SUGGESTION_COUNT` insertable words, with the masked words that rank among them."""
        prefix = normalize_word(draft.prefix)
        ids, scores = self._score_candidates(prefix, prediction.scores)
        if len(ids) > CANDIDATE_COUNT:
            indices = np.argpartition(-scores, CANDIDATE_COUNT)[:CANDIDATE_COUNT]
            ids, scores = ids[indices], scores[indices]
        suggestions: list[Suggestion] = []
        remaining_slots = {False: SUGGESTION_COUNT, True: MAX_MASKED_SUGGESTIONS}
        for negated_score, token_id in sorted(zip((-scores).tolist(), ids.tolist(), strict=True)):
            if not (remaining_slots[False] and negated_score):
                break
            spelling = (
                self._names.get_spelling(draft.tokens, token_id) or self._vocabulary.spellings[token_id]
            )
            word, masked = draft.apply_case(spelling), spelling in self._profanity
            # The prefix itself saves no keystrokes, so it is listed only if it ranks first.
            is_redundant = bool(suggestions) and normalize_word(word) == prefix
            is_profane_correction = masked and not normalize_word(word).startswith(prefix)
            if remaining_slots[masked] and not (is_redundant or is_profane_correction):
                remaining_slots[masked] -= 1
                label = mask_word(word) if masked else word
                suggestions.append(Suggestion(label, -negated_score, prediction.get_source(token_id), masked))
        return suggestions

    def _score_candidates(self, prefix: str, token_scores: Scores) -> tuple[TokenIds, Scores]:
        """Return the candidate ids and their posterior probabilities given the normalized `prefix`."""
        if not prefix:
            ids = self._vocabulary.find_by_prefix("")
            return ids, token_scores[ids]
        likelihoods = self._error_model.compute_likelihoods(prefix)
        ids = np.flatnonzero(likelihoods > 0)
        scores, is_correction = token_scores[ids] * likelihoods[ids], likelihoods[ids] < 1
        if self._vocabulary.is_suggestible(prefix) and is_correction.any():
            # A correctly spelled word is never outranked by a replacement.
            limit = MAX_CORRECTION_RATIO * float(token_scores[self._vocabulary.get_id(prefix)])
            if (max_score := float(scores[is_correction].max())) > limit:
                scores[is_correction] *= limit / max_score
        # The prefix may also be the start of a word outside the vocabulary.
        unknown_score = float(token_scores[[UNKNOWN_ID, NAME_ID]].sum())
        total = float(scores.sum()) + unknown_score * UNKNOWN_WORD_LETTER_PROBABILITY ** len(prefix)
        return ids, scores / (total or 1)

    def compute_whole_word_probability(self, prefix: str, prediction: NextTokenScores) -> float:
        """Return the probability that `prefix` is a complete word rather than the start of a longer one."""
        prefix_id = self._vocabulary.get_id(prefix)
        whole_score = float(prediction.scores[prefix_id]) if prefix in self._vocabulary else 0.0
        ids = self._vocabulary.find_by_prefix(prefix)
        longer_score = float(prediction.scores[ids[ids != prefix_id]].sum())
        return whole_score / (whole_score + longer_score) if longer_score else 1.0
