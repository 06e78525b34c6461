"""The next-word model: suggestions, look-ahead and the probability that the sentence ends."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from nlp.next.community import CommunityAdapter
from nlp.next.draft import MAX_CONTEXT_CHARACTERS, Draft
from nlp.next.language_model import LanguageModel, NextTokenScores
from nlp.next.profanity import ProfanityFilter
from nlp.next.ranking import Ranker
from nlp.next.tokens import ELLIPSIS, EMOJI, END, SENTENCE_ENDS
from nlp.next.types import Engine, NextQuery, NextWords, SentenceEnd, Suggestion
from nlp.next.vocabulary import END_ID, RESERVED_TOKENS
from nlp.text.input_warnings import InputWarning, check_input

MIN_SENTENCE_END_SCORE = 0.1
MIN_LOOK_AHEAD_SCORE = 0.4
MAX_LOOK_AHEAD_WORDS = 4
_PERIOD_ID = RESERVED_TOKENS.index(".")
_STOP_IDS = [RESERVED_TOKENS.index(token) for token in (*SENTENCE_ENDS, ELLIPSIS, EMOJI, END)]


class NextWordModel:
    """The `shipped` language model, optionally adapted to a `community`."""

    def __init__(
        self, shipped: LanguageModel, profanity: ProfanityFilter, community: CommunityAdapter | None = None
    ) -> None:
        self.shipped, self.profanity, self._community = shipped, profanity, community
        self._ranker = Ranker((community or shipped).vocabulary, profanity, shipped.names)

    def predict(self, queries: Sequence[NextQuery]) -> list[NextWords]:
        """Return one result per query."""
        return [self._predict_query(query) for query in queries]

    def rank_words(self, draft: Draft, shipped_prediction: NextTokenScores) -> list[Suggestion]:
        """Rank from precomputed scores, so that retraining runs the LSTM once for all folds."""
        return self._ranker.rank_words(draft, self._apply_community(draft, shipped_prediction))

    def _apply_community(self, draft: Draft, prediction: NextTokenScores) -> NextTokenScores:
        return self._community.adjust_scores(prediction, draft.tokens) if self._community else prediction

    def _predict_query(self, query: NextQuery) -> NextWords:
        draft = Draft.from_text(query.text, query.complete)
        prediction = self._apply_community(draft, self.shipped.score_next_token(draft.tokens, query.engine))
        suggestions = tuple(self._ranker.rank_words(draft, prediction))
        start = len(query.text) - len(draft.prefix)
        continuation = tuple(self._look_ahead(draft, suggestions, query.engine)) if query.look_ahead else ()
        # A draft without words is valid: it may be empty, or start with an emoji or a mention.
        warnings = tuple(
            warning
            for warning in check_input(query.text[-MAX_CONTEXT_CHARACTERS:])
            if warning is not InputWarning.NO_WORDS
        )
        result = NextWords(suggestions, start, then=continuation, warnings=warnings)
        if draft.prefix:
            probability = self._ranker.compute_whole_word_probability(draft.prefix, prediction)
            return replace(result, whole_word_probability=probability)
        total = float(prediction.scores.sum())
        return replace(
            result,
            sentence_end=_predict_sentence_end(draft, prediction),
            stop_probability=float(prediction.scores[_STOP_IDS].sum()) / total,
            period_probability=float(prediction.scores[_PERIOD_ID]) / total,
            message_end_probability=float(prediction.scores[END_ID]) / total,
        )

    def _look_ahead(self, draft: Draft, suggestions: Sequence[Suggestion], engine: Engine) -> Iterator[str]:
        word = _get_confident_word(suggestions)
        for _ in range(MAX_LOOK_AHEAD_WORDS):
            if word is None:
                return
            draft = draft.append_word(word)
            suggestions = self.rank_words(draft, self.shipped.score_next_token(draft.tokens, engine))
            if word := _get_confident_word(suggestions):
                yield word


def _get_confident_word(suggestions: Sequence[Suggestion]) -> str | None:
    if suggestions and suggestions[0].score >= MIN_LOOK_AHEAD_SCORE and not suggestions[0].masked:
        return suggestions[0].word
    return None


def _predict_sentence_end(draft: Draft, prediction: NextTokenScores) -> SentenceEnd | None:
    if not draft.tokens or draft.tokens[-1] in (*SENTENCE_ENDS, ELLIPSIS):
        return None
    score, mark = max((float(prediction.scores[RESERVED_TOKENS.index(mark)]), mark) for mark in SENTENCE_ENDS)
    return SentenceEnd(mark, score) if score >= MIN_SENTENCE_END_SCORE else None
