"""The word-list engine: counts matches in a positive and a negative list."""

import re
from collections.abc import Iterable, Iterator

from nlp.sentiment.types import Label, Sentiment
from nlp.sentiment.words import NEGATION_WINDOW, is_negator
from nlp.text.markup import mask_markup
from nlp.text.span import WeightedSpan

_TOKEN = re.compile(r"(?P<clause_end>[.,;:!?\n])|\w+(?:[-'’*+]+\w+)*\+?")


class LexiconScorer:
    """Scores a text by the mean sign of its listed words. Words in both lists are ignored."""

    def __init__(self, positive_words: Iterable[str], negative_words: Iterable[str]) -> None:
        positive, negative = set(positive_words), set(negative_words)
        self._signs = dict.fromkeys(positive - negative, 1) | dict.fromkeys(negative - positive, -1)

    def score_text(self, text: str) -> Sentiment:
        """Return the score, the matched words and a star rating."""
        matches = tuple(self._iter_matches(text))
        score = sum(span.weight for span in matches) / max(1, len(matches))
        return Sentiment(
            Label.from_score(score, 0), score, highlights=matches, stars=_convert_to_stars(score)
        )

    def _iter_matches(self, text: str) -> Iterator[WeightedSpan]:
        """Yield each listed word, with its sign inverted within `NEGATION_WINDOW` words of a negator."""
        negated_word_count = 0
        for match in _TOKEN.finditer(mask_markup(text)):
            word = match[0].lower().replace("’", "'")
            if sign := self._signs.get(word):
                yield WeightedSpan(*match.span(), -sign if negated_word_count else sign)
            if is_negator(word):
                negated_word_count = NEGATION_WINDOW
            else:
                negated_word_count = 0 if match["clause_end"] else max(0, negated_word_count - 1)


def _convert_to_stars(score: float) -> int:
    """Map five equal intervals of -1 to 1 onto 1 to 5."""
    return 3 + (score > 0.2) + (score > 0.6) - (score < -0.2) - (score < -0.6)
