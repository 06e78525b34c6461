"""The VADER engine (Hutto and Gilbert 2014), in time linear in the text's length."""

from statistics import fmean
from types import SimpleNamespace
from typing import Any, override

from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from nlp.sentiment.sentences import split_sentences
from nlp.sentiment.types import Label, LabelDistribution, Sentiment

NEUTRAL_THRESHOLD = 0.05  # The value that VADER's authors recommend.
_CONTEXT_WORDS = 3  # Maximum distance, in words, that a VADER rule inspects.


class _LinearAnalyzer(SentimentIntensityAnalyzer):  # type: ignore[misc]  # The library has no types.
    @override
    def sentiment_valence(
        self, valence: float, sentitext: Any, item: str, i: int, sentiments: list[float]
    ) -> Any:
        """Pass only the context window, because the library copies its input for each lexicon word."""
        start = max(0, i - _CONTEXT_WORDS)
        context = SimpleNamespace(
            words_and_emoticons=sentitext.words_and_emoticons[start : i + _CONTEXT_WORDS + 1],
            is_cap_diff=sentitext.is_cap_diff,
        )
        return super().sentiment_valence(valence, context, item, i - start, sentiments)

    @staticmethod
    @override
    def _but_check(words_and_emoticons: list[str], sentiments: list[float]) -> list[float]:
        """Apply the library's contrast rule without its linear search per word."""
        words = [word.lower() for word in words_and_emoticons]
        if "but" not in words:
            return sentiments
        contrast_index = words.index("but")
        return [
            valence * (0.5 if index < contrast_index else 1.5) for index, valence in enumerate(sentiments)
        ]


class VaderScorer:
    """Scores the whole text or, with `by_sentence`, averages the scores of its sentences."""

    def __init__(self, *, by_sentence: bool = False) -> None:
        self._analyzer = _LinearAnalyzer()
        self._by_sentence = by_sentence

    def score_text(self, text: str) -> Sentiment:
        """Return the compound score, and the negative, neutral and positive proportions."""
        sentences = [span.extract_text(text) for span in split_sentences(text)] if self._by_sentence else []
        scores = [self._analyzer.polarity_scores(part) for part in sentences or [text]]
        compound, *proportions = (
            fmean(part[key] for part in scores) for key in ("compound", "neg", "neu", "pos")
        )
        return Sentiment(
            Label.from_score(compound, NEUTRAL_THRESHOLD), compound, LabelDistribution(*proportions)
        )
