"""Linear classifiers on the encoder's pooled vector. Their field names are the keys of the weight files."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nlp.sentiment.encoder import Floats
from nlp.sentiment.types import Emotion, Label, LabelDistribution, Sentiment

MAX_EMOTIONS = 3
_NEUTRAL_PROBABILITIES = np.array([label is Label.NEUTRAL for label in Label], np.float32)
_POSITIVE_EMOTIONS = frozenset({
    "admiration", "amusement", "approval", "caring", "desire", "excitement",
    "gratitude", "joy", "love", "optimism", "pride", "relief",
})  # fmt: skip
_NEGATIVE_EMOTIONS = frozenset({
    "anger", "annoyance", "disappointment", "disapproval", "disgust", "embarrassment",
    "fear", "grief", "nervousness", "remorse", "sadness",
})  # fmt: skip
_CONTRADICTORY_EMOTIONS = {
    Label.NEGATIVE: _POSITIVE_EMOTIONS,
    Label.NEUTRAL: frozenset[str](),
    Label.POSITIVE: _NEGATIVE_EMOTIONS,
}


@dataclass(frozen=True)
class SentimentHead:
    """Softmax classifier over `Label`."""

    weight: Floats  # One column per label.
    bias: Floats

    @property
    def polarity_direction(self) -> Floats:
        """The weights of the log-odds of positive against negative."""
        return self.weight[:, -1] - self.weight[:, 0]

    def predict_probabilities(self, vectors: Floats) -> Floats:
        """Return each label's probability. The zero vector, of a text without tokens, is neutral."""
        # Not scipy.special.softmax: importing SciPy would add to the start-up time of every CLI call.
        logits = vectors @ self.weight + self.bias
        probabilities = np.exp(logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True))
        return np.where(vectors.any(axis=-1, keepdims=True), probabilities, _NEUTRAL_PROBABILITIES)

    def score_vector(self, vector: Floats, inverted_fraction: float = 0.0) -> Sentiment:
        """Return the most probable label, with the score P(positive) - P(negative).

        `inverted_fraction` of the positive probability is counted as negative, for a sarcastic text.
        """
        negative, neutral, positive = self.predict_probabilities(vector).tolist()
        inverted = inverted_fraction * positive
        distribution = LabelDistribution(negative + inverted, neutral, positive - inverted)
        label = max(Label, key=distribution.get_value)
        return Sentiment(label, distribution.positive - distribution.negative, distribution)


@dataclass(frozen=True)
class EmotionHead:
    """One logistic classifier per GoEmotions label."""

    names: NDArray[np.str_]
    weight: Floats
    bias: Floats
    threshold: Floats  # Minimum probability of a reported emotion.

    def predict_probabilities(self, vectors: Floats) -> Floats:
        """Return the probability of each of `names`."""
        return _compute_sigmoid(vectors @ self.weight + self.bias)

    def select_emotions(self, vector: Floats, label: Label) -> tuple[Emotion, ...]:
        """Return up to `MAX_EMOTIONS` emotions that reach `threshold` and do not contradict `label`."""
        probabilities = self.predict_probabilities(vector)
        emotions = [
            Emotion(name, float(probabilities[index]))
            for index in np.flatnonzero(probabilities >= self.threshold)
            if (name := str(self.names[index])) != "neutral" and name not in _CONTRADICTORY_EMOTIONS[label]
        ]
        return tuple(sorted(emotions, key=lambda emotion: -emotion.probability)[:MAX_EMOTIONS])


@dataclass(frozen=True)
class SarcasmHead:
    """Logistic classifier for sarcasm and irony."""

    weight: Floats
    bias: Floats

    def predict_probability(self, vector: Floats) -> float:
        """Return the probability that the text of `vector` is sarcastic."""
        return float(_compute_sigmoid(vector @ self.weight + self.bias))


def _compute_sigmoid(logits: Floats) -> Floats:
    probabilities: Floats = 1 / (1 + np.exp(-logits))
    return probabilities
