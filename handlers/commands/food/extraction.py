"""Analyzes a text with its server's time zone and date order, and extracts the fields that are stored."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from handlers.commands.food.time_zone import get_locale
from handlers.core.context import Context
from models.features import FOOD
from nlp.food.types import Event, Food, FoodQuery
from nlp.temporal.types import Schedule
from services.board.details import (
    MAX_LOCATION_LENGTH,
    MAX_NAME_LENGTH,
    EventDetails,
    normalize_line,
    normalize_phrases,
)
from services.board.recurrence import Override

_MAX_UTC_OFFSET = timedelta(hours=14)


@dataclass(frozen=True)
class FoodAnalysis:
    """A query with its result. Unless `zone_known`, the query's time zone is a placeholder."""

    query: FoodQuery
    result: Food
    zone_known: bool = True

    @property
    def offers(self) -> list[Event]:
        """The events that have free food."""
        return [] if self.result.warnings else [event for event in self.result.events if event.free_food]

    @property
    def needs_time_zone(self) -> bool:
        """Whether an offer that may still be current cannot be listed without the server's time zone."""
        cutoff = datetime.now(UTC) - _MAX_UTC_OFFSET
        return not self.zone_known and any(
            event.needs_time_zone and event.end and (event.rrule or event.end > cutoff)
            for event in self.offers
        )

    def extract_events(self) -> list[EventDetails]:
        """Return the offers whose time is known."""
        return [
            self._convert_event(event, event.start, event.end)
            for event in self.offers
            if event.start and event.end and (self.zone_known or not event.needs_time_zone)
        ]

    def _convert_event(self, event: Event, start: datetime, end: datetime) -> EventDetails:
        query = self.query
        details = EventDetails.from_schedule(
            Schedule(
                start,
                end,
                event.timing,
                event.end_stated,
                event.needs_time_zone,
                event.rrule,
                time_zone=event.time_zone or query.time_zone,
            ),
            query.sent_at if query.sent_at.tzinfo else query.sent_at.replace(tzinfo=start.tzinfo),
            location=normalize_line(event.get_location(query) or "", MAX_LOCATION_LENGTH),
            foods=normalize_phrases(event.get_foods(query)),
            probability=event.probability,
            awkwardness=event.awkwardness,
            awkward_words=normalize_phrases(map(query.extract_phrase, event.awkward_words)),
            name=normalize_line(event.get_name(query) or "", MAX_NAME_LENGTH),
            diet=tuple(diet.value for diet in event.diet),
            needs_confirmation=event.needs_confirmation,
        )
        if details.recurrence and event.excluded_dates:
            overrides = tuple(Override(day, is_skipped=True) for day in sorted(event.excluded_dates))
            return replace(details, recurrence=replace(details.recurrence, overrides=overrides))
        return details


async def analyze_food(context: Context, text: str, sent_at: datetime, title: str = "") -> FoodAnalysis:
    """Analyze `text`, resolving relative dates from `sent_at`."""
    settings = await context.get_server_settings()
    source = context.channel.name.removeprefix("#") if context.server else None
    text, title = (text, title) if text.strip() else (title, "")
    query = FoodQuery(text, sent_at, *get_locale(settings), source, title=title or None)
    result = await context.services.analyzer.analyze_query(FOOD, query)
    return FoodAnalysis(query, result, settings.time_zone is not None)
