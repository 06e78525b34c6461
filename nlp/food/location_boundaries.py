"""Token predicates that decide where a location phrase starts and stops."""

import re

from nlp.food.lexicon import Phrase, load_word_set
from nlp.text.tokenized_text import TokenizedText

PREPOSITIONS = load_word_set("locations", "prepositions")
NON_LOCATIVE_PREPOSITIONS = load_word_set("locations", "non_locative_prepositions")
STOP_WORDS = load_word_set("locations", "stop_words")
MAX_NAME_TOKENS = 4  # Before a head noun.

_DETERMINERS = load_word_set("locations", "determiners")
_DIRECTIONS = load_word_set("locations", "directions")
_MOVE_VERBS = load_word_set("locations", "move_verbs")
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th)")


class LocationBoundaries:
    """Predicates on token indices. `heads` are location nouns; `reserved_indices` are times or foods."""

    def __init__(self, tokenized: TokenizedText, heads: list[Phrase], reserved_indices: set[int]) -> None:
        self.tokenized, self.tokens = tokenized, tokenized.tokens
        self.heads, self.reserved_indices = heads, reserved_indices
        self._head_stops = {head.start_index: head.stop_index for head in heads}

    def find_name_start(self, head_index: int) -> int:
        """Return the first index of the name that ends at `head_index`.

        More than two lowercase words are included only if a preposition or "the" marks the start.
        """
        start_index = proper_index = head_index
        while head_index - start_index < MAX_NAME_TOKENS:
            if self.is_hyphen(start_index - 1) or self._is_initial(start_index - 2):
                step = 2
            elif self.is_name(start_index - 1):
                step = 1
            else:
                break
            is_proper = (
                self.tokenized.is_capitalized(start_index - step)
                or not self.tokens[start_index - step].isalpha()
            )
            if proper_index == start_index and is_proper:
                proper_index -= step
            start_index -= step
        if (
            self.get_preposition(start_index) in PREPOSITIONS
            or self.tokenized.get_token(start_index - 1) == "the"
        ):
            return start_index
        if self.tokenized.is_capitalized(head_index) and proper_index < head_index:
            return proper_index
        return max(start_index, min(proper_index, head_index - 2))

    def find_address_stop(self, stop_index: int) -> int:
        """Advance `stop_index` past the numbers, letters and further head nouns that follow a name."""
        for _ in range(MAX_NAME_TOKENS):
            token = self.tokenized.get_token(stop_index)
            is_number_sign = token == "#" or (
                token == "." and len(self.tokens[stop_index - 1]) < 5
            )  # "Rm. 4"
            if stop_index in self.reserved_indices:
                break
            if stop_index in self._head_stops:
                stop_index = self._head_stops[stop_index]
            elif self.is_hyphen(stop_index) or (is_number_sign and self.is_number(stop_index + 1)):
                stop_index += 2
            elif self.is_number(stop_index) or token in _DIRECTIONS or self._is_room_letter(stop_index):
                stop_index += 1
            else:
                break
        return stop_index

    def get_preposition(self, start_index: int) -> str:
        """Return the preposition before "the" or "front of", or else the token before `start_index`."""
        index = start_index - 1
        if any(
            self.is_destination_marker(index - offset)
            for offset in (0, self.tokenized.get_token(index) == "the")
        ):
            return "in"
        while start_index - index < 4 and self.tokenized.get_token(index) in _DETERMINERS:
            index -= 1
        token = self.tokenized.get_token(index)
        is_preposition = token in PREPOSITIONS or token in NON_LOCATIVE_PREPOSITIONS
        return token if is_preposition else self.tokenized.get_token(start_index - 1)

    def is_delimiter(self, index: int) -> bool:
        """Return whether the token is punctuation, a time or a food."""
        return index in self.reserved_indices or not self.tokenized.get_token(index)[0].isalnum()

    def is_name(self, index: int) -> bool:
        """Return whether the token can be part of a location's name."""
        token = self.tokenized.get_token(index)
        return token[0].isalnum() and token not in STOP_WORDS and index not in self.reserved_indices

    def is_number(self, index: int) -> bool:
        """Return whether the token is short, contains a digit and is not a time."""
        token = self.tokenized.get_token(index)
        return len(token) < 8 and any(map(str.isdigit, token)) and index not in self.reserved_indices

    def is_room_code(self, index: int) -> bool:
        """Return whether the token is a number other than a price, a percentage or an ordinal."""
        is_amount = self.tokenized.get_token(index - 1) in "$£€" or self.tokenized.get_token(index + 1) == "%"
        return self.is_number(index) and not is_amount and not _ORDINAL.fullmatch(self.tokens[index])

    def is_hyphen(self, index: int) -> bool:
        """Return whether the token is a hyphen inside a name, as in "32-G449"."""
        return (
            self.tokenized.get_token(index) == "-"
            and all(map(self.tokenized.is_joined_to_next, (index - 1, index)))
            and all(map(self.is_name, (index - 1, index + 1)))
        )

    def is_destination_marker(self, index: int) -> bool:
        """Return whether the token is the "to" of "moved to"."""
        return self.tokenized.get_token(index) == "to" and not _MOVE_VERBS.isdisjoint(
            self.tokens[max(0, index - 5) : index]
        )

    def _is_room_letter(self, index: int) -> bool:
        token = self.tokenized.get_token(index)
        return len(token) == 1 and "a" <= token <= "h" and (token != "a" or not self.is_name(index + 1))

    def _is_initial(self, index: int) -> bool:
        return (
            self.tokenized.get_token(index + 1) == "."
            and len(self.tokenized.get_token(index)) == 1
            and self.tokenized.is_capitalized(index)
            and index not in self.reserved_indices
        )
