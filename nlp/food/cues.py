"""Normalizes a clause to symbols, with placeholders such as FOOD and TIME, and finds its cue phrases."""

import re
from dataclasses import dataclass

from nlp.food.entities import ExtractedEntities
from nlp.food.lexicon import Lexicon, Phrase, load_word_file, load_word_set
from nlp.food.location_boundaries import STOP_WORDS
from nlp.food.nouns import LIST_SEPARATORS
from nlp.temporal.types import ReferenceTime
from nlp.temporal.values import DateSpecificity, DateValue, Instant, Mention, NonEventTime
from nlp.text.tokenized_text import Clause

# Symbols and cue kinds are part of the feature names in stored weights, so they cannot be renamed.
FOOD = "FOOD"
OFFER_CUE_KINDS = frozenset({"free_food", "gift", "provided", "take", "leftover"})
DENIAL_CUE_KINDS = frozenset(
    {
        "sale",
        "price",
        "canteen",
        "fundraiser",
        "own",
        "none",
        "gone",
        "must_earn",
        "not_mine",
        "housekeeping",
        "barter",
        "personal_plan",
        "charge",
    }
)
_OMITTED = ""
_CUES = Lexicon(load_word_file("cues")["kinds"])
_IGNORED_TOKENS = load_word_set("cues", "ignored_words") | {"\n", "-", '"', "'"}
_NON_MODIFIERS = STOP_WORDS | load_word_set("names", "event_nouns") | {"range", "admission", "entry"}
_MAX_MODIFIERS = 2
_CHARGE_WORDS = load_word_set("cues", "charge_words")
_CHARGE_RADIUS = 4
_MAX_PRICE_TAG_SYMBOLS = 6
_AMOUNT_WITH_UNIT = re.compile(r"\d+(?:p|pp|usd|eur|gbp)")
_CURRENCY_SIGNS = frozenset("$£€¥₹")
_CURRENCY_UNITS = frozenset(
    {"$", "€", "¢", "dollar", "dollars", "bucks", "cents", "quid", "pounds", "euro", "euros"}
)


@dataclass(frozen=True, slots=True, eq=False)
class NormalizedClause:
    """A clause as `symbols`. The indices of `cues` refer to `symbols`."""

    clause: Clause
    symbols: list[str]
    cues: list[Phrase]
    cue_kinds: frozenset[str]
    food_kinds: frozenset[str]

    @property
    def offer_strength(self) -> int:
        """0 without food, 1 if a food is named, and 2 if it also has an offer cue."""
        return 1 + bool(self.cue_kinds & OFFER_CUE_KINDS) if self.food_kinds else 0


def normalize_clause(entities: ExtractedEntities, clause: Clause) -> NormalizedClause:
    """Replace the entities of `clause` with placeholders and find the cues among the symbols."""
    symbols = _build_symbols(entities, clause)
    cues = [cue for cue in _CUES.find_phrases(symbols) if cue.kind != "neutral"]
    cues += [cue._replace(kind="charge") for cue in cues if cue.kind == "price" and _is_charge(symbols, cue)]
    food_kinds = frozenset(food.kind for food in entities.get_foods(clause))
    return NormalizedClause(clause, symbols, cues, frozenset(cue.kind for cue in cues), food_kinds)


def _is_charge(symbols: list[str], price: Phrase) -> bool:
    """Return whether `price` is for food or admission, and not an amount that the text only mentions."""
    context = symbols[max(0, price.start_index - _CHARGE_RADIUS) : price.stop_index + _CHARGE_RADIUS]
    is_price_tag = len(symbols) <= _MAX_PRICE_TAG_SYMBOLS and "THING" not in symbols
    return is_price_tag or not _CHARGE_WORDS.isdisjoint(context)


def _build_symbols(entities: ExtractedEntities, clause: Clause) -> list[str]:
    tokenized, placeholders = entities.tokenized, _find_placeholders(entities, clause)
    symbols: list[str] = []
    next_index = 0
    for index in entities.get_indices(clause):
        symbol = tokenized.tokens[index]
        if index < next_index or (symbol in _IGNORED_TOKENS and index not in placeholders):
            continue
        if index in placeholders:
            symbol, next_index = placeholders[index]
            while symbols and symbols[-1] in LIST_SEPARATORS and symbol in symbols[-3:-1]:
                symbols.pop()  # A list of foods becomes one symbol.
            if symbol == FOOD:
                _remove_food_modifiers(symbols)
        elif symbol[0].isdigit() or symbol in _CURRENCY_SIGNS or symbol in _CURRENCY_UNITS:
            is_amount = symbols[-1:] == ["PRICE"] or tokenized.get_token(index + 1) in _CURRENCY_UNITS
            is_amount |= bool(_AMOUNT_WITH_UNIT.fullmatch(symbol))
            symbol = "NUMBER" if symbol[0].isdigit() and not is_amount else "PRICE"
        if symbol != _OMITTED and symbols[-1:] != [symbol]:
            symbols.append(symbol)
    return symbols


def _remove_food_modifiers(symbols: list[str]) -> None:
    """Reduce "free community" to "free" at the end of `symbols`, before a food is appended."""
    for count in range(1, min(_MAX_MODIFIERS + 1, len(symbols))):
        if not symbols[-count].islower() or symbols[-count] in _NON_MODIFIERS:
            return
        if symbols[-count - 1] in ("free", "complimentary", "leftover"):
            del symbols[-count:]
            return


def _find_placeholders(entities: ExtractedEntities, clause: Clause) -> dict[int, tuple[str, int]]:
    """Map the start index of each entity to its symbol and its stop index."""
    placeholders: dict[int, tuple[str, int]] = {}
    for location in entities.get_locations(clause):
        # Food in a dining hall is paid for unless the text states otherwise.
        symbol = "DINING" if "dining" in entities.get_tokens(location) else "PLACE"
        placeholders[location.start_index] = symbol, location.stop_index
    nouns = entities.nouns
    for symbol, phrases in ((FOOD, nouns.foods), (_OMITTED, nouns.exclusions), ("THING", nouns.objects)):
        for phrase in entities.select_phrases(phrases, clause):
            placeholders.setdefault(phrase.start_index, (symbol, phrase.stop_index))
    for mention in entities.get_mentions(clause):
        indices = entities.get_indices(mention)
        placeholders[indices.start] = _get_time_symbol(mention, entities.reference), indices.stop
    return placeholders


def _get_time_symbol(mention: Mention, reference: ReferenceTime) -> str:
    match mention.value:
        case NonEventTime():
            return "ASIDE"
        case DateValue(date, specificity) if (
            date < reference.today and specificity < DateSpecificity.CALENDAR
        ):
            return "PAST"  # A past calendar date shows only that the text is old.
        case Instant(time) if time < reference.now:
            return "EARLIER"
        case _:
            return "TIME"
