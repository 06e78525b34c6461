"""Extracts the poster's statements about diets. A negated, requested or uncertain diet is not reported."""

import re
from collections.abc import Iterable, Iterator

from nlp.food.lexicon import Lexicon, Phrase, load_word_file, load_word_set
from nlp.food.types import Diet
from nlp.text.tokenized_text import Clause, TokenizedText

_WORDS = load_word_file("diets")
_STATEMENTS = Lexicon({**_WORDS["statements"], "other": _WORDS["non_statements"]})
_TRAILING_DENIALS = Lexicon({"denial": _WORDS["trailing_denials"]})
_NEGATIONS = load_word_set("diets", "negations")
_HEDGES = load_word_set("diets", "hedges")
_NON_FOOD_NOUNS = load_word_set("diets", "non_food_nouns") | load_word_set("names", "organization_nouns")
_ALLERGEN = "(?:gluten|dairy|nuts?|eggs?|soy|pork|meat|wheat|sesame|shellfish)"
_SHARED_SUFFIX = re.compile(
    rf"\b({_ALLERGEN}) (?:- )?(?=(?:(?:,|, and|and|&|/) {_ALLERGEN} (?:- )?){{1,3}}free\b)"
)
_NEGATED_LIST = re.compile(
    rf"\b(?:no|without)(?: {_ALLERGEN} ,){{0,6}} {_ALLERGEN} (?:, )?(?:or|/) {_ALLERGEN}\b(?! (?:- )?free)"
)
_SCOPE_DELIMITERS = frozenset({",", "(", ")", ":", "but", "however", "though", "plus", "|"})


def find_diets(tokenized: TokenizedText, clauses: Iterable[Clause]) -> tuple[Diet, ...]:
    """Return the diets that `clauses` state, in the order of `Diet`."""
    statements = [
        statement
        for clause in clauses
        for statement in _iter_statements(_expand_coordination(tokenized.get_clause_tokens(clause)))
    ]
    diets = {diet for diet, is_affirmed in statements if is_affirmed}
    if Diet.CONTAINS_NUTS in diets or (Diet.NUT_FREE, False) in statements:
        diets.discard(Diet.NUT_FREE)  # With conflicting statements, only the warning is safe to show.
    return tuple(diet for diet in Diet if diet in diets)


def _expand_coordination(tokens: list[str]) -> list[str]:
    """Rewrite "gluten and dairy free" and "no nuts or gluten" so that each allergen has its own statement."""
    text = _SHARED_SUFFIX.sub(r"\1 free ", " ".join(tokens))
    text = _NEGATED_LIST.sub(
        lambda match: " , ".join(f"no {name}" for name in re.findall(_ALLERGEN, match[0])), text
    )
    return text.split(" ")


def _iter_statements(tokens: list[str]) -> Iterator[tuple[Diet, bool]]:
    """Yield each diet of one clause, and whether the clause affirms it."""
    is_question = "?" in tokens[-2:]
    is_negated = is_hedged = False
    phrases = {phrase.start_index: phrase for phrase in _STATEMENTS.find_phrases(tokens)}
    next_index = 0
    for index, token in enumerate(tokens if phrases else ()):
        if phrase := phrases.get(index):
            next_index = phrase.stop_index
            if phrase.kind != "other":
                diet = Diet(phrase.kind)
                is_doubtful = is_question or (is_hedged and diet is not Diet.CONTAINS_NUTS)
                yield diet, not (is_negated or is_doubtful or _is_denied_after(tokens, phrase))
        elif index < next_index:
            continue
        elif token in _SCOPE_DELIMITERS:
            # A negation extends over a list that ends in "or": "no vegan, halal or kosher options".
            is_negated &= token == "," and index == next_index and "or" in tokens[index : index + 8]
            is_hedged &= token in ",(:"
        else:
            is_negated |= token in _NEGATIONS or token.endswith("n't")
            is_hedged |= token in _HEDGES


def _is_denied_after(tokens: list[str], phrase: Phrase) -> bool:
    following = tokens[phrase.stop_index : phrase.stop_index + 8]
    if following and following[0] in _NON_FOOD_NOUNS:
        return True
    scope_length = next((index for index, token in enumerate(following) if token in _SCOPE_DELIMITERS), None)
    return bool(_TRAILING_DENIALS.find_phrases(following[:scope_length])) or following[:2] == [":", "no"]
