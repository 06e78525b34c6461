"""Scores the whole analysis on the model-labelled announcements in `data/`. No model is trained on them."""

import re
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import Any

from dateutil.rrule import rrulestr

from common.files import read_records
from models.feature import Model
from models.food.corpus import BUNDLED_DATA_DIRECTORY
from nlp.food.types import Event, Food, FoodQuery

MAX_COMPARED_OCCURRENCES = 12
MAX_EXTRA_NAME_CHARACTERS = 25


@dataclass(frozen=True, slots=True)
class AnnouncementOutcome:
    """The result for one announcement."""

    is_correct: bool
    """Every labelled field matches, and no confirmation is needed."""
    is_false_listing: bool
    """An event would be published at a time that the label does not have."""


def evaluate_announcements(model: Model[FoodQuery, Food], split: str) -> list[AnnouncementOutcome]:
    """Return the outcome of each row of `split`, which is "development" or "held_out"."""
    rows = read_records(BUNDLED_DATA_DIRECTORY / f"announcements.{split}.jsonl")
    return [_evaluate_row(model, row) for row in rows]


def _evaluate_row(model: Model[FoodQuery, Food], row: dict[str, Any]) -> AnnouncementOutcome:
    query = FoodQuery(row["text"], datetime.fromisoformat(row["sent_at"]), title=row.get("title"))
    offers = [event for event in model.predict([query])[0].events if event.free_food]
    starts = sorted(start for event in offers for start in _list_starts(event))
    is_correct = (starts[: len(row["starts"])] if row.get("continues") else starts) == row["starts"]
    if offers:
        is_correct &= (
            bool(starts) and not offers[0].needs_confirmation and _matches_fields(query, offers[0], row)
        )
    published = (event for event in offers if event.start and not event.needs_confirmation)
    return AnnouncementOutcome(
        is_correct, any(_list_starts(event)[0] not in row["starts"] for event in published)
    )


def _list_starts(event: Event) -> list[str]:
    if event.start is None:
        return []
    starts = rrulestr(event.rrule, dtstart=event.start) if event.rrule else [event.start]
    return [f"{start:%Y-%m-%dT%H:%M}" for start in islice(starts, MAX_COMPARED_OCCURRENCES)]


def _matches_fields(query: FoodQuery, event: Event, row: dict[str, Any]) -> bool:
    name, location = (event.get_name(query) or "").lower(), (event.get_location(query) or "").lower()
    expected_name, foods = row.get("name", name).lower(), event.get_foods(query)
    return (
        ("end" not in row or bool(event.end and event.end.isoformat().startswith(row["end"])))
        and set(row.get("location", "").lower().split()) <= set(re.findall(r"\w+", location))
        and sorted(row.get("foods", foods)) == sorted(foods)
        and sorted(row.get("diet", event.diet)) == sorted(event.diet)
        and expected_name in name
        and len(name) <= len(expected_name) + MAX_EXTRA_NAME_CHARACTERS
    )
