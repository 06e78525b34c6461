"""Fits the parts of the topic model that adapt it to chat, on the examples in `chat_examples.toml`."""

import random
import tomllib
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from common.files import read_records
from models.topics.guide import TOPICS, read_titles
from nlp.encoder import Encoder, Vectors
from nlp.topics.features import MAX_SLANG_TEXT_WORDS
from nlp.topics.slang import JARGON_TOPICS, compute_slang_features
from nlp.topics.subject import SubjectClassifier
from nlp.topics.words import iter_content_runs

NO_TOPIC_LABEL = "No topic"
SUBJECT_L2_PENALTY = 0.3
UNLABELLED_SETS = ("sentiment/tse", "sentiment/goemotions", "nextword/chitchat")
# Maximum number of rows per class of the jargon classifier: gaming, student, other.
TITLE_COUNTS, MESSAGE_COUNTS = (1500, 600, 1500), (600, 600, 2500)
CHAT_EXAMPLE_WEIGHT = 15


def read_chat_examples() -> list[tuple[str, str]]:
    """Return (text, label) pairs. A label is a topic or `NO_TOPIC_LABEL`."""
    texts_by_label = tomllib.loads(Path(__file__).with_name("chat_examples.toml").read_text("utf-8"))
    return [(text, label) for label, texts in texts_by_label.items() for text in texts]


def fit_subject_classifier(encoder: Encoder) -> SubjectClassifier:
    """Fit on the chat examples, with the guide's phrases and their words as further short positives."""
    phrases = [phrase for topic in TOPICS.values() for phrase in topic["phrases"]]
    words = {
        span.extract_text(phrase) for phrase in phrases for run in iter_content_runs(phrase) for span in run
    }
    rows = [(text, label != NO_TOPIC_LABEL) for text, label in read_chat_examples()]
    texts, has_subject = zip(*rows, *((text, True) for text in (*phrases, *sorted(words))), strict=True)
    model = LogisticRegression(alpha=SUBJECT_L2_PENALTY, max_iter=500).fit(
        encoder.embed_texts(texts), has_subject
    )
    return SubjectClassifier(model.coef_[0].astype(np.float32), float(model.intercept_[0]), tuple(TOPICS))


def fit_jargon_classifier(data_directory: Path, encoder: Encoder) -> tuple[Vectors, Vectors]:
    """Return the coefficients and intercepts of a classifier of `JARGON_TOPICS` against any other text.

    Besides the chat examples, it trains on titles labelled by their community and on messages labelled by
    the jargon patterns.
    """
    topic_names = list(TOPICS)
    titles = [
        (text, _get_jargon_class(topic_names[topic]))
        for text, topic in zip(*read_titles(data_directory), strict=True)
        if topic_names[topic] != "Learning & Educational"  # Overlaps with student talk.
    ]
    messages = [
        (text, int(np.argmax([*compute_slang_features(text)[: len(JARGON_TOPICS)], 1])))
        for name in UNLABELLED_SETS
        for row in read_records(data_directory / f"{name}.train.jsonl.gz")
        if 2 < len((text := row["text"]).split()) <= MAX_SLANG_TEXT_WORDS
    ]
    rng = random.Random(0)
    rows = [(text, _get_jargon_class(label), CHAT_EXAMPLE_WEIGHT) for text, label in read_chat_examples()]
    for source, max_counts in ((titles, TITLE_COUNTS), (messages, MESSAGE_COUNTS)):
        for class_index, max_count in enumerate(max_counts):
            candidates = [text for text, index in source if index == class_index]
            rows += [
                (text, class_index, 1) for text in rng.sample(candidates, min(max_count, len(candidates)))
            ]
    texts, classes, sample_weights = zip(*rows, strict=True)
    model = LogisticRegression(max_iter=500).fit(encoder.embed_texts(texts), classes, sample_weights)
    return model.coef_.astype(np.float32), model.intercept_.astype(np.float32)


def _get_jargon_class(label: str) -> int:
    return JARGON_TOPICS.index(label) if label in JARGON_TOPICS else len(JARGON_TOPICS)
