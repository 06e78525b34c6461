"""/food list, and the card of one event."""

from dataclasses import replace
from typing import Annotated

from handlers.commands.food.access import can_change, filter_readable, find_occurrence, require_server
from handlers.commands.food.cards import (
    WHOLE_BOARD_BUTTON,
    build_action_button,
    build_dates_menu,
    build_event_card,
    build_event_field,
    build_member_buttons,
    build_owner_buttons,
    build_show_button,
    build_undo_buttons,
)
from handlers.commands.food.formatting import PIZZA_EMOJI
from handlers.core.cards import Button, Card, CommandInvocation, Control
from handlers.core.command import Option, define_command
from handlers.core.context import Context
from handlers.core.platform import Capability
from nlp.food.types import Diet
from services.board.duplicates import deduplicate_occurrences
from services.board.form_fields import parse_phrases
from services.board.listing import Listing, Occurrence, Status
from services.board.outbox import DeliveryKind
from services.board.subscriptions import EventFilter

PAGE_SIZE = 8

DietOption = Annotated[Diet | None, Option("Only events whose poster says that they have such food")]
WordsOption = Annotated[
    str, Option("Only events with one of these in the food, name or place: pizza, Elm Hall")
]
LeftoversOption = Annotated[bool, Option("Only leftovers that are available right away")]


@define_command("food list", "See the free food that is on now and next", example="/food list")
async def list_food(
    context: Context,
    start: int = 0,
    diet: DietOption = None,
    leftovers: LeftoversOption = False,
    words: WordsOption = "",
) -> Card:
    """List the events that pass the filters, from index `start`."""
    event_filter = EventFilter(diet, parse_phrases(words, "words"), leftovers)
    occurrences = await _list_visible_occurrences(context, event_filter)
    is_filtered = event_filter != EventFilter()
    if not occurrences and is_filtered:
        return Card(
            "No free food matches", f"Filter: {describe_filter(event_filter)}.", controls=[WHOLE_BOARD_BUTTON]
        )
    if not occurrences:
        return Card("No free food right now", await _get_empty_board_hint(context))
    if len(occurrences) == 1:
        footer = "That is the only match." if is_filtered else "That is all there is on the board."
        return await build_personal_card(context, occurrences[0].listing, footer, has_back_button=is_filtered)
    start = start if 0 <= start < len(occurrences) else 0
    page = list(enumerate(occurrences[start : start + PAGE_SIZE], start + 1))
    controls = [build_show_button(occurrence, number) for number, occurrence in page]
    filters = {"diet": diet and diet.value, "leftovers": leftovers, "words": words}
    invocation = CommandInvocation("food list", {name: value for name, value in filters.items() if value})
    if start > 0:
        controls.append(
            Button("Sooner", invocation.add_arguments({"start": max(0, start - PAGE_SIZE)}), True)
        )
    if start + PAGE_SIZE < len(occurrences):
        controls.append(Button("Later", invocation.add_arguments({"start": start + PAGE_SIZE}), True))
    return Card(
        f"{PIZZA_EMOJI} Free food, now and next",
        f"Filter: {describe_filter(event_filter)}." if is_filtered else "",
        fields=[build_event_field(occurrence, number) for number, occurrence in page],
        controls=controls,
        footer=f"{page[0][0]} to {page[-1][0]} of {len(occurrences)}. Pick one to do more with it.",
    )


@define_command("food.show")
async def show_listing(context: Context, listing_id: str) -> Card:
    """Show one event with its controls."""
    context, occurrence = await find_occurrence(context, listing_id)
    return await build_personal_card(context, occurrence.listing)


async def build_personal_card(
    context: Context,
    listing: Listing,
    footer: str = "",
    *,
    has_back_button: bool = True,
    has_undo_button: bool = False,
) -> Card:
    """Return the card of the listing's next occurrence, with the controls that the user may use."""
    controls: list[Control] = [*build_undo_buttons(listing if has_undo_button else None)]
    occurrence = listing.next_occurrence if listing.is_open else None
    if occurrence is None:
        return Card("That event is off the board", footer=footer, controls=[*controls, WHOLE_BOARD_BUTTON])
    reminders = await context.services.notifications.list_deliveries(
        listing.origin.server_id, DeliveryKind.REMINDER, subject=listing.id, user_id=context.user.id
    )
    controls += build_member_buttons(listing, has_reminder=bool(reminders))
    is_active, is_changeable = listing.status is Status.ACTIVE, await can_change(context, listing)
    if is_changeable:
        controls += build_owner_buttons(occurrence)
        if not (listing.origin.message_id and context.supports_capability(Capability.DELETION_EVENTS)):
            controls.append(build_action_button("Remove", "remove", listing, "bad"))
    if is_active and context.user.is_manager and listing.scheduled_id is None:
        controls.append(build_action_button("Make it a server event", "schedule", listing))
    card = build_event_card(
        occurrence, [*controls, WHOLE_BOARD_BUTTON] if has_back_button else controls, footer
    )
    if is_active and is_changeable and occurrence.day:
        return replace(card, controls=[*card.controls, build_dates_menu(listing)])
    return card


def describe_filter(event_filter: EventFilter) -> str:
    """Return a phrase such as "leftovers, vegan, pizza or tacos"."""
    parts = [
        "leftovers" if event_filter.leftovers_only else "",
        event_filter.diet,
        " or ".join(event_filter.phrases),
    ]
    return ", ".join(filter(None, parts)) or "all events"


async def _list_visible_occurrences(context: Context, event_filter: EventFilter) -> list[Occurrence]:
    listings = await context.services.board.list_listings(require_server(context).id)
    active, unconfirmed = [], []
    for listing in await filter_readable(context, [listing for listing in listings if listing.is_open]):
        if (occurrence := listing.next_occurrence) and event_filter.matches_event(occurrence.details):
            if listing.status is Status.ACTIVE:
                active.append(occurrence)
            elif await can_change(context, listing):
                unconfirmed.append(occurrence)
    return sorted([*deduplicate_occurrences(active), *unconfirmed], key=lambda entry: entry.details.start)


async def _get_empty_board_hint(context: Context) -> str:
    if any("food" in names for names in (await context.get_server_settings()).listeners.values()):
        return "I'll list it when someone announces some. If you know of any, use /food add."
    return "I'm not watching any channel yet: a manager can enable that in /settings. /food add works anyway."


COMMANDS = (list_food, show_listing)
