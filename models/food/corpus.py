"""The training data of the food classifiers, and the weight of each label."""

import random
import re
import tomllib
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from common.files import read_records
from models.food.fit import Sample, encode_sample
from models.patterns import fill_template
from nlp.food.cues import OFFER_CUE_KINDS
from nlp.food.features import NO_FOOD
from nlp.food.nouns import find_nouns
from nlp.text.tokenized_text import TokenizedText

FOLD_COUNT = 4
BUNDLED_DATA_DIRECTORY = Path(__file__).with_name("data")

_DATASET_WEIGHTS = {
    "umich": 1.5,
    "umich_hard": 4.0,
    "rutgers": 0.5,
    "mit": 0.4,
    "ntu": 0.8,
    "sms_negatives": 1.5,
}
_MESSAGE_WEIGHT, _TEMPLATE_WEIGHT, _CHAT_WEIGHT = 4.0, 0.4, 0.2
# Chat that mentions food without announcing it.
_CHAT_DATASETS = (
    "nextword/reddit",
    "nextword/chitchat",
    "nextword/persona",
    "sentiment/tse",
    "topics/reddit",
)
_CASED_DATASETS = ("nextword/reddit", "nextword/selfdialogue", "topics/reddit")
_SAMPLES_PER_TEMPLATE = 60
_MAX_DATASET_ROWS = 60_000
_MAX_CHAT_SAMPLES = 1200
_MAX_CHAT_CHARACTERS = 400
_MID_SENTENCE_WORD = re.compile(r"(?<=[a-z,] )[A-Za-z]+(?:'[a-z]+)?")


def get_fold(text: str) -> int:
    """Return the cross-validation fold of `text`. Duplicate texts share a fold."""
    return zlib.crc32(text.encode()) % FOLD_COUNT


def read_food_rows(data_directory: Path, name: str) -> list[dict[str, Any]]:
    """Return the training rows of the public food dataset `name`."""
    return list(read_records(data_directory / "food" / f"{name}.train.jsonl.gz"))


def read_labelled_messages() -> list[tuple[str, bool]]:
    """Return the model-labelled messages in `data/`, each with whether it offers free food."""
    return [
        (line.replace("\\n", "\n"), is_offer)
        for name, is_offer in (("offers", True), ("non_offers", False))
        for line in (BUNDLED_DATA_DIRECTORY / f"{name}.txt").read_text("utf-8").splitlines()
    ]


def iter_labelled_samples(data_directory: Path) -> Iterator[tuple[int, Sample]]:
    """Yield the fold and the sample of each public announcement and each model-labelled message."""
    for name, dataset_weight in _DATASET_WEIGHTS.items():
        for row in read_food_rows(data_directory, name):
            sample = encode_sample(row["text"], row["free_food"])
            if label_weight := _get_label_weight(name, row, sample):
                yield get_fold(row["text"]), replace(sample, weight=dataset_weight * label_weight)
    for text, is_offer in read_labelled_messages():
        yield get_fold(text), encode_sample(text, is_offer, weight=_MESSAGE_WEIGHT)


def iter_auxiliary_samples(data_directory: Path) -> Iterator[Sample]:
    """Yield the samples that are in every training split: chat about food, and filled templates."""
    for name in _CHAT_DATASETS:
        texts = filter(_is_chat_about_food, _iter_texts(data_directory, name))
        yield from (
            encode_sample(text, False, weight=_CHAT_WEIGHT) for text in islice(texts, _MAX_CHAT_SAMPLES)
        )
    templates = tomllib.loads((BUNDLED_DATA_DIRECTORY / "templates.toml").read_text("utf-8"))
    phrases = {name: lines.splitlines() for name, lines in templates["lists"].items()}
    rng = random.Random(0)
    for key, is_offer in (("offers", True), ("non_offers", False)):
        for template in templates[key].splitlines():
            for _ in range(_SAMPLES_PER_TEMPLATE):
                text = fill_template(template, phrases, rng).replace("\\n", "\n")
                yield encode_sample(text, is_offer, weight=_TEMPLATE_WEIGHT)


def find_common_words(data_directory: Path) -> frozenset[str]:
    """Return the words that are frequent and rarely capitalized. Only these may enter the weights."""
    texts = (text for name in _CASED_DATASETS for text in _iter_texts(data_directory, name))
    counts = Counter(word for text in texts for word in _MID_SENTENCE_WORD.findall(text))
    words = {
        word
        for word, count in counts.items()
        if word.islower() and count >= max(4, 2 * counts[word.capitalize()])
    }
    return frozenset({*words, "i", "i'm", "i'll", "i've"})


def _get_label_weight(dataset_name: str, row: dict[str, Any], sample: Sample) -> float:
    """Return a factor from 0 to 1 for the reliability of the row's label."""
    features = frozenset().union(*sample.bag)
    if not row["free_food"]:  # The Michigan labels miss many explicit offers.
        return 0.2 if dataset_name == "umich" and {"cue free_food", "after food provided"} & features else 1.0
    if all(
        NO_FOOD in clause_features for clause_features in sample.bag
    ):  # The text does not support the label.
        return 0.3 if dataset_name in ("mit", "ntu") else 0.0
    if "not called free charge" in features and dataset_name in ("umich", "rutgers"):
        return 0.0  # Organizers also tag food that comes with a paid ticket.
    if dataset_name == "umich" and row["label_by"] == "assumed":  # From a "Food" tag, which sales also have.
        return 0.5 if {"cue free_food", "cue provided", "cue invite"} & features else 0.0
    if dataset_name == "rutgers" and features.isdisjoint(
        f"cue {kind}" for kind in (*OFFER_CUE_KINDS, "invite")
    ):
        return 0.3  # The organizer's flag says that there is free food, but the text does not.
    return 1.0


def _is_chat_about_food(text: str) -> bool:
    return len(text) < _MAX_CHAT_CHARACTERS and bool(find_nouns(TokenizedText(text)).foods)


def _iter_texts(data_directory: Path, name: str) -> Iterator[str]:
    rows = read_records(data_directory / f"{name}.train.jsonl.gz")
    return (row["text"] for row in islice(rows, _MAX_DATASET_ROWS))
