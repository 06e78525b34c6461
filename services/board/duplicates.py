"""Cross-post detection.

Each post keeps its own listing, and duplicates are merged only for display. A member therefore sees
whichever copy they may read, and deleting one post leaves the others.
"""

import re
from collections.abc import Iterable
from datetime import timedelta
from itertools import takewhile

from nlp.temporal.types import Timing
from services.board.details import EventDetails
from services.board.listing import Listing, Occurrence

_START_TOLERANCE = timedelta(minutes=10)  # "in 20 minutes", pasted again a little later
_LEFTOVERS_START_TOLERANCE = timedelta(minutes=30)
_STOP_WORDS = frozenset({"a", "and", "at", "for", "in", "of", "rm", "room", "the", "with"})


def extract_keywords(*texts: str) -> set[str]:
    """Return the lowercase words of `texts`, without stop words or a plural suffix."""
    words = re.findall(r"\w+", " ".join(texts).casefold())
    return {word.removesuffix("s") or word for word in words if word not in _STOP_WORDS}


def is_same_event(first: EventDetails, second: EventDetails) -> bool:
    """Return whether both have the same start and location, and neither their foods nor names conflict.

    A missing or partial location matches no fuller one, because it could match several different events.
    """
    is_leftovers = Timing.NOW in (first.timing, second.timing)
    return (
        abs(first.start - second.start) <= (_LEFTOVERS_START_TOLERANCE if is_leftovers else _START_TOLERANCE)
        and extract_keywords(first.location) == extract_keywords(second.location)
        and _is_compatible(extract_keywords(*first.foods), extract_keywords(*second.foods))
        and _is_compatible(extract_keywords(first.name), extract_keywords(second.name))
    )


def find_duplicates(occurrence: Occurrence, listings: Iterable[Listing]) -> list[Occurrence]:
    """Return `occurrence` and its cross-posts among `listings`, in order of posting."""
    start = occurrence.details.start
    duplicates = [
        other
        for listing in listings
        if listing.id != occurrence.listing.id
        for other in takewhile(
            lambda other: other.details.start <= start + _LEFTOVERS_START_TOLERANCE,
            listing.iter_occurrences(start, include_skipped=occurrence.is_skipped),
        )
        if _is_cross_post(occurrence, other)
    ]
    return sorted([occurrence, *duplicates], key=lambda duplicate: duplicate.listing.listed_at)


def deduplicate_occurrences(occurrences: Iterable[Occurrence]) -> list[Occurrence]:
    """Return each event once, by start time."""
    distinct: list[Occurrence] = []
    by_location: dict[frozenset[str], list[Occurrence]] = {}
    for occurrence in sorted(occurrences, key=lambda entry: (entry.details.start, entry.listing.listed_at)):
        same_location = by_location.setdefault(frozenset(extract_keywords(occurrence.details.location)), [])
        earliest_start = occurrence.details.start - _LEFTOVERS_START_TOLERANCE
        same_location[:] = [other for other in same_location if other.details.start >= earliest_start]
        if not any(_is_cross_post(occurrence, other) for other in same_location):
            same_location.append(occurrence)
            distinct.append(occurrence)
    return distinct


def deduplicate_listings(listings: Iterable[Listing]) -> list[Listing]:
    """Return each single event and each series once. A series is a duplicate only of one with its rule."""
    by_rule: dict[str | None, list[Occurrence]] = {}
    for listing in listings:
        if occurrence := listing.next_occurrence:
            by_rule.setdefault(occurrence.to_schedule().rrule, []).append(occurrence)
    return [
        entry.listing for occurrences in by_rule.values() for entry in deduplicate_occurrences(occurrences)
    ]


def _is_cross_post(first: Occurrence, second: Occurrence) -> bool:
    if not is_same_event(first.details, second.details):
        return False
    if first.listing.message_hash == second.listing.message_hash:
        return False
    # Without a location, two clubs' "pizza at 5" are indistinguishable, so the poster must be the same.
    return bool(first.details.location) or (
        first.listing.origin.owner_id == second.listing.origin.owner_id
        and first.details.foods == second.details.foods
    )


def _is_compatible(first_words: set[str], second_words: set[str]) -> bool:
    return first_words <= second_words or second_words <= first_words
