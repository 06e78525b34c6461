"""Trains the reply-link model on the labelled Ubuntu logs and on augmented copies of them."""

import logging
from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np

from common.files import read_records
from models.catchup.augmentation import (
    LabelledMessage,
    Log,
    TextPool,
    replace_texts,
    simulate_casual_chats,
    simulate_quiet_channels,
)
from models.catchup.fit import fit_network, label_candidates
from models.catchup.load import PASS_FILES
from models.encoder import load_encoder
from models.weights import pack_arrays
from nlp.catchup.addressees import extract_addressees
from nlp.catchup.block import MessageBlock, build_block
from nlp.catchup.context import add_context_features
from nlp.catchup.features import LinkFeatures, extract_features
from nlp.catchup.linker import LinkScorer
from nlp.encoder import Encoder
from nlp.text.document import Document

logger = logging.getLogger(__name__)

EPOCH_COUNT = 6
OPENER_SAMPLE_SIZES = {"topics/reddit": 2500, "sentiment/tse": 1500}
REPLY_SAMPLE_SIZES = {"nextword/chitchat": 8000, "sentiment/goemotions": 4000}
MAX_SUBSTITUTE_CHARACTERS = 160


def train_model(data_directory: Path, output_directory: Path) -> None:
    """Fit both passes on the sets in `data_directory` and write their weights to `output_directory`."""
    logs = _build_training_logs(data_directory, load_encoder(), np.random.default_rng(0))
    logger.info("Fitting the first pass on %d messages", sum(map(len, logs)))
    examples = [label_candidates(log, _to_float16(extract_features(_build_block(log)))) for log in logs]
    first_pass = fit_network(examples, EPOCH_COUNT)

    logger.info("Fitting the second pass")
    scorer = LinkScorer(first_pass)
    for index, (log, example) in enumerate(zip(logs, examples, strict=True)):
        probabilities = scorer.predict_probabilities(example.features)
        features = add_context_features(_build_block(log), example.features, probabilities)
        examples[index] = replace(example, features=_to_float16(features))
    second_pass = fit_network(examples, EPOCH_COUNT, seed=1)

    for name, weights in zip(PASS_FILES, (first_pass, second_pass), strict=True):
        (output_directory / name).write_bytes(pack_arrays(weights))


def _build_training_logs(data_directory: Path, encoder: Encoder, rng: np.random.Generator) -> list[Log]:
    originals = _read_logs(data_directory / "conversations" / "ubuntu.train.jsonl.gz", encoder)
    openers = _sample_texts(data_directory, OPENER_SAMPLE_SIZES, encoder, rng)
    replies = _sample_texts(data_directory, REPLY_SAMPLE_SIZES, encoder, rng)
    logs = list(originals)
    for log in originals:
        logs += simulate_quiet_channels(log, rng)
        logs += simulate_casual_chats(log, rng)
        for _ in range(2):
            logs += simulate_casual_chats(replace_texts(log, openers, replies, rng), rng)
    return logs


def _read_logs(path: Path, encoder: Encoder) -> list[Log]:
    records_by_log = defaultdict(list)
    for record in read_records(path):
        records_by_log[record["log"]].append(record)
    logs = []
    for records in records_by_log.values():
        messages = [
            Document(
                record["text"],
                id=record["id"],
                author=record["author"],
                sent_at=datetime.fromisoformat(record["sent_at"]).timestamp(),
            )
            for record in records
        ]
        texts = extract_addressees(messages)
        vectors = encoder.embed_batch([addressed.text for addressed in texts])
        logs.append(
            [
                LabelledMessage(message, text, vector, tuple(record["parents"]), record["conversation"])
                for message, text, vector, record in zip(messages, texts, vectors, records, strict=True)
            ]
        )
    return logs


def _sample_texts(
    data_directory: Path, sample_sizes: dict[str, int], encoder: Encoder, rng: np.random.Generator
) -> TextPool:
    """Sample short texts from each named set, without those that hold a handle or a placeholder."""
    sample = []
    for name, sample_size in sample_sizes.items():
        texts = [
            text
            for record in read_records(data_directory / f"{name}.train.jsonl.gz")
            if len(text := record["text"]) <= MAX_SUBSTITUTE_CHARACTERS and not {"@", "["} & set(text)
        ]
        sample += [texts[index] for index in rng.permutation(len(texts))[:sample_size]]
    return TextPool(sample, encoder.embed_batch(sample))


def _build_block(log: Log) -> MessageBlock:
    vectors = np.stack([row.vector for row in log])
    return build_block([row.message for row in log], [row.text for row in log], vectors)


def _to_float16(features: LinkFeatures) -> LinkFeatures:
    """Store pair features as float16, since those of every log stay in memory."""
    return replace(features, pairs=features.pairs.astype(np.float16))
