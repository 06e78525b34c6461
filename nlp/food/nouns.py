"""Finds foods, location nouns and other objects in one pass, so that "coffee table" is not a food."""

from dataclasses import dataclass

from nlp.food.lexicon import Lexicon, Phrase, load_word_file, load_word_set
from nlp.text.tokenized_text import TokenizedText

FOOD_KINDS = ("dish", "drink", "meal", "fare", "leftovers", "maybe")
"""The lists of `foods.toml` that name food, from the most specific to the least."""
LIST_SEPARATORS = frozenset({",", "and", "&", "or", "+", "/"})

_LOCATION_HEADS = load_word_file("locations")["heads"]
_LEXICON = Lexicon(
    {**load_word_file("foods"), **_LOCATION_HEADS, "idiom": load_word_file("locations")["idioms"]},
    add_plurals=True,
)
_OFFER_ADJECTIVES = frozenset({"free", "leftover", "extra", "spare", "complimentary"})
_OFFER_VERBS = frozenset({"provided", "served", "included", "are", "will"})
_NEGATORS = Lexicon({"negator": load_word_file("diets")["food_negators"]})
_ALLERGENS = load_word_set("diets", "allergens")
_MAX_NEGATOR_TOKENS = 5
_MAX_LIST_TOKENS = 12


@dataclass(frozen=True, slots=True)
class Nouns:
    """The noun phrases of a text, each list in text order."""

    foods: list[Phrase]
    """Includes `negated_foods`, but not `exclusions`."""
    negated_foods: frozenset[Phrase]
    """Foods whose negation can deny the offer, as in "no lunch provided"."""
    exclusions: list[Phrase]
    """Phrases that only qualify another food, as "no nuts" does. Each includes its negator."""
    location_heads: list[Phrase]
    objects: list[Phrase]


_NO_NOUNS = Nouns([], frozenset(), [], [], [])


def find_nouns(tokenized: TokenizedText) -> Nouns:
    """Return the foods, location head nouns and inedible objects of `tokenized`."""
    phrases = _LEXICON.find_phrases(tokenized.tokens)
    if not phrases:
        return _NO_NOUNS
    location_heads = [phrase for phrase in phrases if phrase.kind in _LOCATION_HEADS]
    compounds = _join_compounds(tokenized, [phrase for phrase in phrases if phrase.kind in FOOD_KINDS])
    foods = _filter_foods(tokenized, compounds, {head.start_index for head in location_heads})
    negator_indices = _find_negations(tokenized, foods)
    offered_names = {tokenized.tokens[food.stop_index - 1] for food in foods if food not in negator_indices}

    def is_exclusion(food: Phrase) -> bool:
        name = tokenized.tokens[food.stop_index - 1]
        is_other_dish = food.kind in ("dish", "drink") and bool(offered_names) and name not in offered_names
        return is_other_dish or name in _ALLERGENS

    exclusions = {food: index for food, index in negator_indices.items() if is_exclusion(food)}
    return Nouns(
        [food for food in foods if food not in exclusions],
        frozenset(negator_indices.keys() - exclusions.keys()),
        [food._replace(start_index=index) for food, index in exclusions.items()],
        location_heads,
        [phrase for phrase in phrases if phrase.kind == "thing"],
    )


def _join_compounds(tokenized: TokenizedText, phrases: list[Phrase]) -> list[Phrase]:
    """Join "chocolate" and "cake". A plural ends a compound, so "bagels coffee" remains two foods."""
    compounds: list[Phrase] = []
    for phrase in phrases:
        previous_token = tokenized.get_token(phrase.start_index - 1)
        is_modifier = previous_token.isalpha() and not previous_token.endswith("s")
        is_adjacent = bool(compounds) and compounds[-1].stop_index == phrase.start_index
        if is_adjacent and is_modifier and tokenized.tokens[phrase.start_index].isalpha():
            kind = min(compounds[-1].kind, phrase.kind, key=FOOD_KINDS.index)
            compounds[-1] = Phrase(kind, compounds[-1].start_index, phrase.stop_index)
        else:
            compounds.append(phrase)
    return compounds


def _filter_foods(tokenized: TokenizedText, phrases: list[Phrase], head_indices: set[int]) -> list[Phrase]:
    foods: list[Phrase] = []
    for food in phrases:
        previous_token, next_token = map(tokenized.get_token, (food.start_index - 1, food.stop_index))
        is_listed = bool(foods) and _is_next_in_list(tokenized, foods[-1], food)
        if food.kind == "maybe" and not (
            previous_token in _OFFER_ADJECTIVES or is_listed or next_token in _OFFER_VERBS
        ):
            continue
        is_location_name = (  # "in Rice Hall"
            food.stop_index in head_indices
            and tokenized.is_capitalized(food.start_index)
            and previous_token in ("in", "at")
        )
        is_free_of = tokenized.tokens[food.stop_index : food.stop_index + 2] == ["-", "free"] and (
            tokenized.is_joined_to_next(food.stop_index)
        )
        is_free_of |= next_token == "free" and tokenized.tokens[food.stop_index - 1] in _ALLERGENS
        if not (is_location_name or is_free_of):
            foods.append(food)
    return foods


def _is_next_in_list(tokenized: TokenizedText, previous: Phrase, food: Phrase) -> bool:
    separator = tokenized.get_token(food.start_index - 1)
    return separator in LIST_SEPARATORS and food.start_index - previous.stop_index <= 2


def _is_in_negated_list(tokenized: TokenizedText, food: Phrase) -> bool:
    """Return whether `food` continues a list of allergens such as "no gluten, dairy or nuts"."""
    index = food.start_index - 1
    while (
        tokenized.get_token(index) in LIST_SEPARATORS | _ALLERGENS
        and food.start_index - index < _MAX_LIST_TOKENS
    ):
        index -= 1
    return tokenized.get_token(index) in ("no", "without", "contains", "contain")


def _find_negations(tokenized: TokenizedText, foods: list[Phrase]) -> dict[Phrase, int]:
    """Map each negated food to the token index at which its negation starts."""
    negator_indices: dict[Phrase, int] = {}
    previous: Phrase | None = None
    for food in foods:
        window_index = max(0, food.start_index - _MAX_NEGATOR_TOKENS)
        negators = _NEGATORS.find_phrases(tokenized.tokens[window_index : food.start_index])
        if negators and window_index + negators[-1].stop_index == food.start_index:
            negator_indices[food] = window_index + negators[-1].start_index
        elif tokenized.tokens[food.start_index] in _ALLERGENS and _is_in_negated_list(tokenized, food):
            negator_indices[food] = food.start_index
        elif previous and previous in negator_indices and _is_next_in_list(tokenized, previous, food):
            # A comma continues a negation only before another item, as in "no beef, pork or ham".
            is_comma = tokenized.tokens[food.start_index - 1] == ","
            if not is_comma or tokenized.get_token(food.stop_index) in ("or", ","):
                negator_indices[food] = previous.stop_index
        previous = food
    return negator_indices
