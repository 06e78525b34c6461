"""The guide: a topic classifier trained by weak supervision and self-training, without labelled messages."""

import logging
import tomllib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.linear_model import LogisticRegression

from common.files import read_records
from nlp.encoder import Encoder, Vectors, normalize_vectors

log = logging.getLogger(__name__)

TOPICS: dict[str, dict[str, str]] = tomllib.loads(Path(__file__).with_name("guide.toml").read_text("utf-8"))
TITLES_PER_COMMUNITY = 120
PHRASE_WEIGHT = 15  # Relative to a title, whose label is noisy.
PSEUDO_LABELS_PER_TOPIC = 400


@dataclass(frozen=True)
class Guide:
    """A multinomial logistic regression on embeddings, and each topic's prototype."""

    coefficients: Vectors
    intercepts: Vectors
    prototypes: Vectors  # The mean embedding of each topic's phrases.


def fit_guide(data_directory: Path, encoder: Encoder, messages: Vectors) -> Guide:
    """Fit on titles and phrases, then on the most confident pseudo-labels for the embedded `messages`."""
    phrases = [encoder.embed_texts(topic["phrases"]) for topic in TOPICS.values()]
    prototypes = normalize_vectors(np.array([vectors.mean(axis=0) for vectors in phrases]))
    titles, title_topics = read_titles(data_directory)
    log.info("Embedding %d titles", len(titles))
    topics = np.r_[title_topics, np.repeat(range(len(phrases)), list(map(len, phrases)))]
    weights = np.where(np.arange(len(topics)) < len(titles), 1, PHRASE_WEIGHT)
    title_model = _fit_balanced(np.vstack([encoder.embed_texts(titles), *phrases]), topics, weights)

    confidences = 2.5 * _standardize_scores(title_model.decision_function(messages)) + _standardize_scores(
        messages @ prototypes.T
    )
    top_indices = np.argsort(-confidences, axis=0)[:PSEUDO_LABELS_PER_TOPIC].T
    topics = np.repeat(range(len(top_indices)), top_indices.shape[1])
    message_model = _fit_balanced(messages[top_indices.ravel()], topics, np.ones(len(topics)))
    return Guide(
        ((title_model.coef_ + message_model.coef_) / 2).astype(np.float32),
        ((title_model.intercept_ + message_model.intercept_) / 2).astype(np.float32),
        prototypes,
    )


def read_titles(data_directory: Path) -> tuple[list[str], list[int]]:
    """Return the titles of the mapped communities, and the index in `TOPICS` of each one's topic."""
    titles, topics = [], []
    for site in ("reddit", "stackexchange"):
        title_counts = Counter[str]()
        communities = [set(topic.get(site, "").split()) for topic in TOPICS.values()]
        for row in read_records(data_directory / "topics" / f"{site}.train.jsonl.gz"):
            title_counts[row["community"]] += 1
            for topic, members in enumerate(communities):
                if row["community"] in members and title_counts[row["community"]] <= TITLES_PER_COMMUNITY:
                    titles.append(row["text"])
                    topics.append(topic)
    return titles, topics


def _fit_balanced(vectors: Vectors, topics: NDArray[np.int64], weights: ArrayLike) -> LogisticRegression:
    """Fit with sample weights normalized to the same total for every topic."""
    sample_weights = 500 * np.asarray(weights) / np.bincount(topics, np.asarray(weights))[topics]
    return LogisticRegression(max_iter=200).fit(vectors, topics, sample_weights)


def _standardize_scores(scores: Vectors) -> Vectors:
    standardized: Vectors = (scores - scores.mean(axis=0)) / scores.std()
    return standardized
