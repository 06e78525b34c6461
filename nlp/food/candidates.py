"""Merges the temporal expressions of a text into event candidates."""

import re
from dataclasses import dataclass, field, replace

from nlp.food.clauses import TimedClause
from nlp.food.cues import NormalizedClause
from nlp.food.entities import ExtractedEntities
from nlp.temporal.expressions import TemporalExpression
from nlp.temporal.form_input import select_nearest_time
from nlp.temporal.values import TimeRange
from nlp.text.tokenized_text import Clause

MAX_COMPARED_CANDIDATES = 8  # An expression is compared with at most this many earlier candidates.
_FOOD_TIME = re.compile(
    r"FOOD (?:[a-z']+ ){0,4}(?:at|from|@|around|:) TIME|FOOD (?:\( )?TIME"
    r"|TIME (?:[:,|] )?(?:[a-z']+ ){0,3}FOOD"
)
_MAX_END_DISTANCE_SENTENCES = 4
_LIST_MARKER = re.compile(r" {0,3}(?:\d\d?[.)]|[|-]) ")


@dataclass(slots=True, eq=False)
class EventCandidate:
    """A temporal expression, the `anchors` that state it, and all `clauses` that describe the event."""

    expression: TemporalExpression
    anchors: list[Clause]
    offer_strength: int = 0
    """The `offer_strength` of the clause that states the start time."""
    clauses: list[NormalizedClause] = field(default_factory=list)


class CandidateMerger:
    """Decides which temporal expressions of `clauses` describe the same event."""

    def __init__(self, entities: ExtractedEntities, clauses: list[TimedClause]) -> None:
        self._entities, self._clauses = entities, clauses
        self._paragraphs_with_location = {
            item.clause.paragraph_index for item in clauses if entities.get_locations(item.clause)
        }
        self._first_lines = {
            item.clause.paragraph_index: item.clause.line_index for item in reversed(clauses)
        }

    def merge_expressions(self) -> list[EventCandidate]:
        """Return the candidates in text order, without their `clauses`."""
        candidates: list[EventCandidate] = []
        for item in self._clauses:
            if item.expression:
                self._add_expression(candidates, item.normalized, item.expression)
        timed_paragraphs = {
            candidate.anchors[0].paragraph_index for candidate in candidates if candidate.expression.has_time
        }
        events = [candidate for candidate in candidates if self._is_event(candidate, timed_paragraphs)]
        return events or candidates[:1]

    def _add_expression(
        self, candidates: list[EventCandidate], clause: NormalizedClause, expression: TemporalExpression
    ) -> None:
        if candidates and expression.end and not (expression.has_time or expression.has_date):
            distance = clause.clause.sentence_index - candidates[-1].anchors[-1].sentence_index
            if distance > _MAX_END_DISTANCE_SENTENCES:
                return  # An end this far from the start describes something else.
        for candidate in candidates[: -MAX_COMPARED_CANDIDATES - 1 : -1]:
            if self._is_same_event(candidate, clause, expression, is_latest=candidate is candidates[-1]):
                _merge_clause(candidate, clause, expression)
                return
        if candidates and expression.time and not (expression.has_date or expression.is_recurring):
            previous = candidates[-1].expression  # The next line of one day's program.
            expression.date, expression.recurrence = previous.date, previous.recurrence
        strength = clause.offer_strength if expression.has_time else 0
        candidates.append(EventCandidate(expression, [clause.clause], strength))

    def _is_same_event(
        self,
        candidate: EventCandidate,
        clause: NormalizedClause,
        expression: TemporalExpression,
        *,
        is_latest: bool,
    ) -> bool:
        known, anchor = candidate.expression, candidate.anchors[-1]
        if known.is_immediate or expression.is_immediate:
            other = expression if known.is_immediate else known
            return is_latest and not (other.has_time or other.has_date)
        if not (known.has_same_date(expression) if known.has_date and expression.has_date else is_latest):
            return False
        if known.has_time and expression.has_time:
            if known.has_same_time(expression):
                return not self._has_other_location(candidate, clause.clause)
            return not self._is_other_program_item(candidate, clause, expression)
        is_other_paragraph = clause.clause.paragraph_index != anchor.paragraph_index
        return not (
            known.has_time
            and expression.date
            and not known.has_date
            and is_other_paragraph
            and clause.food_kinds
        )

    def _is_other_program_item(
        self, candidate: EventCandidate, clause: NormalizedClause, expression: TemporalExpression
    ) -> bool:
        """Return False for another time of the same event, as in "doors at 6, film at 7"."""
        if (
            expression.has_date and (candidate.expression.has_date or candidate.expression.is_recurring)
        ) or expression.instant:
            return True
        if min(candidate.offer_strength, clause.offer_strength) == 2 or self._has_other_location(
            candidate, clause.clause
        ):
            return True
        paragraphs = {clause.clause.paragraph_index, candidate.anchors[-1].paragraph_index}
        return len(paragraphs) == 2 and paragraphs <= self._paragraphs_with_location

    def _has_other_location(self, candidate: EventCandidate, clause: Clause) -> bool:
        new_tokens = self._get_location_tokens(clause)
        known_tokens = self._get_location_tokens(candidate.anchors[0]) | self._get_location_tokens(
            candidate.anchors[-1]
        )
        return not (new_tokens <= known_tokens or known_tokens <= new_tokens)

    def _get_location_tokens(self, clause: Clause) -> set[str]:
        locations = self._entities.get_locations(clause)
        return {token for location in locations for token in self._entities.get_tokens(location)}

    def _is_event(self, candidate: EventCandidate, timed_paragraphs: set[int]) -> bool:
        """Return False for a date without a time that the text mentions only incidentally."""
        expression, anchor = candidate.expression, candidate.anchors[0]
        if expression.has_time or expression.is_immediate:
            return True
        if expression.date is None or expression.date.date < self._entities.reference.today:
            return False
        has_food, has_location = (
            bool(self._entities.get_foods(anchor)),
            bool(self._entities.get_locations(anchor)),
        )
        if anchor.paragraph_index in timed_paragraphs:
            is_first_line = anchor.line_index == self._first_lines[anchor.paragraph_index]
            is_list_item = not is_first_line and self._is_list_item(anchor)
            return is_list_item or (has_location and (has_food or not is_first_line))
        return (
            has_food or has_location or not timed_paragraphs or anchor.paragraph_index > min(timed_paragraphs)
        )

    def _is_list_item(self, clause: Clause) -> bool:
        text = self._entities.tokenized.text
        line_start = text.rfind("\n", max(0, clause.start - 8), clause.start) + 1
        return bool(line_start and _LIST_MARKER.match(text, line_start))


