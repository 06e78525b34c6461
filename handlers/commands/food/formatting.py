"""Formats an event's fields as card text."""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from handlers.commands.food.analysis import MIN_SHOWN_AWKWARDNESS, get_awkwardness_label
from handlers.core.cards import Highlight, InlineElement, Link, Time
from nlp.temporal.formatting import format_rrule
from nlp.temporal.types import Timing
from services.board.details import EventDetails

PIZZA_EMOJI = "\N{SLICE OF PIZZA}"


def format_time(details: EventDetails, *, relative: bool = True) -> list[InlineElement]:
    """Return the start and stated end. `relative` adds the time remaining, or "On now"."""
    start, end = details.start, details.end
    if details.timing is Timing.ALL_DAY:
        # A timestamp would show a different date to readers in other time zones.
        return [" to ".join(map(format_day, sorted(set(details.date_range)))), ", no time given"]
    if details.timing is Timing.NOW and relative and not details.end_stated:
        return [Highlight("On now"), ", posted ", Time(start, "relative")]
    elements: list[InlineElement] = ["Around " if details.timing is Timing.APPROXIMATE else "", Time(start)]
    if details.end_stated:
        elements += [" to ", Time(end, "time" if end - start < timedelta(days=1) else "full")]
    if not relative:
        return elements
    if start <= datetime.now(UTC):
        return [Highlight("On now"), " · ", *elements]
    return [*elements, " · ", Time(start, "relative")]


def format_day(day: date) -> str:
    """Return a date such as "Monday 8 March"."""
    return f"{day:%A} {day.day} {day:%B}"


def format_recurrence(details: EventDetails) -> str:
    """Return a phrase such as "Every Monday until March 19, 2027", or "" for a single event."""
    if details.recurrence is None:
        return ""
    phrase = format_rrule(details.recurrence.rule, ZoneInfo(details.recurrence.time_zone))
    return phrase[0].upper() + phrase[1:]


def format_awkwardness(details: EventDetails) -> str:
    """Return the label and its evidence, or "" if the score is too low to affect a decision."""
    if details.awkwardness is None or details.awkwardness <= MIN_SHOWN_AWKWARDNESS:
        return ""
    label = f"{get_awkwardness_label(details.awkwardness)} (awkwardness {details.awkwardness:.0%})"
    return f"{label}: {', '.join(details.awkward_words)}" if details.awkward_words else label


def format_link(url: str) -> list[InlineElement]:
    """Return a link to the announcement, or nothing if `url` is empty."""
    return [Link("Go to the message", url)] if url else []


def format_summary(details: EventDetails) -> list[InlineElement]:
    """Return the absolute time and the location on one line."""
    return [*format_time(details, relative=False), f" · {details.location}" if details.location else ""]
