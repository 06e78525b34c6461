"""Loads the word lists in `words/` and finds their phrases in a sequence of tokens."""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

_KIND_KEY = ""  # The trie key that holds the kind of the phrase that ends at a node.


class Phrase(NamedTuple):
    """A match of `tokens[start_index:stop_index]`. `kind` is the name of the list that contains it."""

    kind: str
    start_index: int
    stop_index: int


@cache
def load_word_file(name: str) -> dict[str, Any]:
    """Return the contents of `words/<name>.toml`."""
    return tomllib.loads((Path(__file__).parent / "words" / f"{name}.toml").read_text("utf-8"))


def load_word_set(file_name: str, key: str) -> frozenset[str]:
    """Return the whitespace-separated words of `key` in a word file."""
    return frozenset(load_word_file(file_name)[key].split())


class Lexicon:
    """A trie of phrases, by kind. If two kinds list a phrase, the later kind takes precedence.

    Commas and line breaks separate phrases. In a phrase, `a|b` matches either word and `a?` is optional.
    """

    def __init__(self, phrases_by_kind: Mapping[str, str], *, add_plurals: bool = False) -> None:
        self._trie: dict[str, Any] = {}
        for kind, phrases in phrases_by_kind.items():
            for *leading_words, last_word in _expand_phrases(phrases):
                node = self._trie
                for word in leading_words:
                    node = node.setdefault(word, {})
                node.setdefault(last_word, {})[_KIND_KEY] = kind
                for form in (make_plural(last_word), f"{last_word}'s") if add_plurals else ():
                    node.setdefault(form, {}).setdefault(_KIND_KEY, kind)

    def find_phrases(self, tokens: Sequence[str]) -> list[Phrase]:
        """Return the leftmost longest matches, so "feel free" suppresses "free"."""
        phrases: list[Phrase] = []
        next_index = 0
        for start_index in [index for index, token in enumerate(tokens) if token in self._trie]:
            if start_index >= next_index and (phrase := self._match_longest(tokens, start_index)):
                phrases.append(phrase)
                next_index = phrase.stop_index
        return phrases

    def _match_longest(self, tokens: Sequence[str], start_index: int) -> Phrase | None:
        node, longest = self._trie, None
        for index in range(start_index, len(tokens)):
            if tokens[index] == "-" and index > start_index:  # "ice-cream" matches "ice cream".
                continue
            if tokens[index] not in node:
                break
            node = node[tokens[index]]
            if _KIND_KEY in node:
                longest = Phrase(node[_KIND_KEY], start_index, index + 1)
        return longest


def make_plural(noun: str) -> str:
    """Return the regular English plural of `noun`."""
    if noun.endswith(("s", "x", "ch", "sh", "ato")):
        return noun + "es"
    return noun[:-1] + "ies" if noun.endswith("y") and noun[-2:-1] not in "aeou" else noun + "s"


def _expand_phrases(phrases: str) -> Iterator[list[str]]:
    for phrase in phrases.replace("\n", ",").split(","):
        alternatives = [
            [*slot[:-1].split("|"), ""] if slot.endswith("?") and slot != "?" else slot.split("|")
            for slot in phrase.split()
        ]
        yield from filter(None, ([word for word in words if word] for words in product(*alternatives)))
