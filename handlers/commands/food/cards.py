"""Cards and controls of listings."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import islice

from handlers.commands.food.formatting import (
    PIZZA_EMOJI,
    format_awkwardness,
    format_day,
    format_link,
    format_recurrence,
    format_summary,
    format_time,
)
from handlers.core.cards import (
    Button,
    Card,
    Choice,
    CommandInvocation,
    Control,
    Field,
    Menu,
    Style,
    Text,
    join_lines,
    truncate_text,
)
from services.board.listing import Change, Listing, Occurrence, Status
from services.board.reminders import get_first_reminder

RENEWAL_WINDOW = timedelta(weeks=4)  # before its expiry, a series offers Renew
WHOLE_BOARD_BUTTON = Button("Whole board", CommandInvocation("food list"), replaces=True)
UNCONFIRMED_NOTE = "Not on the board until the poster or a moderator confirms it."
UPDATE_LABELS = {"moved": "Changed", "cancelled": "Cancelled", "restored": "Back on"}
MAX_PROMPT_EVENTS = 8
_MAX_MENU_DATES = 12


def build_event_card(occurrence: Occurrence, controls: Sequence[Control] = (), footer: str = "") -> Card:
    """Return a card with every field of one occurrence."""
    listing, _, details = occurrence
    repeats = format_recurrence(listing.details)
    if is_expiring(listing):
        repeats += f". Ends after {format_day(listing.details.final_end.date())} unless it is renewed."
    fields = [
        Field("When", format_time(details)),
        Field("Repeats", repeats),
        Field("Where", details.location or "Not given"),
        Field("Diet", details.diet_statement),
        Field("Coming only for the food", format_awkwardness(details)),
    ]
    is_unconfirmed = listing.status is Status.UNCONFIRMED
    return Card(
        f"{PIZZA_EMOJI} {details.full_title}",
        format_link(listing.origin.link),
        "warning" if is_unconfirmed else "plain",
        fields=[field for field in fields if field.text],
        controls=controls,
        footer=UNCONFIRMED_NOTE if is_unconfirmed else footer,
    )


def build_event_field(occurrence: Occurrence, number: int | None = None, *, relative: bool = True) -> Field:
    """Return one entry of a list of events."""
    listing, _, details = occurrence
    lines: list[Text] = [
        format_time(details, relative=relative),
        format_recurrence(listing.details),
        details.location,
        details.diet_statement,
        format_awkwardness(details),
        UNCONFIRMED_NOTE if listing.status is Status.UNCONFIRMED else "",
        format_link(listing.origin.link),
    ]
    return Field(
        f"{number}. {details.full_title}" if number else details.full_title, join_lines(filter(None, lines))
    )


def build_action_button(
    label: str, action: str, listing: Listing, tone: Style = "plain", **arguments: object
) -> Button:
    """Return a button for `food.<action>`. It has only ids as arguments, so it survives a restart."""
    invocation = CommandInvocation(f"food.{action}", {"listing_id": listing.id, **arguments})
    return Button(label, invocation, replaces=action != "calendar", tone=tone)


def build_show_button(occurrence: Occurrence, number: int) -> Button:
    """Return a button that opens entry `number` of a list of events."""
    details = occurrence.details
    label = truncate_text(details.name or ", ".join(details.foods) or details.location or "food", 24)
    return build_action_button(f"{number}. {label}", "show", occurrence.listing)


def build_undo_buttons(listing: Listing | None) -> list[Button]:
    """Return a button that reverses the listing's most recent change, if it has a snapshot."""
    if listing is None or listing.snapshot is None:
        return []
    return [build_action_button("Undo", "undo", listing, change_id=listing.snapshot.change_id)]


def build_member_buttons(listing: Listing, *, has_reminder: bool = False) -> list[Button]:
    """Return the buttons that every reader of the listing may use."""
    if listing.status is not Status.ACTIVE:
        return []
    buttons = [build_action_button("Add to calendar", "calendar", listing)]
    if has_reminder:
        return [build_action_button("Cancel my reminder", "unremind", listing), *buttons]
    if get_first_reminder(listing, ""):
        return [build_action_button("Remind me", "remind", listing), *buttons]
    return buttons


