"""Parses the events of a text and classifies each one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from nlp.food.awkwardness import score_awkwardness
from nlp.food.classifiers import LinearClassifier, NaiveBayesClassifier, compute_sigmoid
from nlp.food.diets import find_diets
from nlp.food.entities import ExtractedEntities
from nlp.food.features import EMPTY_CHAT_FEATURES, UNKNOWN_FOOD_PREFIX, build_source_features
from nlp.food.food_list import list_foods
from nlp.food.lexicon import load_word_set
from nlp.food.names import find_name
from nlp.food.parsed_event import ParsedEvent, extract_entities, parse_events
from nlp.food.types import FREE_FOOD_THRESHOLD, ConfirmationReason, Engine, Event, Food, FoodQuery
from nlp.temporal.types import Timing
from nlp.text.input_warnings import check_input

CONFIDENT_OFFER_THRESHOLD = 0.6
"""An offer with a lower probability needs its poster's confirmation."""
_ENGLISH_WORDS = load_word_set("cues", "english_words")


@dataclass(frozen=True)
class FoodModel:
    """The free-food analysis, with both of its classifiers."""

    linear: LinearClassifier
    naive_bayes: NaiveBayesClassifier

    def predict(self, queries: Sequence[FoodQuery]) -> list[Food]:
        """Return one result per query."""
        return [self._analyze_query(query) for query in queries]

    def _analyze_query(self, query: FoodQuery) -> Food:
        entities = extract_entities(query)
        if self._is_ordinary_chat(query, entities):
            is_english = not _ENGLISH_WORDS.isdisjoint(entities.tokenized.tokens)
            return Food(
                self._ordinary_chat_probability, (), () if is_english else check_input(query.full_text)
            )
        parsed_events = parse_events(query, entities)
        probabilities = [self._predict_probability(parsed, query.engine) for parsed in parsed_events]
        events = (
            _build_event(parsed, probability, may_use_heading=len(parsed_events) == 1 or index > 0)
            for index, (parsed, probability) in enumerate(zip(parsed_events, probabilities, strict=True))
        )
        return Food(max(probabilities), tuple(filter(None, events)), check_input(query.full_text))

    @cached_property
    def _ordinary_chat_probability(self) -> float:
        return compute_sigmoid(self.linear.compute_logit([EMPTY_CHAT_FEATURES]))

    @cached_property
    def offer_words(self) -> frozenset[str]:
        """Words that can indicate an offer of an unknown food, including those that a retrain learned."""
        return load_word_set("cues", "offer_words") | {
            name.removeprefix(UNKNOWN_FOOD_PREFIX)
            for name, weight in self.linear.weights.items()
            if name.startswith(UNKNOWN_FOOD_PREFIX) and weight > 0
        }

    def _is_ordinary_chat(self, query: FoodQuery, entities: ExtractedEntities) -> bool:
        """Return whether the text has nothing to classify or report, so that the analysis can be skipped."""
        return not (
            entities.has_food_or_time
            or query.calendar_entry
            or query.engine is not Engine.LINEAR
            or not self.offer_words.isdisjoint(entities.tokenized.tokens)
            or any(name in self.linear.weights for name in build_source_features(query.source))
        )

    def _predict_probability(self, parsed: ParsedEvent, engine: Engine) -> float:
        if engine is Engine.NAIVE_BAYES:
            return compute_sigmoid(self.naive_bayes.compute_logit(parsed.build_terms()))
        return compute_sigmoid(self.linear.compute_logit(parsed.build_features()))


def _build_event(parsed: ParsedEvent, probability: float, *, may_use_heading: bool) -> Event | None:
    """Return None if `parsed` has no time, no location and no free food."""
    has_free_food = probability >= FREE_FOOD_THRESHOLD
    schedule, location = parsed.resolve_schedule(has_free_food=has_free_food), parsed.find_location()
    if not (schedule or location or has_free_food):
        return None
    entities, clauses = parsed.entities, parsed.clauses
    awkwardness, awkward_words = score_awkwardness(entities.tokenized, clauses)
    name = find_name(entities, clauses, may_use_heading=may_use_heading)
    reasons = {
        ConfirmationReason.AMBIGUOUS_TIME: bool(schedule and schedule.is_ambiguous),
        ConfirmationReason.UNCERTAIN_OFFER: probability < CONFIDENT_OFFER_THRESHOLD,
    }
    return Event(
        probability=probability,
        start=schedule.start if schedule else None,
        end=schedule.end if schedule else None,
        timing=schedule.timing if schedule else Timing.UNKNOWN,
        end_stated=bool(schedule and schedule.end_stated),
        needs_time_zone=bool(schedule and schedule.needs_time_zone),
        time_spans=tuple(parsed.candidate.expression.spans) if schedule else (),
        location=location,
        foods=list_foods(entities, parsed.candidate.clauses, name),
        awkwardness=awkwardness,
        awkward_words=awkward_words,
        name=entities.get_span(name) if name else None,
        diet=find_diets(entities.tokenized, clauses) if has_free_food else (),
        rrule=schedule.rrule if schedule else None,
        time_zone=schedule.time_zone if schedule else None,
        excluded_dates=parsed.query.calendar_entry.excluded_dates if parsed.query.calendar_entry else (),
        confirmation_reasons=tuple(
            reason for reason, applies in reasons.items() if applies and has_free_food
        ),
    )
