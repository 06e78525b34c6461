"""Multi-label topic classification of one message, and zero-shot ranking of a user's labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import expit, softmax

from nlp.encoder import Encoder, Vectors
from nlp.text.input_warnings import InputWarning, check_input
from nlp.text.markup import mask_markup
from nlp.topics.features import Featurizer
from nlp.topics.phrases import extract_key_phrases
from nlp.topics.subject import SubjectClassifier
from nlp.topics.types import Topics, TopicsQuery

# If no label reaches its threshold, the result has the `NO_TOPIC` warning.
MIN_TOPIC_PROBABILITY = 0.15
MIN_LABEL_SIMILARITY = 0.1  # An unrelated label has a cosine of about 0.05.
INVERSE_TEMPERATURE = 20  # Calibrates the softmax over cosine similarities.


@dataclass(frozen=True)
class Head:
    """One logistic regression per label. The field names are the keys of its weight file."""

    labels: tuple[str, ...]
    coefficients: Vectors  # One row per label.
    intercepts: Vectors

    def compute_logits(self, features: Vectors) -> Vectors:
        """Return the log-odds of each label."""
        logits: Vectors = features @ self.coefficients.T + self.intercepts
        return logits

    def predict_probabilities(self, features: Vectors) -> Vectors:
        """Return an independent probability for each label."""
        probabilities: Vectors = expit(self.compute_logits(features))
        return probabilities


class TopicModel:
    """Predicts the topics and key phrases of messages."""

    def __init__(
        self, encoder: Encoder, featurizer: Featurizer, head: Head, subject_classifier: SubjectClassifier
    ) -> None:
        self.head = head
        self._encoder = encoder
        self._featurizer = featurizer
        self._subject_classifier = subject_classifier
        self._embed_labels_cached = lru_cache(maxsize=32)(self.embed_labels)

    def predict(self, queries: Sequence[TopicsQuery]) -> list[Topics]:
        """Return one result per query."""
        return [self._predict_query(query) for query in queries]

    def compute_features(self, texts: Sequence[str]) -> Vectors:
        """Return the inputs of the head, one row per text."""
        masked_texts = [mask_markup(text) for text in texts]
        embeddings = self._encoder.embed_texts(masked_texts)
        return np.array(list(map(self._featurizer.compute_features, masked_texts, embeddings, strict=True)))

    def embed_labels(self, labels: tuple[str, ...]) -> Vectors:
        """Return one vector per label, comparable to text embeddings by cosine."""
        return self._encoder.embed_texts([f"This is about {label}." for label in labels])

    def _predict_query(self, query: TopicsQuery) -> Topics:
        text = mask_markup(query.text)
        encoded = self._encoder.encode_tokens(text)
        if query.labels:
            similarities = self._embed_labels_cached(query.labels) @ encoded.vector
            weights = softmax(INVERSE_TEMPERATURE * similarities)
            has_topic = similarities.max() >= MIN_LABEL_SIMILARITY
        else:
            weights = self.head.predict_probabilities(self._featurizer.compute_features(text, encoded.vector))
            has_topic = weights.max() >= MIN_TOPIC_PROBABILITY
            if has_topic and self.head.labels[weights.argmax()] in self._subject_classifier.labels:
                has_topic = self._subject_classifier.has_subject(text, encoded.vector)
        key_phrases = extract_key_phrases(text, encoded)
        return Topics(
            labels=() if query.labels else self.head.labels,
            weights=tuple(round(float(weight), 6) for weight in weights),
            key_phrases=key_phrases,
            warnings=check_input(query.text)
            or (() if has_topic and key_phrases else (InputWarning.NO_TOPIC,)),
        )
