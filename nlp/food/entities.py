"""The times, foods and locations of a text, before they are assigned to events."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cached_property
from operator import attrgetter

from nlp.food.lexicon import Phrase
from nlp.food.locations import Location, find_locations
from nlp.food.nouns import find_nouns
from nlp.temporal.ambiguity import mask_mentions
from nlp.temporal.scanner import find_mentions
from nlp.temporal.types import ReferenceTime
from nlp.temporal.values import Mention
from nlp.text.span import Span
from nlp.text.tokenized_text import Clause, TokenizedText

_START_INDEX, _START_OFFSET = attrgetter("start_index"), attrgetter("start")


class ExtractedEntities:
    """Extracts the entities of `text` once, and looks them up by clause."""

    def __init__(self, text: str, reference: ReferenceTime) -> None:
        self.reference = reference
        self.tokenized = TokenizedText(text)
        self.mentions = find_mentions(self.tokenized, reference)
        self.nouns = find_nouns(self.tokenized)

    @property
    def has_food_or_time(self) -> bool:
        return bool(self.nouns.foods or self.mentions)

    @cached_property
    def time_indices(self) -> set[int]:
        """The indices of the tokens that are part of a date or a time."""
        return {index for mention in self.mentions for index in self.get_indices(mention)}

    @cached_property
    def locations(self) -> list[Location]:
        """The locations in text order."""
        foods = self.nouns.foods
        food_indices = {index for food in foods for index in range(food.start_index, food.stop_index)}
        return find_locations(self.tokenized, self.nouns.location_heads, self.time_indices | food_indices)

    @cached_property
    def masked_text(self) -> str:
        """The normalized text with every date and time replaced by NUL characters."""
        return mask_mentions(self.tokenized.text, self.mentions)

    def get_indices(self, region: Clause | Mention) -> range:
        """Return the token indices of `region`."""
        return self.tokenized.find_indices(region.start, region.end)

    def get_span(self, phrase: Phrase | Location) -> Span:
        """Return the character span of `phrase`."""
        return self.tokenized.get_span(phrase.start_index, phrase.stop_index)

    def get_tokens(self, phrase: Phrase | Location) -> list[str]:
        """Return the tokens of `phrase`."""
        return self.tokenized.tokens[phrase.start_index : phrase.stop_index]

    def get_mentions(self, clause: Clause) -> Sequence[Mention]:
        """Return the dates and times that start in `clause`."""
        return _slice_sorted(self.mentions, clause.start, clause.end, _START_OFFSET)

    def get_foods(self, clause: Clause) -> Sequence[Phrase]:
        """Return the foods that start in `clause`."""
        return self.select_phrases(self.nouns.foods, clause)

    def get_locations(self, clause: Clause) -> Sequence[Location]:
        """Return the locations that start in `clause`."""
        return self.select_phrases(self.locations, clause)

    def select_phrases[Item: (Phrase, Location)](self, phrases: list[Item], clause: Clause) -> Sequence[Item]:
        """Return those of `phrases`, which are in text order, that start in `clause`."""
        if not phrases:
            return phrases
        indices = self.get_indices(clause)
        return _slice_sorted(phrases, indices.start, indices.stop, _START_INDEX)


def _slice_sorted[Item](items: list[Item], low: int, high: int, key: Callable[[Item], int]) -> list[Item]:
    return items[bisect_left(items, low, key=key) : bisect_left(items, high, key=key)]
