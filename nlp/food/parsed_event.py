"""An event candidate with accessors for its features, schedule and location."""

from dataclasses import dataclass, replace

from nlp.food.availability import is_available_now, is_leftover
from nlp.food.candidates import EventCandidate
from nlp.food.clause_assignment import find_candidates
from nlp.food.entities import ExtractedEntities
from nlp.food.features import FeatureBag, build_features, build_terms
from nlp.food.lexicon import load_word_set
from nlp.food.types import FoodQuery
from nlp.temporal.ambiguity import is_partly_parsed
from nlp.temporal.expressions import TemporalExpression
from nlp.temporal.series import resolve_schedule
from nlp.temporal.types import ReferenceTime, Schedule, Timing
from nlp.temporal.values import NOON_MINUTES, DayPart, Period
from nlp.text.span import Span
from nlp.text.tokenized_text import Clause

_DAY_PART_WORDS = {
    word: day_part
    for day_part in (DayPart.MORNING, DayPart.EVENING)
    for word in load_word_set("availability", f"{day_part.name.lower()}_words")
}
_BREAKFAST_FOODS = load_word_set("availability", "breakfast_foods")
_MAX_IMMEDIATE_TOKENS = 20
_MAX_LOCATION_ANCHORS = 3
_MIN_EVENING_HOUR = 17


@dataclass(frozen=True, slots=True)
class ParsedEvent:
    """One event of a text, before classification."""

    entities: ExtractedEntities
    candidate: EventCandidate
    query: FoodQuery

    @property
    def clauses(self) -> list[Clause]:
        return [normalized.clause for normalized in self.candidate.clauses]

    def build_features(self) -> FeatureBag:
        """Return the input of the linear classifier."""
        return build_features(self.candidate.clauses, self.query.source)

    def build_terms(self) -> frozenset[str]:
        """Return the input of the Naive Bayes classifier."""
        return build_terms(self._get_tokens(), self.query.source)

    def find_location(self) -> Span | None:
        """Return the location with the best sum of its own score and its proximity to the event's time."""
        if (entry := self.query.calendar_entry) and entry.location:
            return Span(len(self.query.full_text) - len(entry.location), len(self.query.full_text))
        scored_locations = [
            (location.score + self._score_proximity(clause), location)
            for clause in self.clauses
            for location in self.entities.get_locations(clause)
        ]
        best = max(scored_locations, key=lambda item: item[0], default=None)
        return self.entities.get_span(best[1]) if best else None

    def resolve_schedule(self, *, has_free_food: bool) -> Schedule | None:
        """Return the event's times, or None if the text does not state them."""
        if self.query.calendar_entry:
            return self.query.calendar_entry.schedule
        expression, reference = self.candidate.expression, self.entities.reference
        has_start = expression.has_date or expression.has_time or expression.is_recurring or expression.period
        if not (has_start or expression.is_immediate or self._is_now(has_free_food)):
            return None
        schedule = resolve_schedule(expression, reference, self._get_day_part_hint())
        if not has_free_food:
            return schedule
        if (
            expression.time
            and not (expression.has_date or expression.period or schedule.rrule)
            and schedule.start.date() > reference.today
        ):
            # The time has passed today, and the text does not say "tomorrow".
            if any(map(is_leftover, self.candidate.clauses)) and reference.now.hour < _MIN_EVENING_HOUR:
                return resolve_schedule(TemporalExpression(end=expression.end), reference)
            return replace(
                schedule, is_ambiguous=schedule.is_ambiguous or reference.now.hour < _MIN_EVENING_HOUR
            )
        if schedule.timing is Timing.NOW and not expression.is_immediate:
            masked_text = self.entities.masked_text
            clauses = (
                item.clause for item in self.candidate.clauses if item.food_kinds and not is_leftover(item)
            )
            if any(is_partly_parsed(expression, masked_text, clause.start, clause.end) for clause in clauses):
                return replace(schedule, is_ambiguous=True)
        return schedule

    def _score_proximity(self, clause: Clause) -> float:
        anchors = self.candidate.anchors[:_MAX_LOCATION_ANCHORS]
        if not anchors:
            return 0.5 * bool(self.entities.get_foods(clause))
        sentence_distance = min(abs(clause.sentence_index - anchor.sentence_index) for anchor in anchors)
        is_same_paragraph = any(anchor.paragraph_index == clause.paragraph_index for anchor in anchors)
        return (
            2.0 / (1 + sentence_distance)
            + 0.8 * is_same_paragraph
            + (2.0 + 2.0 * bool(self.entities.get_foods(clause))) * (clause in anchors)
        )

    def _is_now(self, has_free_food: bool) -> bool:
        expression = self.candidate.expression
        if has_free_food:
            has_period = any(
                isinstance(mention.value, Period)
                for clause in self.clauses
                for mention in self.entities.get_mentions(clause)
            )
            is_leftover_offer = any(map(is_leftover, self.candidate.clauses))
            return (is_leftover_offer or not has_period) and is_available_now(
                self.candidate.clauses, has_end=bool(expression.end)
            )
        tokens = set(self._get_tokens())
        return len(tokens) < _MAX_IMMEDIATE_TOKENS and bool(
            expression.duration or tokens & {"now", "rn", "asap"}
        )

    def _get_day_part_hint(self) -> DayPart | None:
        time_range = self.candidate.expression.time
        if time_range is None or time_range.start.has_meridiem:
            return None
        tokens = self._get_tokens()
        hint = next((_DAY_PART_WORDS[token] for token in tokens if token in _DAY_PART_WORDS), None)
        is_breakfast_hour = time_range.start.minutes % NOON_MINUTES >= 7 * 60
        return hint or (
            DayPart.MORNING if is_breakfast_hour and not _BREAKFAST_FOODS.isdisjoint(tokens) else None
        )

    def _get_tokens(self) -> list[str]:
        return [
            token for clause in self.clauses for token in self.entities.tokenized.get_clause_tokens(clause)
        ]


def extract_entities(query: FoodQuery) -> ExtractedEntities:
    """Return the entities of the query's title and text."""
    return ExtractedEntities(
        query.full_text, ReferenceTime.from_sent_at(query.sent_at, query.time_zone, query.date_order)
    )


def parse_events(query: FoodQuery, entities: ExtractedEntities) -> list[ParsedEvent]:
    """Return at least one event of `query`, in text order. `entities` is from `extract_entities`."""
    candidates = find_candidates(entities, is_single_event=query.calendar_entry is not None)
    return [ParsedEvent(entities, candidate, query) for candidate in candidates]
