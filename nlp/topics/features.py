"""The topic head's inputs: the embedding, the guide's log-probabilities, and word and slang indicators."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax, softmax

from nlp.encoder import Vectors
from nlp.topics.slang import JARGON_TOPICS, SLANG_PATTERNS, compute_slang_features

_TOKEN = re.compile(r"\w+|[^\w\s]")
# The jargon classifier mistakes unfamiliar names for those of games.
_NAME_OR_HASHTAG = re.compile(r"#\w|\S\s+\W?[A-Z][a-z]")
# Scales relative to the unit-length embedding, so that one L2 penalty suits all columns.
GUIDE_SCALE = 0.05
WORD_INDICATOR_SCALE = 0.7
MAX_SLANG_TEXT_WORDS = 12  # A longer text has enough context for the other features.
MIN_JARGON_PROBABILITY = 0.5


def extract_tokens(text: str) -> set[str]:
    """Return the distinct lowercase words and punctuation marks of `text`."""
    return set(_TOKEN.findall(text.lower()))


@dataclass(frozen=True)
class Featurizer:
    """The field names are the keys of its weight file.

    The guide is a weakly supervised topic classifier. `words` are frequent tokens such as "I" and "#",
    which indicate a style that the embedding does not capture. The jargon classifier extends the jargon
    patterns to texts that they miss.
    """

    guide_coefficients: Vectors
    guide_intercepts: Vectors
    words: Sequence[str]
    jargon_coefficients: Vectors  # One row per topic of `JARGON_TOPICS`, then one for any other text.
    jargon_intercepts: Vectors

    def compute_features(self, text: str, embedding: Vectors) -> Vectors:
        """Return the features of `text`: its `embedding` first, and the slang indicators last."""
        log_probabilities = log_softmax(self.guide_coefficients @ embedding + self.guide_intercepts)
        guide_features = GUIDE_SCALE * (log_probabilities + np.log(len(log_probabilities)))
        tokens = extract_tokens(text)
        indicators = np.array([word in tokens for word in self.words], np.float32)
        word_features = indicators * (WORD_INDICATOR_SCALE / max(float(indicators.sum()), 1) ** 0.5)
        slang_features = self._compute_slang_features(text, embedding)
        return np.concatenate([embedding, guide_features, word_features, slang_features], dtype=np.float32)

    def _compute_slang_features(self, text: str, embedding: Vectors) -> Vectors:
        if len(text.split()) > MAX_SLANG_TEXT_WORDS:
            return np.zeros(len(SLANG_PATTERNS), np.float32)
        features = compute_slang_features(text)
        if not (features[: len(JARGON_TOPICS)].any() or _NAME_OR_HASHTAG.search(text)):
            probabilities = softmax(self.jargon_coefficients @ embedding + self.jargon_intercepts)
            features[: len(JARGON_TOPICS)] = probabilities[:-1] > MIN_JARGON_PROBABILITY
        return features
