"""Scores how inappropriate it would be to attend an event only for its food."""

from collections.abc import Iterable

from nlp.food.classifiers import compute_sigmoid
from nlp.food.lexicon import Lexicon, load_word_file
from nlp.text.span import WeightedSpan
from nlp.text.tokenized_text import Clause, TokenizedText

_WORDS = load_word_file("awkwardness")
_LEXICON = Lexicon(_WORDS["kinds"])
_MAX_PHRASES_PER_KIND = 2  # Keeps the score from growing with the length of the text.


def score_awkwardness(
    tokenized: TokenizedText, clauses: Iterable[Clause]
) -> tuple[float, tuple[WeightedSpan, ...]]:
    """Return a score from 0 to 1 and the phrases behind it. The second phrase of a kind has half weight."""
    spans: list[WeightedSpan] = []
    phrases_by_kind: dict[str, set[tuple[str, ...]]] = {}
    for clause in clauses:
        first_index, tokens = tokenized.find_index(clause.start), tokenized.get_clause_tokens(clause)
        for kind, start_index, stop_index in _LEXICON.find_phrases(tokens):
            counted, phrase = phrases_by_kind.setdefault(kind, set()), tuple(tokens[start_index:stop_index])
            if phrase not in counted and len(counted) < _MAX_PHRASES_PER_KIND:
                counted.add(phrase)
                span = tokenized.get_span(first_index + start_index, first_index + stop_index)
                spans.append(WeightedSpan(span.start, span.end, _WORDS["weights"][kind] / len(counted)))
    return compute_sigmoid(_WORDS["bias"] + sum(span.weight for span in spans)), tuple(spans)
