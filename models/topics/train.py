"""Rebuilds the topic model, and discovery's projection, from public sources."""

import logging
from collections import Counter
from dataclasses import asdict
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import KFold

from common.files import read_records
from models.discover.load import PROJECTION
from models.discover.train import fit_projection
from models.encoder import load_encoder
from models.topics.chat import fit_jargon_classifier, fit_subject_classifier, read_chat_examples
from models.topics.guide import TOPICS, Guide, fit_guide
from models.topics.head import extend_head, fit_head
from models.topics.load import FEATURES_FILE, HEAD_FILE, SUBJECT_FILE
from models.weights import pack_arrays
from nlp.encoder import DIMENSIONS, Encoder, Vectors
from nlp.text.markup import mask_markup
from nlp.topics.features import Featurizer, extract_tokens
from nlp.topics.model import Head
from nlp.topics.slang import SLANG_PATTERNS

log = logging.getLogger(__name__)

LABELS = tuple(TOPICS)
UNLABELLED_STRIDES = {"tweeteval": 3, "tse": 3, "goemotions": 8}  # 29,000 messages in total.
MIN_DOCUMENT_FREQUENCY = 4  # A rarer word is uninformative, and may be a person's name.


def train_model(data_directory: Path, output_directory: Path) -> None:
    """Fit on the public sets in `data_directory` and write every weight file to `output_directory`."""
    encoder = load_encoder()
    messages = [
        row["text"]
        for name, stride in UNLABELLED_STRIDES.items()
        for row in islice(
            read_records(data_directory / "sentiment" / f"{name}.train.jsonl.gz"), 0, None, stride
        )
    ]
    log.info("Embedding %d unlabelled messages", len(messages))
    guide = fit_guide(data_directory, encoder, encoder.embed_texts(messages))

    rows = list(read_records(data_directory / "topics" / "xtopic.train.jsonl.gz"))
    texts = [mask_markup(row["text"]) for row in rows]
    token_counts = Counter(token for text in texts for token in extract_tokens(text))
    words = sorted(token for token, count in token_counts.items() if count >= MIN_DOCUMENT_FREQUENCY)
    featurizer = Featurizer(
        guide.coefficients, guide.intercepts, words, *fit_jargon_classifier(data_directory, encoder)
    )
    head = _fit_topic_head(texts, [row["labels"] for row in rows], guide, featurizer, encoder)

    output_directory.mkdir(parents=True, exist_ok=True)
    arrays_by_file = {
        FEATURES_FILE: asdict(featurizer),
        HEAD_FILE: asdict(head),
        SUBJECT_FILE: asdict(fit_subject_classifier(encoder)),
        PROJECTION: {"projection": fit_projection(data_directory, encoder)},
    }
    for name, arrays in arrays_by_file.items():
        (output_directory / name).write_bytes(pack_arrays(arrays))


def _fit_topic_head(
    tweets: list[str], tweet_labels: list[list[str]], guide: Guide, featurizer: Featurizer, encoder: Encoder
) -> Head:
    """Fit on the tweets, then fit only the slang coefficients on the tweets and the chat examples."""
    chat_examples = read_chat_examples()
    texts = tweets + [text for text, _ in chat_examples]
    labels = tweet_labels + [[label] for _, label in chat_examples]
    features = np.array(
        list(map(featurizer.compute_features, texts, encoder.embed_texts(texts), strict=True))
    )
    targets = np.array([[label in row for label in LABELS] for row in labels])
    tweet_features, tweet_targets = features[: len(tweets), : -len(SLANG_PATTERNS)], targets[: len(tweets)]
    prior_directions = _build_prior_directions(guide, tweet_features.shape[1])
    _log_cross_validation(tweet_features, tweet_targets, prior_directions)
    return extend_head(fit_head(LABELS, tweet_features, tweet_targets, prior_directions), features, targets)


def _build_prior_directions(guide: Guide, feature_count: int) -> Vectors:
    """Return two directions per topic: its prototype, and the column of its guide log-probability."""
    similarity = np.pad(guide.prototypes, ((0, 0), (0, feature_count - DIMENSIONS)))
    return np.array([similarity, np.eye(len(LABELS), feature_count, DIMENSIONS)], np.float32)


def _log_cross_validation(features: Vectors, targets: NDArray[np.bool_], prior_directions: Vectors) -> None:
    probabilities = np.zeros(targets.shape)
    for train, test in KFold(10, shuffle=True, random_state=0).split(features):
        probabilities[test] = fit_head(
            LABELS, features[train], targets[train], prior_directions
        ).predict_probabilities(features[test])
    is_correct = np.take_along_axis(targets, np.argsort(-probabilities, axis=1), axis=1)
    top1, top3 = is_correct[:, 0].mean(), is_correct[:, :3].any(axis=1).mean()
    log.info("Cross-validated: top-1 accuracy %.3f, top-3 accuracy %.3f", top1, top3)
