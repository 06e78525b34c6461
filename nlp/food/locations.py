"""Finds the phrases that can name a location, and scores each by its form and its adjacent words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from nlp.food.lexicon import Phrase, load_word_set
from nlp.food.location_boundaries import (
    MAX_NAME_TOKENS,
    NON_LOCATIVE_PREPOSITIONS,
    PREPOSITIONS,
    STOP_WORDS,
    LocationBoundaries,
)
from nlp.text.tokenized_text import TokenizedText

MIN_LOCATION_SCORE = 2.0
_load_words = partial(load_word_set, "locations")
_CONNECTORS, _NON_LOCATION_NAMES = _load_words("connectors"), _load_words("non_location_names")
_ORGANIZATION_NOUNS = load_word_set("names", "organization_nouns")
_LABEL = re.compile(
    rf"(?:(?:{'|'.join(sorted(_load_words('labels')))}) {{0,3}}[:?]"
    r"|📍(?! ?(?:location|where)))[ :-]{0,9}\n?",
    re.IGNORECASE,
)
_LABEL_VALUE = re.compile(
    r"[\w#](?:(?![A-Z][a-z]{2,9} ?:|(?i:time|date|when|what|rsvp) ?:|(?<=[a-z]{3})\. )[\w ,.'&#/()+-]){1,70}"
)
_YEAR = re.compile(r"(?:19[5-9]|20[0-3])\d")
_BASE_SCORES = {"venue": 2.0, "spot": 0.3, "standalone": 2.0, "code": 0.5, "name": 0.0, "noun": -0.25}
_LABELLED_SCORE = 9.0
_MIN_PART_SCORE = 1.5  # For a phrase that continues an adjacent location.
_MAX_ADDRESS_TOKENS = 10


@dataclass(frozen=True, slots=True)
class Location:
    """The tokens `start_index:stop_index`, with a heuristic score of how likely they name a location."""

    start_index: int
    stop_index: int
    score: float


def find_locations(
    tokenized: TokenizedText, heads: list[Phrase], reserved_indices: set[int]
) -> list[Location]:
    """Return the locations in text order. Tokens in `reserved_indices` are times or foods."""
    candidates = _CandidateFinder(tokenized, heads, reserved_indices).iter_candidates()
    locations: list[Location] = []
    for location in sorted(candidates, key=lambda location: (location.start_index, -location.stop_index)):
        previous = locations[-1] if locations else None
        is_overlap = previous is not None and location.start_index < previous.stop_index
        if previous and (is_overlap or _is_continuation(tokenized, previous, location)):
            fits = location.stop_index - previous.start_index <= _MAX_ADDRESS_TOKENS
            stop_index = max(previous.stop_index, location.stop_index if fits else 0)
            score = max(previous.score, location.score) + 0.5 * (not is_overlap)
            locations[-1] = Location(previous.start_index, stop_index, score)
        else:
            locations.append(location)
    return [location for location in locations if location.score >= MIN_LOCATION_SCORE]


def _is_continuation(tokenized: TokenizedText, left: Location, right: Location) -> bool:
    """Return whether the two are parts of one address, as in "3rd floor of Maple Hall"."""
    connectors = tokenized.tokens[left.stop_index : right.start_index]
    lower_score, higher_score = sorted((left.score, right.score))
    return (
        (lower_score >= _MIN_PART_SCORE or connectors[:1] == ["of"])
        and higher_score >= MIN_LOCATION_SCORE
        and len(connectors) <= 2
        and _CONNECTORS.issuperset(connectors)
        and right.stop_index - left.start_index <= _MAX_ADDRESS_TOKENS
    )


class _CandidateFinder(LocationBoundaries):
    def iter_candidates(self) -> Iterator[Location]:
        yield from self._iter_labelled()
        for head in self.heads:
            if head.start_index not in self.reserved_indices:
                start_index = self.find_name_start(head.start_index)
                yield self._score_phrase(head.kind, start_index, self.find_address_stop(head.stop_index))
        head_stops = {head.stop_index for head in self.heads}
        for index, token in enumerate(self.tokens):
            if (
                token in PREPOSITIONS
                or (token == "of" and index in head_stops)
                or (token == "to" and self.is_destination_marker(index))
            ):
                yield from self._iter_objects_of(index)
            elif not token.isalpha() and len(token) > 1 and self.is_room_code(index):
                yield from self._iter_coded(index)

    def _iter_labelled(self) -> Iterator[Location]:
        """Yield the values of labels such as "Where:"."""
        text = self.tokenized.text
        for label in _LABEL.finditer(text) if ":" in text or "📍" in text or "?" in text else ():
            if value := _LABEL_VALUE.match(text, label.end()):
                indices = self.tokenized.find_indices(*value.span())
                stop_index = next(
                    (index for index in indices if index in self.reserved_indices), indices.stop
                )
                stop_index = min(stop_index, indices.start + _MAX_ADDRESS_TOKENS)
                while stop_index > indices.start and (
                    self.tokens[stop_index - 1] in STOP_WORDS or not self.tokens[stop_index - 1].isalnum()
                ):
                    stop_index -= 1
                if stop_index > indices.start and self.tokens[indices.start] not in ("tba", "tbd"):
                    yield Location(indices.start, stop_index, _LABELLED_SCORE)

    def _iter_objects_of(self, preposition_index: int) -> Iterator[Location]:
        """Yield the object of a preposition, as in "at Bishop Beach" and "by the vending machines"."""
        tokenized, preposition = self.tokenized, self.tokens[preposition_index]
        has_article = tokenized.get_token(preposition_index + 1) == "the"
        start_index = stop_index = preposition_index + 1 + has_article
        while (
            stop_index - start_index < MAX_NAME_TOKENS
            and self.is_name(stop_index)
            and tokenized.is_capitalized(stop_index)
        ):
            stop_index += 1
        if stop_index > start_index:
            is_other_name = (
                self.tokens[start_index] in _NON_LOCATION_NAMES
                or self.tokens[stop_index - 1] in _ORGANIZATION_NOUNS
            )
            if not is_other_name and preposition not in ("by", "on"):
                yield self._score_phrase("name", start_index, self.find_address_stop(stop_index))
        elif has_article and preposition not in ("on", "of"):
            while stop_index - start_index < 3 and self.is_name(stop_index):
                stop_index += 1
            is_complete = not self.is_name(stop_index) and tokenized.get_token(stop_index) != "of"
            if (
                stop_index > start_index
                and is_complete
                and self.tokens[stop_index - 1] not in _ORGANIZATION_NOUNS
            ):
                yield self._score_phrase("noun", start_index, stop_index)

    def _iter_coded(self, index: int) -> Iterator[Location]:
        """Yield the room code around `index`, as in "ENG 1200", "4623 Wean" and "32-G449"."""
        start_index = index
        while index - start_index < 4 and self.is_hyphen(start_index - 1):
            start_index -= 2
        if self.tokens[start_index].isdigit() and self.is_name(start_index - 1):
            name_index = self.find_name_start(start_index - 1)
            is_delimited = self.is_delimiter(start_index - 2) and self.is_delimiter(index + 1)
            if (
                self.tokenized.is_capitalized(start_index - 1)
                or self.get_preposition(name_index) in PREPOSITIONS
            ):
                start_index = name_index
            elif is_delimited and len(self.tokens[index]) >= 3:  # ", elm 1404"
                start_index -= 1
        stop_index = self.find_address_stop(index + 1)
        if start_index == index and self.tokens[index].isdigit():
            while (
                stop_index - index < 3
                and self.is_name(stop_index)
                and self.tokenized.is_capitalized(stop_index)
            ):
                stop_index += 1
            if stop_index == index + 1 and (len(self.tokens[index]) < 3 or self.is_name(stop_index)):
                return  # "in 20 states"
        yield self._score_phrase("code", start_index, stop_index)

    def _score_phrase(self, kind: str, start_index: int, stop_index: int) -> Location:
        tokenized, preposition = self.tokenized, self.get_preposition(start_index)
        token_count = stop_index - start_index
        score = _BASE_SCORES[kind] + 0.5 * (kind != "noun" and tokenized.is_capitalized(start_index))
        if any(
            self.is_number(index) and not _YEAR.fullmatch(self.tokens[index])
            for index in range(start_index, stop_index)
        ):
            score += 1.3
        if preposition in PREPOSITIONS:
            score += 1.7 + 0.6 * (kind == "noun")
        elif preposition in NON_LOCATIVE_PREPOSITIONS or (preposition == "of" and kind != "venue"):
            score -= 2.0
        elif self.is_delimiter(start_index - 1) and self.is_delimiter(stop_index):
            score += 1.0 + 0.7 * (kind != "code" and token_count > 1)
        elif (
            kind == "venue"
            and token_count == 1
            and tokenized.get_token(start_index - 1) in ("and", "a", "to")
        ):
            score -= 1.0
        is_same_case = tokenized.is_capitalized(stop_index) == tokenized.is_capitalized(stop_index - 1)
        if kind in ("venue", "spot") and self.is_name(stop_index) and is_same_case:
            score -= 0.8  # A modifier, as in "library tours".
        return Location(start_index, stop_index, score)
