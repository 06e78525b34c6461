"""The dev messages of the next-word benchmarks, and the positions sampled from them."""

import random
import re
from pathlib import Path

from common.files import read_records

DEV_SETS = ("reddit", "chitchat", "diplomacy")
WORD = re.compile(r"[A-Za-z]+(?:['’][A-Za-z]+)*")


def read_messages(data_directory: Path, name: str, split: str = "dev") -> list[str]:
    """Return the texts of one split of the data set `name`."""
    return [record["text"] for record in read_records(data_directory / f"nextword/{name}.{split}.jsonl.gz")]


def find_predictable_words(text: str) -> list[re.Match[str]]:
    """Return each word after the first that follows a space."""
    return [word for word in list(WORD.finditer(text))[1:] if text[word.start() - 1] == " "]


def sample_positions(texts: list[str], count: int) -> list[tuple[str, str]]:
    """Return a seeded sample of (draft, next word) pairs."""
    positions = [(text[: word.start()], word[0]) for text in texts for word in find_predictable_words(text)]
    return random.Random(0).sample(positions, min(count, len(positions)))
