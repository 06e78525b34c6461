"""Converts the result of the food analysis to JSON and to a card."""

from datetime import timedelta
from typing import Any
from zoneinfo import ZoneInfo

from handlers.commands.food.query import parse_food_query
from handlers.core.analysis import Analysis, build_warning_card, format_warnings
from handlers.core.cards import (
    Card,
    Field,
    Highlight,
    InlineElement,
    Meter,
    Text,
    Time,
    join_lines,
    truncate_text,
)
from models.features import FOOD
from nlp.food.types import ConfirmationReason, Event, Food, FoodQuery
from nlp.temporal.formatting import format_rrule
from nlp.temporal.types import Timing

SHOWN_EVENTS = 8
MAX_SHOWN_FOODS = 4
MAX_QUOTED_CHARACTERS = 300
MIN_SHOWN_AWKWARDNESS = 0.45  # A lower score would not change a member's decision to attend.
_AWKWARDNESS_LABELS = {0.2: "Just turn up", 0.45: "Easy enough", 0.7: "A little awkward", 1.0: "Very awkward"}
_CONFIRMATION_MESSAGES = {
    ConfirmationReason.AMBIGUOUS_TIME: "the date or time can be read in more than one way",
    ConfirmationReason.UNCERTAIN_OFFER: "the food may not be free",
}


def serialize_food(query: FoodQuery, result: Food) -> dict[str, Any]:
    """Return the JSON form of `result`."""
    return {
        "free_food": result.free_food,
        "probability": round(result.probability, 4),
        "events": [_serialize_event(query, event) for event in result.events],
        "timezone": query.time_zone,
        "notes": format_warnings(result.warnings),
    }


def _serialize_event(query: FoodQuery, event: Event) -> dict[str, Any]:
    return {
        "free_food": event.free_food,
        "probability": round(event.probability, 4),
        "name": event.get_name(query),
        "start": event.start and event.start.isoformat(timespec="seconds"),
        "end": event.end and event.end.isoformat(timespec="seconds"),
        "timing": event.timing.value,
        "end_stated": event.end_stated,
        "needs_time_zone": event.needs_time_zone,
        "rrule": event.rrule,
        "rrule_timezone": event.time_zone,
        "excluded_dates": [excluded_date.isoformat() for excluded_date in event.excluded_dates],
        "location": event.get_location(query),
        "foods": event.get_foods(query),
        "diet": [diet.value for diet in event.diet],
        "needs_confirmation": event.needs_confirmation,
        "confirmation_reasons": [reason.value for reason in event.confirmation_reasons],
        "awkwardness": round(event.awkwardness, 4),
        "awkward_words": [
            {"text": query.extract_phrase(span), "weight": round(span.weight, 2)}
            for span in event.awkward_words
        ],
    }


def get_awkwardness_label(score: float) -> str:
    """Return the user-facing label of an awkwardness `score` from 0 to 1."""
    return next(label for max_score, label in _AWKWARDNESS_LABELS.items() if score <= max_score)


def build_food_card(query: FoodQuery, result: Food, zone_known: bool = True) -> Card:
    """Return the card for `result`. Unless `zone_known`, a local time is shown as it was written."""
    if result.warnings:
        return build_warning_card(result.warnings)
    events = sorted(result.events, key=lambda event: not event.free_food)
    offers = [event for event in events if event.free_food]
    is_uncertain = all(ConfirmationReason.UNCERTAIN_OFFER in event.confirmation_reasons for event in offers)
    if not offers:
        title = "No free food here"
    elif is_uncertain:
        title = "Possibly free food"
    else:
        title = "Free food!" if len(offers) == 1 else f"Free food at {len(offers)} events!"
    return Card(
        title,
        tone="plain" if is_uncertain else "good",
        meter=Meter(
            result.probability, f"{min(max(result.probability, 0.01), 0.99):.0%} chance of free food"
        ),
        quote=truncate_text(query.full_text, MAX_QUOTED_CHARACTERS),
        fields=[
            Field(_format_event_title(query, event), _format_details(query, event, zone_known))
            for event in events[:SHOWN_EVENTS]
        ],
        footer=f"And {len(events) - SHOWN_EVENTS} more." if len(events) > SHOWN_EVENTS else "",
        shareable=bool(offers),
    )


def _format_event_title(query: FoodQuery, event: Event) -> str:
    foods = (
        (", ".join(event.get_foods(query)[:MAX_SHOWN_FOODS]) or "free food")
        if event.free_food
        else "no free food"
    )
    name = event.get_name(query)
    return f"{name[0].upper()}{name[1:]}: {foods}" if name else foods.capitalize()


def _format_details(query: FoodQuery, event: Event, zone_known: bool) -> Text:
    lines: list[Text] = [["When: ", *_format_time(query, event, zone_known)]]
    if event.rrule:
        lines.append(f"Repeats: {format_rrule(event.rrule, ZoneInfo(event.time_zone or query.time_zone))}")
    lines.append(f"Where: {event.get_location(query) or 'not given'}")
    if event.diet:
        lines.append(f"The poster says: {', '.join(event.diet).replace('contains-', 'contains ')}")
    if event.free_food and event.awkwardness > MIN_SHOWN_AWKWARDNESS:
        line: list[InlineElement] = [
            f"{get_awkwardness_label(event.awkwardness)} (awkwardness {event.awkwardness:.0%})"
        ]
        for index, span in enumerate(event.awkward_words):
            line += [
                ", " if index else ": ",
                Highlight(query.extract_phrase(span), "bad" if span.weight > 0 else "good"),
            ]
        lines.append(line)
    if event.needs_confirmation:
        reasons = " and ".join(_CONFIRMATION_MESSAGES[reason] for reason in event.confirmation_reasons)
        lines.append(f"Needs confirmation: {reasons}")
    return join_lines(lines)


def _format_time(query: FoodQuery, event: Event, zone_known: bool) -> list[InlineElement]:
    if event.start is None or event.end is None:
        return ["not given"]
    if event.needs_time_zone and not zone_known:
        return [", ".join(map(query.extract_phrase, event.time_spans))]
    if event.timing is Timing.ALL_DAY:
        dates = dict.fromkeys(
            f"{day:%a} {day.day} {day:%b %Y}" for day in (event.start, event.end - timedelta.resolution)
        )
        return [f"{' to '.join(dates)}, no time given"]
    prefix = {Timing.APPROXIMATE: ["about "], Timing.NOW: ["from "]}.get(event.timing, [])
    end = Time(event.end, "time" if event.end.date() == event.start.date() else "full")
    suffix: list[InlineElement] = [" to ", end] if event.end_stated else []
    return [*prefix, Time(event.start), *suffix]


ANALYSIS = Analysis(FOOD, parse_food_query, serialize_food, build_food_card)
