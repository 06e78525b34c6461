"""Detects short reactions that have no subject, such as "that goes so hard"."""

from collections.abc import Sequence
from dataclasses import dataclass

from nlp.encoder import Vectors
from nlp.topics.slang import has_jargon, is_only_slang

MAX_REACTION_WORDS = 8


@dataclass(frozen=True)
class SubjectClassifier:
    """A logistic regression on the embedding. The field names are the keys of its weight file."""

    coefficients: Vectors
    intercept: float
    labels: Sequence[str]  # The topics that it was trained against. It cannot judge a label outside them.

    def has_subject(self, text: str, embedding: Vectors) -> bool:
        """Return False if `text` is short, has no jargon, and is pure slang or classified as a reaction."""
        if len(text.split()) > MAX_REACTION_WORDS or has_jargon(text):
            return True
        return not is_only_slang(text) and bool(self.coefficients @ embedding + self.intercept > 0)
