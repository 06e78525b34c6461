"""Extracts the name of an event: a labelled value, a heading, or a phrase such as "chess club meeting"."""

import re
from collections.abc import Iterator, Sequence

from nlp.food.entities import ExtractedEntities
from nlp.food.lexicon import Phrase, load_word_set
from nlp.food.location_boundaries import STOP_WORDS
from nlp.text.tokenized_text import Clause

MAX_NAME_TOKENS = 9

_EVENT_NOUNS = load_word_set("names", "event_nouns")
_HEAD_NOUNS = _EVENT_NOUNS | load_word_set("names", "organization_nouns")
_NON_NAME_WORDS = load_word_set("names", "non_name_words")
_CONNECTORS = load_word_set("names", "connectors")
_LABEL = re.compile(r"\W{0,4}(?:what|event|title|topic) {0,3}:", re.IGNORECASE)
_MAX_HEADING_CHARACTERS = 90
_MAX_MODIFIER_TOKENS = 4
_MAX_SEARCHED_CLAUSES = 6


def find_name(
    entities: ExtractedEntities, clauses: Sequence[Clause], *, may_use_heading: bool
) -> Phrase | None:
    """Return the name of the event that `clauses` describe.

    `may_use_heading` is False if the first line of `clauses` can be the heading of several events.
    """
    text, names = entities.tokenized.text, []
    for position, clause in enumerate(clauses[:_MAX_SEARCHED_CLAUSES]):
        runs = list(_iter_runs(entities, clause))
        if label := _LABEL.match(text, clause.start):
            labelled = [run for run in runs if entities.tokenized.offsets[run.start] >= label.end()]
            if labelled and (name := _trim_run(entities, labelled[0])):
                return name
        is_heading = position == 0 and may_use_heading and _is_heading(text, clause)
        headings = filter(None, (_parse_heading(entities, run) for run in runs))
        if is_heading and (name := next(headings, None)):
            return name
        names += [name for run in runs if (name := _parse_noun_phrase(entities, run))]
    return max(names, key=lambda name: _score_name(entities, name), default=None)


def _score_name(entities: ExtractedEntities, name: Phrase) -> tuple[bool, bool]:
    """Rank an event above its organizer, and then a capitalized phrase above a lowercase one."""
    return entities.get_tokens(name)[-1] in _EVENT_NOUNS, entities.tokenized.is_capitalized(name.start_index)


def _is_heading(text: str, clause: Clause) -> bool:
    content = text[clause.start : clause.end].rstrip(" ")
    return (
        content.endswith("\n")
        and len(content) <= _MAX_HEADING_CHARACTERS
        and content.rstrip()[-1:] not in ".?"
    )


def _iter_runs(entities: ExtractedEntities, clause: Clause) -> Iterator[range]:
    """Yield the runs of tokens that are not punctuation, a time, a location or an offered food."""
    tokenized, indices = entities.tokenized, entities.get_indices(clause)
    phrases = [*entities.get_locations(clause)] + [
        food
        for food in entities.get_foods(clause)
        if tokenized.get_token(food.start_index - 1) in ("free", "leftover")
    ]
    excluded = {index for phrase in phrases for index in range(phrase.start_index, phrase.stop_index)}
    start_index = indices.start
    for index in (*indices, indices.stop):
        token = tokenized.get_token(index)
        is_inner_mark = token == "&" or (token in "-/#" and tokenized.is_joined_to_next(index))
        is_word = (token[0].isalnum() or is_inner_mark) and token not in _NON_NAME_WORDS
        if index == indices.stop or not is_word or index in excluded or index in entities.time_indices:
            if index > start_index:
                yield range(start_index, index)
            start_index = index + 1


def _trim_run(entities: ExtractedEntities, run: range) -> Phrase | None:
    tokens = entities.tokenized.tokens
    indices = [index for index in run if tokens[index][0].isalnum() and tokens[index] not in STOP_WORDS]
    if not any(tokens[index].isalpha() for index in indices) or indices[-1] - indices[0] >= MAX_NAME_TOKENS:
        return None
    return Phrase("name", indices[0], indices[-1] + 1)


def _parse_heading(entities: ExtractedEntities, run: range) -> Phrase | None:
    """Accept a capitalized run that is neither a sentence nor only a food."""
    name = _trim_run(entities, run)
    if name is None or not entities.tokenized.is_capitalized(name.start_index):
        return None
    is_food = any(food[1:] == name[1:] for food in entities.nouns.foods)
    is_sentence = any(token in STOP_WORDS and token not in _CONNECTORS for token in entities.get_tokens(name))
    return None if is_food or is_sentence else name


def _parse_noun_phrase(entities: ExtractedEntities, run: range) -> Phrase | None:
    """Return the last head noun of `run` with its modifiers. A head noun alone is not a name."""
    tokenized, tokens = entities.tokenized, entities.tokenized.tokens
    for head_index in (index for index in reversed(run) if tokens[index] in _HEAD_NOUNS):
        start_index = head_index
        while start_index > run.start and head_index - start_index < _MAX_MODIFIER_TOKENS:
            previous = tokens[start_index - 1]
            is_in_title = previous in _CONNECTORS - {"at", "the", "for", "to"} and all(
                index in run and tokenized.is_capitalized(index) for index in (start_index - 2, start_index)
            )
            if previous in STOP_WORDS and not is_in_title:
                break
            start_index -= 1
        is_specific = tokens[head_index].endswith("thon") or tokens[head_index] in ("trivia", "karaoke")
        if (name := _trim_run(entities, range(start_index, head_index + 1))) and (
            name.start_index < head_index or is_specific
        ):
            return name
    return None
