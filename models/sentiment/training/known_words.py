"""Builds the spelling corrector's word list."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from common.files import read_records
from models.sentiment.training.vocabulary import DATA_DIRECTORY, Vocabulary

CORPORA = (
    "sentiment/goemotions",
    "sentiment/tweeteval",
    "sentiment/tse",
    "nextword/chitchat",
    "nextword/selfdialogue",
    "topics/reddit",
)
MIN_COUNT = 3  # Rarer corpus words are often typos or names.
_WORD = re.compile(r"(?<![\w@#/.])[a-z]{3,}(?![\w/])")


def list_known_words(data_directory: Path, vocabulary: Vocabulary, messages: Iterable[str]) -> list[str]:
    """Return the words of `CORPORA` in descending frequency, then those of the other sources, sorted.

    The other sources are `vocabulary`, `messages` and the templates, which supply slang.
    """
    counts: Counter[str] = Counter()
    for name in CORPORA:
        for row in read_records(data_directory / f"{name}.train.jsonl.gz"):
            counts.update(_WORD.findall(row["text"].lower()))
    frequent_words = [word for word, count in counts.most_common() if count >= MIN_COUNT]
    templates = [path.read_text("utf-8") for path in DATA_DIRECTORY.rglob("*.toml")]
    other_words = _WORD.findall(" ".join([*vocabulary.tokenizer.get_vocab(), *messages, *templates]).lower())
    return frequent_words + sorted(set(other_words).difference(frequent_words))
