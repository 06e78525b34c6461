"""Assigns each clause of a text to the event candidate that it describes."""

import re
from collections import defaultdict

from nlp.food.availability import mark_immediate_offer
from nlp.food.candidates import MAX_COMPARED_CANDIDATES, CandidateMerger, EventCandidate
from nlp.food.clauses import split_clauses
from nlp.food.cues import NormalizedClause
from nlp.food.entities import ExtractedEntities
from nlp.temporal.expressions import TemporalExpression
from nlp.text.tokenized_text import Clause

_MAX_HEADING_CHARACTERS = 70
_ALL_EVENTS = re.compile(
    r"\b(?:both|(?:all|each|every) (?:\w+ )?(?:event|session|meeting|talk|day|night)s?)\b"
)


def find_candidates(entities: ExtractedEntities, *, is_single_event: bool) -> list[EventCandidate]:
    """Return at least one candidate. A text without a date is one event with an empty expression."""
    timed_clauses = split_clauses(entities)
    clauses = [item.normalized for item in timed_clauses]
    if is_single_event or not entities.mentions:
        return [EventCandidate(TemporalExpression(), [], clauses=clauses)]
    mark_immediate_offer(timed_clauses)
    candidates = CandidateMerger(entities, timed_clauses).merge_expressions()
    if len(candidates) > 1:
        _assign_clauses(entities.tokenized.text, candidates, clauses)
        _share_sentences(entities, candidates)
        return candidates
    candidate = candidates[0] if candidates else EventCandidate(TemporalExpression(), [])
    candidate.clauses = clauses
    return [candidate]


def _assign_clauses(text: str, candidates: list[EventCandidate], clauses: list[NormalizedClause]) -> None:
    owners = {anchor: candidate for candidate in candidates for anchor in candidate.anchors}
    next_anchors: list[Clause | None] = [None]
    for normalized in reversed(clauses):
        next_anchors.append(normalized.clause if normalized.clause in owners else next_anchors[-1])
    previous_anchor: Clause | None = None
    for normalized, next_anchor in zip(clauses, reversed(next_anchors[1:]), strict=True):
        clause = normalized.clause
        if clause in owners:
            previous_anchor = clause
        elif len(candidates) <= MAX_COMPARED_CANDIDATES and _ALL_EVENTS.search(
            text, clause.start, clause.end
        ):
            for candidate in candidates:
                candidate.clauses.append(normalized)
            continue
        owners[_select_anchor(text, clause, previous_anchor, next_anchor)].clauses.append(normalized)


def _select_anchor(text: str, clause: Clause, previous: Clause | None, following: Clause | None) -> Clause:
    """Prefer an anchor on the same line, then in the same paragraph, then the previous one."""
    if previous is None or following is None:
        return previous or following or clause
    if clause.line_index in (previous.line_index, following.line_index):
        return previous if clause.line_index == previous.line_index else following
    is_in_previous_paragraph = clause.paragraph_index == previous.paragraph_index
    if is_in_previous_paragraph != (clause.paragraph_index == following.paragraph_index):
        return previous if is_in_previous_paragraph else following
    content = text[clause.start : clause.end].rstrip()
    is_heading = len(content) < _MAX_HEADING_CHARACTERS and not content.endswith((".", "!"))
    is_next_heading = (
        is_heading and following.line_index == clause.line_index + 1 and not is_in_previous_paragraph
    )
    return following if is_next_heading else previous


def _share_sentences(entities: ExtractedEntities, candidates: list[EventCandidate]) -> None:
    """In "free pizza on Monday and on Friday", give Friday the clauses of the whole sentence."""
    candidates_by_sentence: dict[int, list[EventCandidate]] = defaultdict(list)
    for candidate in candidates:
        candidates_by_sentence[candidate.anchors[0].sentence_index].append(candidate)
    for siblings in candidates_by_sentence.values():
        is_list = 1 < len(siblings) <= MAX_COMPARED_CANDIDATES
        if is_list and any(_has_no_subject(entities, sibling.anchors[0]) for sibling in siblings):
            clauses = {clause for sibling in siblings for clause in sibling.clauses}
            for sibling in siblings:
                sibling.clauses = sorted(clauses, key=lambda normalized: normalized.clause.start)


def _has_no_subject(entities: ExtractedEntities, clause: Clause) -> bool:
    """Return whether `clause` has only times, locations and function words."""
    indices = set(entities.get_indices(clause)) - entities.time_indices
    for location in entities.get_locations(clause):
        indices -= set(range(location.start_index, location.stop_index))
    tokens = (entities.tokenized.tokens[index] for index in indices)
    return all(len(token) < 4 or token in ("again", "from") for token in tokens)
