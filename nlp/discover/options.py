"""Parses the user's stop words and label overrides, and applies the overrides."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from common.errors import UserError
from nlp.discover.types import Topic
from nlp.topics.labels import MAX_LABEL_LENGTH
from nlp.topics.words import normalize_word

MAX_STOP_WORDS = 2000


def parse_stop_words(text: str) -> tuple[str, ...]:
    """Split `text` at commas, semicolons and spaces. Raises `UserError` above `MAX_STOP_WORDS` words."""
    words = tuple(dict.fromkeys(re.findall(r"[^\s,;]+", text.lower())))
    if len(words) > MAX_STOP_WORDS:
        raise UserError(f"The limit is {MAX_STOP_WORDS:,} stop words, and {len(words):,} were given.")
    return words


def parse_label_overrides(entries: Iterable[str]) -> tuple[tuple[str, str], ...]:
    """Parse entries such as "2=Billing" or "refund=Billing" into (key, label) pairs."""
    overrides = []
    for entry in entries:
        key, _, label = (" ".join(part.split()) for part in entry.partition("="))
        if not (key and label):
            raise UserError('--name must be NUMBER=LABEL or WORD=LABEL: "2=Billing", "refund=Billing".')
        if len(label) > MAX_LABEL_LENGTH:
            raise UserError(
                f"--name has a label of {len(label)} characters. The limit is {MAX_LABEL_LENGTH}."
            )
        overrides.append((key, label))
    return tuple(overrides)


def apply_label_overrides(topics: Sequence[Topic], overrides: Iterable[tuple[str, str]]) -> tuple[Topic, ...]:
    """Return `topics` with new labels. Raises `UserError` if a key matches no topic."""
    relabelled = list(topics)
    for key, label in overrides:
        index = _find_topic(topics, key)
        relabelled[index] = replace(topics[index], label=label)
    return tuple(relabelled)


def _find_topic(topics: Sequence[Topic], key: str) -> int:
    """Return the index of the topic numbered `key`, or else of the one where that word has the top weight."""
    indices_by_number = {str(index + 1): index for index in range(len(topics))}
    if key in indices_by_number:
        return indices_by_number[key]
    weights = {
        index: word.weight * topic.size
        for index, topic in enumerate(topics)
        for word in topic.words
        if normalize_word(word.text).removesuffix("s") == normalize_word(key).removesuffix("s")
    }
    if not weights:
        raise UserError(
            f'--name: none of the {len(topics)} topics has "{key[:40]}" as its number or a top word.'
        )
    return max(weights, key=weights.__getitem__)
