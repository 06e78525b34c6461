"""Builds the offer classifier's input: a set of named features for each clause that names a food.

Feature names are the keys of stored weights, retrained versions included, so they cannot be renamed.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, pairwise

from nlp.food.cues import DENIAL_CUE_KINDS, FOOD, OFFER_CUE_KINDS, NormalizedClause

type FeatureBag = list[frozenset[str]]
"""One feature set per clause. The score of an event is the maximum over its clauses."""

WORD_PREFIX = "word "
TEXT_WORD_PREFIX = "text word "
SOURCE_PREFIX = "source "
UNKNOWN_FOOD_PREFIX = "no food word "
NO_FOOD = "no food"
_EVENT_WIDE_CUE_KINDS = frozenset(
    {"charge", "sale", "canteen", "fundraiser", "own", "subject", "free_food", "free_entry"}
)
EMPTY_CHAT_FEATURES = frozenset({"bias", "chat", NO_FOOD, f"{NO_FOOD} chat"})
_MAX_CUE_DISTANCE = 3  # Symbols between a cue and a food.
_WINDOW_RADIUS = 6  # Symbols on each side of a food that become word features.
_MAX_WINDOWS = 3
_MAX_CHAT_SYMBOLS = 45  # In a longer text, the name of a food alone is weaker evidence.
_MAX_FOOD_CLAUSES = 12
_MAX_COUNTED_CLAUSES = 4


def build_features(clauses: Sequence[NormalizedClause], source: str | None) -> FeatureBag:
    """Return the features of the event that `clauses` describe. `source` is the channel or sender."""
    size = "chat" if sum(len(clause.symbols) for clause in clauses) <= _MAX_CHAT_SYMBOLS else "long"
    cue_kinds = {kind for clause in clauses for kind in clause.cue_kinds}
    symbols = {symbol for clause in clauses for symbol in clause.symbols}
    event_features = {"bias", size, *build_source_features(source)}
    event_features.update(f"has {symbol} {size}" for symbol in symbols & {"PLACE", "TIME"})
    food_clauses = [clause for clause in clauses if clause.food_kinds][:_MAX_FOOD_CLAUSES]
    if size == "long":  # Food that many clauses name is usually the subject of the event.
        event_features.add(f"food in {min(len(food_clauses), _MAX_COUNTED_CLAUSES)} clauses")
    elif food_clauses:
        event_features.update(TEXT_WORD_PREFIX + symbol for symbol in symbols if symbol.islower())
    if not food_clauses:
        return [frozenset({*event_features, *_iter_no_food_features(symbols, cue_kinds, size)})]
    return [
        frozenset(
            {
                *event_features,
                *_iter_cue_features(clause, _get_context_kinds(clauses, clause, cue_kinds, size), size),
                *_iter_word_features(clause.symbols),
            }
        )
        for clause in food_clauses
    ]


def build_terms(tokens: Iterable[str], source: str | None) -> frozenset[str]:
    """Return the input of the Naive Bayes classifier: the distinct words and the source."""
    return frozenset({*filter(str.isalpha, tokens), *build_source_features(source)})


def build_source_features(source: str | None) -> list[str]:
    """Return the feature of the channel or sender `source`, if it has a name."""
    name = (source or "").strip().lstrip("#").lower()
    return [SOURCE_PREFIX + name] if name else []


def _iter_no_food_features(symbols: set[str], cue_kinds: set[str], size: str) -> Iterator[str]:
    """Yield the features of a text without a known food. It may name one that the word list lacks."""
    yield from (NO_FOOD, f"{NO_FOOD} {size}")
    yield from (f"{NO_FOOD} {kind} {size}" for kind in cue_kinds)
    if size == "chat":
        yield from (f"{NO_FOOD} {symbol}" for symbol in symbols & {"THING", "PLACE", "?"})
        yield from (
            UNKNOWN_FOOD_PREFIX + symbol for symbol in symbols if len(symbol) > 3 and symbol.islower()
        )


def _get_context_kinds(
    clauses: Sequence[NormalizedClause], food_clause: NormalizedClause, event_kinds: set[str], size: str
) -> set[str]:
    """Return the cue kinds that can concern the food. In a long text, most distant cues do not."""
    if size == "chat":
        return event_kinds
    index = clauses.index(food_clause)
    nearby_kinds = {kind for clause in clauses[max(0, index - 1) : index + 2] for kind in clause.cue_kinds}
    return nearby_kinds | (event_kinds & _EVENT_WIDE_CUE_KINDS)


def _iter_cue_features(clause: NormalizedClause, event_kinds: set[str], size: str) -> Iterator[str]:
    symbols = clause.symbols
    clause_kinds = clause.cue_kinds | ({"question"} if "?" in symbols[-2:] else set())
    other_kinds = event_kinds - clause_kinds
    for prefix, kinds in (("cue", clause_kinds), ("elsewhere", other_kinds), ("food", clause.food_kinds)):
        yield from (f"{prefix} {kind}" for kind in kinds)
        yield from (f"{prefix} {kind} {size}" for kind in kinds)
    yield from (f"both {first} {second}" for first, second in combinations(sorted(clause_kinds), 2))
    if "free_food" not in event_kinds:  # A price in another sentence applies unless the food is called free.
        yield from (f"not called free {kind}" for kind in event_kinds & DENIAL_CUE_KINDS)
    if event_kinds.isdisjoint(OFFER_CUE_KINDS):
        yield from (f"food {kind} unoffered {size}" for kind in clause.food_kinds)
        yield from (f"unoffered {kind}" for kind in event_kinds)
    if size == "long" and clause.cue_kinds.isdisjoint({*OFFER_CUE_KINDS, "invite"}):
        yield "mention only"
        yield f"mention only {'title' if clause.clause.start == 0 else 'body'}"
    for cue in clause.cues:
        if FOOD in symbols[cue.start_index : cue.stop_index + _MAX_CUE_DISTANCE]:
            yield f"before food {cue.kind}"
        elif FOOD in symbols[max(0, cue.start_index - _MAX_CUE_DISTANCE) : cue.start_index]:
            yield f"after food {cue.kind}"


def _iter_word_features(symbols: list[str]) -> Iterator[str]:
    padded = ["START", *symbols, "END"]
    yield f"{WORD_PREFIX}START {padded[1]}"
    for food_index in [index for index, symbol in enumerate(padded) if symbol == FOOD][:_MAX_WINDOWS]:
        window = padded[max(0, food_index - _WINDOW_RADIUS) : food_index + _WINDOW_RADIUS + 1]
        yield from (WORD_PREFIX + symbol for symbol in window)
        yield from (f"{WORD_PREFIX}{first} {second}" for first, second in pairwise(window))
