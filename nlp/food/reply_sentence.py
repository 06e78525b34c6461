"""Decides whether a phrase in one sentence of a reply is an assertion about the announced event."""

from nlp.food.entities import ExtractedEntities
from nlp.food.lexicon import Lexicon, Phrase, load_word_file, load_word_set
from nlp.text.tokenized_text import Clause

NEUTRAL_WORDS = load_word_set("replies", "generic_subjects") | load_word_set("replies", "discourse_words")

_WORDS = load_word_file("replies")
_KINDS = Lexicon(_WORDS["kinds"])
_QUALIFIERS = Lexicon({key: _WORDS[key] for key in ("not_yet", "whole_series", "hedges")})
_OFFER_WORDS = load_word_set("replies", "offer_words")
_CLAUSE_BOUNDARIES = frozenset({",", ":", "-", "(", "so", "but", "because", "since", "and"})
_FOREIGN_DETERMINERS = frozenset({"my", "his", "her", "their", "your", "ur", "another", "other"})
_SUBJECT_PRONOUNS = frozenset({"we", "we're", "we've", "we'll", "it's"})
_NEGATIONS = frozenset({"not", "never", "won't", "don't", "isn't"})


class ReplySentence:
    """One sentence as symbols. `vocabulary` has the singular words that describe the announced events.

    The indices of `phrases` refer to the symbols, and `token_indices` maps them to the text's tokens.
    """

    def __init__(self, entities: ExtractedEntities, sentence: Clause, vocabulary: frozenset[str]) -> None:
        self._tokens, self._vocabulary = entities.tokenized.tokens, vocabulary
        placeholders = {food.start_index: ("FOOD", food.stop_index) for food in entities.get_foods(sentence)}
        for location in entities.get_locations(sentence):
            placeholders[location.start_index] = "PLACE", location.stop_index
        for indices in map(entities.get_indices, entities.get_mentions(sentence)):
            placeholders[indices.start] = "TIME", indices.stop
        self._symbols: list[str] = []
        self.token_indices: list[int] = []
        next_index = 0
        for index in entities.get_indices(sentence):
            if index >= next_index:
                symbol, next_index = placeholders.get(index) or (self._get_symbol(index), index + 1)
                self._symbols.append(symbol)
                self.token_indices.append(index)
        self.phrases = [phrase for phrase in _KINDS.find_phrases(self._symbols) if phrase.kind != "other"]
        self._qualifiers = _QUALIFIERS.find_phrases(self._symbols)
        self.is_whole_series = any(qualifier.kind == "whole_series" for qualifier in self._qualifiers)

    def is_asserted(self, phrase: Phrase) -> bool:
        """Return False if `phrase` is negated, hypothetical, a question, or part of a new offer."""
        clause = self._find_clause(phrase)
        qualifier_kinds = {
            kind
            for kind, index, _ in self._qualifiers
            if index in clause and not phrase.start_index <= index < phrase.stop_index
        }
        is_conditional = not {"if", "unless"}.isdisjoint(self._symbols[: phrase.start_index])
        return not (
            is_conditional
            or "hedges" in qualifier_kinds
            or "?" in self._symbols
            or (phrase.kind == "gone" and "not_yet" in qualifier_kinds)
            or not _NEGATIONS.isdisjoint(self._symbols[clause.start : phrase.start_index])
            or (phrase.kind == "restatement" and not _OFFER_WORDS.isdisjoint(self._symbols))
        )

    def is_about_event(self, phrase: Phrase) -> bool:
        """Return False if the subject or object of `phrase` is something else, such as "my class"."""
        clause = self._find_clause(phrase)
        indices = list(range(clause.start, phrase.start_index))
        pronoun_indices = [index for index in indices if self._symbols[index] in _SUBJECT_PRONOUNS]
        indices = [index for index in indices if index >= max(pronoun_indices, default=0)]
        object_indices = clause[phrase.stop_index - clause.start :][:2]
        if object_indices and self._symbols[object_indices[0]] in {"the", "our", *_FOREIGN_DETERMINERS}:
            indices += object_indices
        symbols = {self._symbols[index] for index in indices}
        if symbols & _FOREIGN_DETERMINERS:
            return False
        has_other_noun = any(symbol.islower() and symbol not in NEUTRAL_WORDS for symbol in symbols)
        return not has_other_noun or any(
            self._is_in_vocabulary(self.token_indices[index]) for index in indices
        )

    def _get_symbol(self, token_index: int) -> str:
        token = self._tokens[token_index]
        is_name = token not in NEUTRAL_WORDS and self._is_in_vocabulary(token_index)
        return "NUMBER" if token.isdigit() else "NAME" if is_name else token

    def _is_in_vocabulary(self, token_index: int) -> bool:
        return self._tokens[token_index].removesuffix("'s").removesuffix("s") in self._vocabulary

    def _find_clause(self, phrase: Phrase) -> range:
        """Return the symbol indices between the clause boundaries around `phrase`."""
        boundaries = [index for index, symbol in enumerate(self._symbols) if symbol in _CLAUSE_BOUNDARIES]
        start_index = max((index + 1 for index in boundaries if index < phrase.start_index), default=0)
        return range(
            start_index,
            min((index for index in boundaries if index >= phrase.stop_index), default=len(self._symbols)),
        )
