"""The SVM engine: TF-IDF features and a linear support vector machine, trained on the operator's rows."""

from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from common.errors import UserError
from nlp.sentiment.types import Label, Sentiment


class SvmScorer:
    """Fits on construction, and raises `UserError` if the rows lack a polarity or have no tokens."""

    def __init__(self, texts: Sequence[str], labels: Sequence[Label]) -> None:
        if not {Label.NEGATIVE, Label.POSITIVE} <= set(labels):
            raise UserError("The SVM requires both negative and positive training rows.")
        self._vectorizer = TfidfVectorizer(sublinear_tf=True, token_pattern=r"\w+(?:['’]\w+)?|[^\w\s.,]")
        try:
            features = self._vectorizer.fit_transform(texts)
        except ValueError:
            raise UserError("The SVM's training rows contain no words.") from None
        self._classifier = LinearSVC(class_weight="balanced", random_state=0)
        self._classifier.fit(features, list(map(str, labels)))
        self._labels = [Label(name) for name in self._classifier.classes_]

    def score_text(self, text: str) -> Sentiment:
        """Return the label and score of `text`."""
        return self.score_texts([text])[0]

    def score_texts(self, texts: Sequence[str]) -> list[Sentiment]:
        """Return the label of the largest margin, and a score from the positive and negative margins."""
        margins = self._classifier.decision_function(self._vectorizer.transform(texts))
        if margins.ndim == 1:
            margins = np.column_stack([-margins, margins])
        scores = np.tanh((margins[:, -1] - margins[:, 0]) / 2)  # Classes are sorted: negative is first.
        return [
            Sentiment(self._labels[label_index], score)
            for label_index, score in zip(margins.argmax(axis=1), scores.tolist(), strict=True)
        ]
