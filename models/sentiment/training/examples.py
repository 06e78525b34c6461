"""Labelled training examples: public datasets, model-labelled messages and template expansions."""

import csv
import math
import random
import re
import tomllib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from sklearn.model_selection import train_test_split

from common.files import read_records
from models.patterns import fill_template
from models.sentiment.training.vocabulary import DATA_DIRECTORY, load_emoji_table, load_emoji_valences
from nlp.sentiment.types import Label

# Fraction of each dataset's log class prior that is excluded from the model. One TweetEval row in six is
# negative, which reflects its sampling and not chat.
PRIOR_CORRECTIONS = {"goemotions": 0.5, "tweeteval": 1.0, "tse": 0.3}
CALIBRATION_FRACTION = 0.02
MESSAGE_TEST_FRACTION = 0.1
IRONY_SOURCE, TEMPLATE_SOURCE = "irony", "template"
EXAMPLES_PER_EMOJI = 4

# Target probabilities, in the order of `Label`.
TARGETS = {
    "negative": (1.0, 0.0, 0.0),
    "neutral": (0.0, 1.0, 0.0),
    "positive": (0.0, 0.0, 1.0),
    "mildly_negative": (0.7, 0.3, 0.0),
    "mildly_positive": (0.0, 0.35, 0.65),
    "sarcastic": (1.0, 0.0, 0.0),
    # The irony dataset has no sentiment labels.
    "ironic": (0.0, 0.0, 0.0),
    "literal": (0.0, 0.0, 0.0),
}


@dataclass(frozen=True)
class Example:
    """A text with its label, which is a key of `TARGETS`."""

    text: str
    source: str  # Dataset name, or the stem of a file in `data/messages`.
    label: str
    logit_offsets: tuple[float, ...] = (0.0, 0.0, 0.0)  # Class prior of `source`; applied in training only.
    emotions: tuple[str, ...] = ()  # Empty if unlabelled.

    @property
    def is_sarcastic(self) -> bool:
        """Whether the label denotes sarcasm or irony."""
        return self.label in ("sarcastic", "ironic")


def load_public_examples(data_directory: Path) -> tuple[list[Example], list[Example]]:
    """Return the training and calibration splits of the datasets in `PRIOR_CORRECTIONS`."""
    examples = []
    for source, correction in PRIOR_CORRECTIONS.items():
        rows = list(read_records(data_directory / "sentiment" / f"{source}.train.jsonl.gz"))
        label_counts = Counter(row["label"] for row in rows)
        offsets = tuple(correction * math.log(3 * label_counts[label] / len(rows)) for label in Label)
        examples += [
            Example(
                _decode_escapes(row["text"]), source, row["label"], offsets, tuple(row.get("emotions", ()))
            )
            for row in rows
        ]
    train_examples, calibration_examples = train_test_split(
        examples, test_size=CALIBRATION_FRACTION, random_state=0
    )
    return train_examples, calibration_examples


def load_irony_examples(data_directory: Path) -> list[Example]:
    """Return the training split of SemEval-2018 task 3."""
    rows = read_records(data_directory / "irony" / "irony.train.jsonl.gz")
    return [Example(row["text"], IRONY_SOURCE, "ironic" if row["ironic"] else "literal") for row in rows]


def load_message_examples() -> tuple[list[Example], list[Example]]:
    """Return the training and test splits of `data/messages`.

    A line holds contrasting messages, one per label column, and is never divided between the splits.
    """
    train_examples: list[Example] = []
    test_examples: list[Example] = []
    for path in sorted((DATA_DIRECTORY / "messages").glob("*.tsv")):
        lines = path.read_text("utf-8").splitlines()
        rows = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
        splits = train_test_split(rows, test_size=MESSAGE_TEST_FRACTION, random_state=0)
        for examples, split in zip((train_examples, test_examples), splits, strict=True):
            examples += [Example(text, path.stem, label) for row in split for label, text in row.items()]
    return train_examples, test_examples


def expand_templates(names: Iterable[str], rng: random.Random) -> list[Example]:
    """Sample `rows` examples from each of the files `names` in `data/templates`."""
    phrases = _load_phrases()
    examples = []
    for name in names:
        table = tomllib.loads((DATA_DIRECTORY / "templates" / f"{name}.toml").read_text("utf-8"))
        templates = [(line, label) for label in TARGETS for line in table.get(label, "").strip().splitlines()]
        examples += [
            Example(fill_template(template + "{ending}", phrases, rng), TEMPLATE_SOURCE, label)
            for template, label in rng.choices(templates, k=table["rows"])
        ]
    return examples


def expand_emoji_emotions(rng: random.Random) -> list[Example]:
    """Sample `EXAMPLES_PER_EMOJI` examples of each emoji that `data/emoji.toml` assigns an emotion."""
    phrases, valences = _load_phrases(), load_emoji_valences()
    examples = []
    for emotion, symbols in load_emoji_table()["emotions"].items():
        for symbol in symbols * EXAMPLES_PER_EMOJI:
            text = fill_template(f"[|{{chore}}] {symbol}[||{symbol}|{symbol * 2}]", phrases, rng)
            label = "positive" if valences[symbol] > 0 else "negative"
            examples.append(Example(text, TEMPLATE_SOURCE, label, emotions=(emotion,)))
    return examples


def _load_phrases() -> dict[str, list[str]]:
    table = tomllib.loads((DATA_DIRECTORY / "phrases.toml").read_text("utf-8"))
    valences = load_emoji_valences().items()
    return {name: re.split(r",\s+", text.strip()) for name, text in table.items()} | {
        "good_emoji": [symbol for symbol, valence in valences if valence > 0],
        "bad_emoji": [symbol for symbol, valence in valences if valence < 0],
        "plain_emoji": [symbol for symbol, valence in valences if valence == 0],
    }


def _decode_escapes(text: str) -> str:
    """Decode the literal Unicode escapes that TweetEval has in place of some commas and apostrophes."""
    return re.sub(r"\\u([0-9a-fA-F]{4})", lambda match: chr(int(match[1], 16)), text)
