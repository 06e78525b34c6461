"""The query and the result of the free-food analysis."""

from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum

from common.dates import DateOrder
from nlp.temporal.types import Schedule, Timing
from nlp.text.input_warnings import InputWarning
from nlp.text.span import Span, WeightedSpan

__all__ = [
    "FREE_FOOD_THRESHOLD",
    "CalendarEntry",
    "ConfirmationReason",
    "DateOrder",
    "Diet",
    "Engine",
    "Event",
    "Food",
    "FoodQuery",
    "Timing",
]

FREE_FOOD_THRESHOLD = 0.5
"""The minimum probability at which an event is classified as offering free food."""


class Engine(StrEnum):
    """The offer classifier to use."""

    LINEAR = "linear"
    NAIVE_BAYES = "naive-bayes"


class Diet(StrEnum):
    """A statement by the poster that such food is offered. It is never inferred from a food's name."""

    VEGETARIAN = "vegetarian"
    VEGAN = "vegan"
    HALAL = "halal"
    KOSHER = "kosher"
    GLUTEN_FREE = "gluten-free"
    DAIRY_FREE = "dairy-free"
    NUT_FREE = "nut-free"
    CONTAINS_NUTS = "contains-nuts"


class ConfirmationReason(StrEnum):
    """Why an event must not be published until its poster confirms it."""

    AMBIGUOUS_TIME = "ambiguous-time"
    UNCERTAIN_OFFER = "uncertain-offer"


@dataclass(frozen=True, slots=True)
class CalendarEntry:
    """The structured fields of an iCalendar event. They take precedence over the text."""

    schedule: Schedule
    location: str | None = None
    excluded_dates: tuple[date, ...] = ()


@dataclass(frozen=True, slots=True)
class FoodQuery:
    """A message to analyze."""

    text: str
    sent_at: datetime
    """A naive value is local time in `time_zone`."""
    time_zone: str = "UTC"
    """An IANA name. If none is configured, keep the default and check each event's `needs_time_zone`."""
    date_order: DateOrder = DateOrder.MONTH_FIRST
    source: str | None = None
    """The name of the channel or sender."""
    engine: Engine = Engine.LINEAR
    title: str | None = None
    """A forum post's title or an email's subject."""
    calendar_entry: CalendarEntry | None = None
    """If present, the result has exactly one event."""

    @property
    def full_text(self) -> str:
        """The title, the text and the calendar entry's location. Every span of the result refers to it."""
        location = self.calendar_entry.location if self.calendar_entry else None
        return "\n".join(filter(None, (self.title, self.text, location)))

    def extract_phrase(self, span: Span) -> str:
        """Return `span` of `full_text` on one line, without bold or code markers."""
        return " ".join(span.extract_text(self.full_text).replace("*", "").replace("`", "").split())


@dataclass(frozen=True, slots=True)
class Event:
    """One event. Text fields are spans of `FoodQuery.full_text`, so a cached result holds no text."""

    probability: float
    """The probability that the event offers free food."""
    start: datetime | None
    end: datetime | None
    """None exactly if `start` is None. Both are aware and describe the first occurrence."""
    timing: Timing
    end_stated: bool
    """If False, `end` is a default duration after `start`."""
    needs_time_zone: bool
    """Whether `start` or `end` would be a different instant in another time zone."""
    time_spans: tuple[Span, ...]
    """The mentions from which `start`, `end` and `rrule` were resolved."""
    location: Span | None
    foods: tuple[Span, ...]
    awkwardness: float
    """From 0 to 1: how inappropriate it would be to attend only for the food."""
    awkward_words: tuple[WeightedSpan, ...]
    name: Span | None = None
    diet: tuple[Diet, ...] = ()
    rrule: str | None = None
    """An RFC 5545 RRULE value, to expand from `start` in `time_zone`. `UNTIL` is in UTC."""
    time_zone: str | None = None
    """The IANA name of the zone in which `rrule` repeats. It is None without `rrule`."""
    excluded_dates: tuple[date, ...] = ()
    """Dates in `time_zone` on which `rrule` has no occurrence."""
    confirmation_reasons: tuple[ConfirmationReason, ...] = ()

    @property
    def free_food(self) -> bool:
        return self.probability >= FREE_FOOD_THRESHOLD

    @property
    def needs_confirmation(self) -> bool:
        return bool(self.confirmation_reasons)

    def get_name(self, query: FoodQuery) -> str | None:
        """Return the event's name as written in `query`."""
        return query.extract_phrase(self.name) if self.name else None

    def get_location(self, query: FoodQuery) -> str | None:
        """Return the location as written in `query`."""
        return query.extract_phrase(self.location) if self.location else None

    def get_foods(self, query: FoodQuery) -> list[str]:
        """Return the lowercase names of the foods in `query`."""
        return [query.extract_phrase(food).lower() for food in self.foods]


@dataclass(frozen=True, slots=True)
class Food:
    """The analysis of one message."""

    probability: float
    """The maximum of the events' probabilities."""
    events: tuple[Event, ...]
    """All events, with or without free food, in text order."""
    warnings: tuple[InputWarning, ...] = ()

    @property
    def free_food(self) -> bool:
        return self.probability >= FREE_FOOD_THRESHOLD