def build_owner_buttons(occurrence: Occurrence) -> list[Button]:
    """Return the buttons that only the poster and moderators may use."""
    listing, day, details = occurrence
    buttons = [
        build_action_button("Not food", "not_food", listing),
        build_action_button("Edit", "edit", listing),
    ]
    if listing.status is Status.UNCONFIRMED:
        return [build_action_button("Confirm", "confirm", listing, "good"), *reversed(buttons)]
    has_started = details.start <= datetime.now(UTC)
    if day is None:
        return [build_action_button("Gone" if has_started else "Cancel event", "gone", listing), *buttons]
    return [
        *([build_action_button("Renew", "renew", listing, "good")] if is_expiring(listing) else []),
        *([build_action_button("Gone", "gone", listing, day=day.isoformat())] if has_started else []),
        build_action_button("End the series", "gone", listing),
        *buttons,
    ]


def build_dates_menu(listing: Listing) -> Menu:
    """Return a menu that skips or restores single occurrences of a series."""
    choices = [
        Choice(
            f"{'Restore' if entry.is_skipped else 'Skip'} {format_day(entry.details.start.date())}",
            f"{'+' if entry.is_skipped else '-'}{entry.day}",
        )
        for entry in islice(listing.iter_occurrences(include_skipped=True), _MAX_MENU_DATES)
    ]
    return Menu("Skip or restore dates", CommandInvocation("food.skip", {"listing_id": listing.id}), choices)


def is_expiring(listing: Listing) -> bool:
    """Return whether the listing is a series that ends within `RENEWAL_WINDOW` unless it is renewed."""
    recurrence = listing.details.recurrence
    return bool(
        recurrence
        and listing.details.final_end < datetime.now(UTC) + RENEWAL_WINDOW
        and recurrence.is_renewable(listing.details.start)
    )


def build_change_card(listing: Listing) -> Card | None:
    """Return the public report of the listing's most recent change, with Undo, or None if it is invisible."""
    assert listing.snapshot
    previous = replace(listing, details=listing.snapshot.details, status=listing.snapshot.status)
    if (difference := Change(previous, listing).compare_occurrences()) is None:
        return None
    kind, (_, day, details) = difference
    label = UPDATE_LABELS[kind]
    if kind == "cancelled" and day and not listing.is_open:
        label = "Series ended"
    elif kind == "cancelled" and (
        listing.status is Status.GONE or (day and details.start <= datetime.now(UTC))
    ):
        label = "Gone"
    controls = build_undo_buttons(listing)
    if listing.status is Status.UNCONFIRMED:
        controls = [*build_owner_buttons(difference[1])[:2], *controls]
    elif kind == "cancelled" and day and listing.is_open and label != "Gone":
        controls.append(build_action_button("End the series", "gone", listing))
    scope = (
        "The other dates are unchanged. "
        if day
        and listing.details.recurrence != previous.details.recurrence
        and listing.details.start == previous.details.start
        else ""
    )
    return Card(
        f"{label}: {details.full_title}",
        format_summary(details),
        controls=controls,
        footer=UNCONFIRMED_NOTE
        if listing.status is Status.UNCONFIRMED
        else f"{scope}The poster or a moderator can undo this.",
    )


def build_ambiguity_card(occurrences: Sequence[Occurrence]) -> Card:
    """Return the question for a reply that could be about any of `occurrences`."""
    numbered = list(enumerate(occurrences[:MAX_PROMPT_EVENTS], 1))
    return Card(
        "Which event do you mean?",
        "Nothing has changed. Reply to the announcement with the event's day or name, or pick it here.",
        "warning",
        fields=[
            Field(f"{number}. {entry.details.full_title}", format_summary(entry.details))
            for number, entry in numbered
        ],
        controls=[build_show_button(entry, number) for number, entry in numbered if entry.listing.is_open],
    )
