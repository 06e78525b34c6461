"""Binary classification of a text as a pizza request or not."""

from dataclasses import dataclass

import numpy as np

from nlp.odds.features import FloatArray, ParsedRequest

# One indicator feature per set. The embedding captures the subject, and these words the act of asking.
INDICATOR_WORDS = (
    {"i", "i'm", "im", "i've", "i'd", "me", "my", "we", "we're", "us", "our"},
    {"anyone", "someone", "anybody", "somebody"},
    {"please", "pls", "plz", "help", "spare", "send", "appreciate", "appreciated", "grateful"},
    {"need", "needs", "want", "would", "could", "i'd", "wanted", "craving", "asking", "requesting"},
    {"pizza", "pizzas", "pie", "slice"},
    {"hungry", "starving", "broke"},
)
INDICATOR_SCALE = 0.2
REQUEST_TAG_LOGIT = 3.0
# A text over `MAX_TERSE_WORDS` with almost no function words is a keyword list.
FUNCTION_WORDS = {"a", "an", "the", "to", "of", "in", "for", "and", "is", "on", "with", "so", "but"}
MAX_TERSE_WORDS = 25
MIN_FUNCTION_WORD_FRACTION = 0.04


def build_classifier_inputs(request: ParsedRequest) -> FloatArray:
    """Return the embedding of `request`, followed by one indicator per set of `INDICATOR_WORDS`."""
    indicators = [INDICATOR_SCALE * (not words.isdisjoint(request.words)) for words in INDICATOR_WORDS]
    return np.concatenate([request.features.vector, indicators])


@dataclass(frozen=True)
class RequestClassifier:
    """A logistic regression. The field names are the keys of its weight file."""

    weights: FloatArray
    intercept: float

    def is_request(self, request: ParsedRequest) -> bool:
        """Return whether the text asks for pizza."""
        logit = build_classifier_inputs(request) @ self.weights + self.intercept
        logit += REQUEST_TAG_LOGIT * request.has_request_tag
        return bool(logit > 0) and not _is_keyword_list(request.words)


def _is_keyword_list(words: list[str]) -> bool:
    function_word_count = sum(word in FUNCTION_WORDS for word in words)
    return len(words) > MAX_TERSE_WORDS and function_word_count < MIN_FUNCTION_WORD_FRACTION * len(words)
