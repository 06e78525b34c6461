"""Detects a sent message that ends in the middle of a phrase."""

import re
from dataclasses import dataclass

from nlp.next.draft import Draft
from nlp.next.tokens import is_word, normalize_word
from nlp.next.types import NextWords

# A message that ends in an ellipsis is unfinished if the product of these powers is under the limit: the
# probability of a period, the probability of the message's end, and its token count. The exponents are the
# coefficients of a logistic regression that separates truncated from finished training messages.
PERIOD_EXPONENT, MESSAGE_END_EXPONENT, LENGTH_EXPONENT = 1.4, 0.22, 0.93
MAX_COMPLETENESS_SCORE = 0.0086
MAX_STOP_PROBABILITY = 0.02  # For a message without an ellipsis.
_NON_FINAL_WORDS = {"the", "a", "an", "my", "your", "our", "their", "of", "with", "and", "because"}
_ELLIPSIS = re.compile(r"\.\s?\.|…")


@dataclass(frozen=True, slots=True)
class IncompleteSentence:
    """A message that may be unfinished, pending the model's check."""

    text: str  # Without the ellipsis.
    token_count: int
    has_ellipsis: bool

    def is_incomplete(self, result: NextWords) -> bool:
        """Return whether a sentence is unlikely to end here. `result` is the prediction for `text`."""
        if result.warnings:
            return False
        if not self.has_ellipsis:
            return result.stop_probability < MAX_STOP_PROBABILITY
        completeness_score: float = (
            result.period_probability**PERIOD_EXPONENT
            * result.message_end_probability**MESSAGE_END_EXPONENT
            * self.token_count**LENGTH_EXPONENT
        )
        return completeness_score < MAX_COMPLETENESS_SCORE


def strip_ellipsis(message: str) -> str:
    """Remove trailing dots and whitespace."""
    return message.rstrip(".… \t\r\n")


def find_incomplete_sentence(message: str) -> IncompleteSentence | None:
    """Return a candidate if `message` ends in an ellipsis or a non-final word. Runs no model."""
    text = strip_ellipsis(message)
    tokens = Draft.from_text(text).tokens
    if sum(map(is_word, tokens)) < 2 or not (is_word(tokens[-1]) and text.endswith(tokens[-1])):
        return None
    suffix = message[len(text) :].strip()
    if _ELLIPSIS.search(suffix):
        return IncompleteSentence(text, len(tokens), has_ellipsis=True)
    # A capital "A" is a grade or a label, not an article.
    if not suffix and normalize_word(tokens[-1]) in _NON_FINAL_WORDS and tokens[-1] != "A":
        return IncompleteSentence(text, len(tokens), has_ellipsis=False)
    return None
