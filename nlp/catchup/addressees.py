"""Detects which participants a message names, with or without the platform's mention syntax."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from nlp.text.document import Document
from nlp.topics.words import STOP_WORDS

MAX_CHARACTERS = 1000
MIN_NAME_LENGTH = 3  # A shorter name matches only in address syntax, such as "al: hi" or "@al".
BLOCK_SIZE = 1000  # Messages can name the authors of their own block and of the two adjacent blocks.

_TOKEN = re.compile(r"(?P<at>@?)(?P<name>[\w\[\]|^`{}\\-]+(?:\.\w+)*)(?:['’]s\b)?(?P<separator>\s?[:,>])?")
_LETTERS = re.compile(r"[^\W\d_]+")


@dataclass(frozen=True, slots=True)
class AddressedText:
    """A message's text without participants' names, and the ids of the authors that it names."""

    text: str
    addressees: frozenset[str]
    starts_with_name: bool = False


def extract_addressees(messages: Sequence[Document]) -> list[AddressedText]:
    """Return the name-free text and the addressees of each of `messages`, given in chronological order."""
    texts: list[AddressedText] = []
    for start in range(0, len(messages), BLOCK_SIZE):
        index = _NameIndex(messages[max(start - BLOCK_SIZE, 0) : start + 2 * BLOCK_SIZE])
        texts += map(index.strip_names, messages[start : start + BLOCK_SIZE])
    return texts


class _NameIndex:
    """Maps full names, parts of names and abbreviated names to author ids."""

    def __init__(self, messages: Sequence[Document]) -> None:
        self._full_names: defaultdict[str, set[str]] = defaultdict(set)
        self._name_parts: defaultdict[str, set[str]] = defaultdict(set)
        self._prefixes: defaultdict[str, set[str]] = defaultdict(set)
        for author, name in {
            (message.author, (message.author_name or message.author).casefold())
            for message in messages
            if message.author
        }:
            self._full_names[name].add(author)
            for part in filter(None, map(_LETTERS.search, name.split())):
                self._name_parts[part[0]].add(author)
                for length in range(MIN_NAME_LENGTH, len(part[0])):
                    self._prefixes[part[0][:length]].add(author)

    def strip_names(self, message: Document) -> AddressedText:
        addressees = set(message.mentions)
        starts_with_name = False

        def remove_name(match: re.Match[str]) -> str:
            nonlocal starts_with_name
            is_address = bool(match["at"] or (match["separator"] and match.start() == 0))
            authors = self._find_authors(match["name"], is_address=is_address) - {message.author}
            if not authors:
                return match[0]
            addressees.update(authors)
            starts_with_name |= match.start() == 0
            return ""

        text = _TOKEN.sub(remove_name, message.text[:MAX_CHARACTERS].strip())
        return AddressedText(" ".join(text.split()), frozenset(addressees), starts_with_name)

    def _find_authors(self, token: str, *, is_address: bool) -> set[str]:
        """Match a full name anywhere, a part of one if capitalized, and an abbreviation if `is_address`."""
        word = token.casefold()
        if not is_address and (len(word) < MIN_NAME_LENGTH or word in STOP_WORDS):
            return set()
        if word in self._full_names or word in STOP_WORDS:
            return self._full_names.get(word, set())
        if not is_address:
            return self._name_parts.get(word, set()) if token[0].isupper() else set()
        letters = match[0] if (match := _LETTERS.search(word)) else word
        return self._name_parts.get(letters) or self._prefixes.get(letters, set())
