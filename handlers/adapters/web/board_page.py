"""Renders a board as HTML, grouped by day in its server's time zone."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from handlers.commands.food.formatting import format_awkwardness, format_day, format_recurrence
from nlp.temporal.types import Timing
from services.board.details import EventDetails
from services.board.duplicates import deduplicate_occurrences
from services.board.listing import Listing, Occurrence

if TYPE_CHECKING:
    from jinja2 import Template

SERIES_WINDOW = timedelta(days=7)  # a series shows its next occurrence, and any others within this time
_RELATIVE_DAY_NAMES = {0: "Today", 1: "Tomorrow"}


@dataclass(frozen=True)
class BoardView:
    """The data of one board page."""

    server_name: str | None  # None for the local board
    listings: list[Listing]
    time_zone: str | None
    feed_path: str

    @property
    def title(self) -> str:
        return f"Free food in {self.server_name}" if self.server_name else "Free food"


@dataclass(frozen=True)
class _Entry:
    details: EventDetails
    start_label: str
    end_label: str
    is_in_progress: bool
    recurrence: str
    awkwardness: str
    link: str


def render_board_page(view: BoardView) -> str:
    """Return the page of `view`."""
    now = datetime.now(ZoneInfo(view.time_zone) if view.time_zone else UTC)
    entries: defaultdict[date, list[_Entry]] = defaultdict(list)
    for listing, _, details in deduplicate_occurrences(_iter_shown_occurrences(view.listings, now)):
        is_all_day = details.timing is Timing.ALL_DAY
        start = details.start if is_all_day else details.start.astimezone(now.tzinfo)
        entries[max(start.date(), now.date())].append(
            _Entry(
                details,
                *_format_time_labels(details, now),
                is_in_progress=details.start <= now and not is_all_day,
                recurrence=format_recurrence(listing.details),
                awkwardness=format_awkwardness(details),
                link=listing.origin.link,
            )
        )
    days = [
        (_RELATIVE_DAY_NAMES.get((day - now.date()).days), format_day(day), entries[day])
        for day in sorted(entries)
    ]
    return _load_template().render(view=view, days=days)


def render_missing_page() -> str:
    """Return the page for an unknown or revoked token."""
    return _load_template().render(view=None)


def _iter_shown_occurrences(listings: list[Listing], now: datetime) -> Iterator[Occurrence]:
    for listing in listings:
        for index, occurrence in enumerate(listing.iter_occurrences()):
            if index and occurrence.details.start >= now + SERIES_WINDOW:
                break
            yield occurrence


def _format_time_labels(details: EventDetails, now: datetime) -> tuple[str, str]:
    if details.timing is Timing.ALL_DAY:
        first_day, last_day = details.date_range
        return "No time given", f"to {format_day(last_day)}" if last_day != first_day else ""
    start, end = (value.astimezone(now.tzinfo) for value in (details.start, details.end))
    prefix = {Timing.APPROXIMATE: "About ", Timing.NOW: "Since "}.get(details.timing, "")
    end_day = f"{end:%A} " if end.date() > max(start.date(), now.date()) else ""
    return f"{prefix}{start:%H:%M}", f"to {end_day}{end:%H:%M}" if details.end_stated else ""


@cache
def _load_template() -> Template:
    from jinja2 import Environment, StrictUndefined  # start-up boundary

    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(Path(__file__).with_name("board.html").read_text(encoding="utf-8"))