def _merge_clause(
    candidate: EventCandidate, clause: NormalizedClause, expression: TemporalExpression
) -> None:
    """Merge `expression` into `candidate`. Of two different times, the time of the food is kept."""
    known, known_time = candidate.expression, candidate.expression.time
    is_food_time = clause.offer_strength > candidate.offer_strength and _is_time_next_to_food(clause)
    if known_time and expression.time and is_food_time and not known.has_same_time(expression):
        known.time = _resolve_food_time(known_time, expression.time)
        known.spans += expression.spans
    if expression.has_time:
        candidate.offer_strength = max(candidate.offer_strength, clause.offer_strength)
    known.merge_expression(expression)
    candidate.anchors.append(clause.clause)


def _is_time_next_to_food(clause: NormalizedClause) -> bool:
    """Return whether `clause` has the form "dinner is served at TIME" or "TIME: free dinner"."""
    return _FOOD_TIME.search(" ".join(clause.symbols)) is not None


def _resolve_food_time(event_time: TimeRange, food_time: TimeRange) -> TimeRange:
    """Take am or pm, the end and the zone that `food_time` omits from `event_time`."""
    start = food_time.start
    if event_time.start.has_meridiem and not food_time.end:
        start = select_nearest_time(start, event_time.start.minutes)
    is_before_end = event_time.end and start.minutes < max(event_time.end.candidate_minutes)
    end = food_time.end or (event_time.end if is_before_end else None)
    return replace(food_time, start=start, end=end, zone=food_time.zone or event_time.zone)
