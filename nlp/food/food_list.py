"""Builds the list of an event's foods, without duplicates, emoji or foods that are not offered."""

from collections.abc import Sequence

from nlp.food.cues import DENIAL_CUE_KINDS, NormalizedClause
from nlp.food.entities import ExtractedEntities
from nlp.food.lexicon import Phrase, load_word_set, make_plural
from nlp.text.span import Span

_GENERIC_FOODS = frozenset({"food", "foods", "leftovers", "catering", "meal", "meals"})
_DIET_ADJECTIVES = frozenset({"veggie", "veg"})
_ALLERGENS = load_word_set("diets", "allergens")
_NOT_OFFERED_CUE_KINDS = DENIAL_CUE_KINDS | {"past", "subject"}


def list_foods(
    entities: ExtractedEntities, clauses: Sequence[NormalizedClause], name: Phrase | None
) -> tuple[Span, ...]:
    """Return the foods of `clauses` in text order.

    A generic word, or a food in the event's `name`, is returned only if there is no other food.
    """
    foods = _find_foods(entities, [clause for clause in clauses if _is_offered(clause)])
    foods = foods or _find_foods(entities, clauses)
    foods = [food for food in foods if " ".join(entities.get_tokens(food)) not in _GENERIC_FOODS] or foods
    if name:
        foods = [
            food for food in foods if not name.start_index <= food.start_index < name.stop_index
        ] or foods
    if any(food.kind == "dish" for food in foods):
        foods = [food for food in foods if food.kind != "meal"]
    return tuple(map(entities.get_span, _deduplicate_foods(entities, foods)))


def _is_offered(clause: NormalizedClause) -> bool:
    return clause.offer_strength == 2 or clause.cue_kinds.isdisjoint(_NOT_OFFERED_CUE_KINDS)


def _find_foods(entities: ExtractedEntities, clauses: Sequence[NormalizedClause]) -> list[Phrase]:
    return [
        food for item in clauses for food in entities.get_foods(item.clause) if _is_listable(entities, food)
    ]


def _is_listable(entities: ExtractedEntities, food: Phrase) -> bool:
    text = " ".join(entities.get_tokens(food))
    is_ingredient = text in _ALLERGENS and entities.tokenized.get_token(food.start_index - 1) in (
        "has",
        "with",
    )
    is_word = text[0].isalnum() and text not in _DIET_ADJECTIVES
    return is_word and not is_ingredient and food not in entities.nouns.negated_foods


def _deduplicate_foods(entities: ExtractedEntities, foods: list[Phrase]) -> list[Phrase]:
    """Of "bagel" and "bagels" keep the plural, and of "cookies" and "sugar cookies" the longer name."""
    foods_by_name = {" ".join(entities.get_tokens(food)): food for food in reversed(foods)}
    head_nouns = {name.rpartition(" ")[2] for name in foods_by_name if " " in name}
    distinct_foods = [
        food
        for name, food in foods_by_name.items()
        if make_plural(name) not in foods_by_name and head_nouns.isdisjoint((name, make_plural(name)))
    ]
    return sorted(distinct_foods, key=lambda food: food.start_index)
