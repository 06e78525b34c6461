"""/food add, and the Edit form."""

from dataclasses import replace
from datetime import UTC, date, datetime
from typing import Annotated
from zoneinfo import ZoneInfo

from common.errors import PermissionDeniedError, UserError
from handlers.commands.food.access import (
    build_origin,
    can_change,
    find_occurrence,
    list_change_targets,
    require_bot_access,
    require_server,
)
from handlers.commands.food.actions import report_change
from handlers.commands.food.time_zone import build_zone_card, ensure_time_zone, get_locale
from handlers.core.cards import Card, CommandInvocation, CommandOutput, Form, Input
from handlers.core.command import Option, define_command
from handlers.core.context import Context
from handlers.core.platform import Capability
from nlp.temporal.types import Schedule
from services.board.details import MAX_LOCATION_LENGTH, MAX_NAME_LENGTH, EventDetails
from services.board.form_fields import (
    MAX_FOODS_LENGTH,
    MAX_WHEN_LENGTH,
    format_schedule,
    parse_diet,
    parse_foods,
    parse_line,
)
from services.board.listing import Change, Listing, Occurrence, Origin, Status
from services.board.revision import Correction, correct_event
from services.servers.settings import ServerSettings

_TIME_EXAMPLES = "now, 5pm, Friday 12-2, every Monday at noon"


class _MissingTimeZoneError(UserError):
    """A local time was entered in a server that has no time zone."""


@define_command(
    "food add", "Put free food on the board", example="/food add food: bagels when: now place: Room 204"
)
async def add_event(
    context: Context,
    food: Annotated[str, Option("What there is: pizza, ice cream")],
    when: Annotated[str, Option(f"When it starts: {_TIME_EXAMPLES}")] = "now",
    place: Annotated[str, Option("Where to go")] = "",
    name: Annotated[str, Option("The event's name")] = "",
    diet: Annotated[str, Option("What you know is offered: vegan, halal, gluten-free, contains-nuts")] = "",
) -> Card:
    """List an event or series from its fields."""
    origin = await build_origin(context, added_by_id=context.user.id)
    values = {
        "foods": parse_foods(food),
        "location": parse_line(place, "place", MAX_LOCATION_LENGTH),
        "name": parse_line(name, "name", MAX_NAME_LENGTH),
        "diet": parse_diet(diet),
    }
    if not values["foods"]:
        raise UserError("Option food must name a food, such as pizza.")
    try:
        schedule = _parse_when(when, await context.get_server_settings())
    except _MissingTimeZoneError:
        return build_zone_card(_build_continuation(food, when, place, name, diet))
    details = EventDetails.from_schedule(
        schedule, datetime.now(UTC), needs_confirmation=schedule.is_ambiguous, **values
    )
    return await add_to_board(context, origin, details)


@define_command("food.add_with_zone")
async def add_with_zone(
    context: Context, food: str, when: str, place: str, zone: str = "", name: str = "", diet: str = ""
) -> CommandOutput:
    """Continue /food add once the server has a time zone."""
    question = await ensure_time_zone(context, zone, _build_continuation(food, when, place, name, diet))
    return question or await add_event.handler(context, food, when, place, name, diet)


async def add_to_board(context: Context, origin: Origin, details: EventDetails) -> Card:
    """List an event at the user's request, and return its card."""
    board, server = context.services.board, require_server(context)
    await require_bot_access(context, origin.channel_id)
    if origin.message_id:
        for listing in await board.list_listings(
            server.id, channel_id=origin.channel_id, message_id=origin.message_id
        ):
            is_ended = listing.source_fingerprint == details.fingerprint and not listing.is_open
            if is_ended and not await can_change(context, listing):
                raise PermissionDeniedError(
                    "That event has been ended. Only its poster or a moderator can list it again."
                )
    # The channel's permissions may have changed since an offer was stored.
    origin = replace(origin, public=await server.is_public_channel(origin.channel_id))
    listing, is_new = await board.add_listing(origin, details)
    changes = [Change(None, listing)] if is_new else []
    return await report_change(
        context, listing, changes, "Added to the board." if is_new else "On the board already."
    )


@define_command("food.form", requires=Capability.FORMS)
async def open_add_form(context: Context, food: str = "", place: str = "") -> Form:
    """Open /food add as a form."""
    return Form("Add free food", CommandInvocation("food add"), _build_inputs(food, "", place, is_new=True))


@define_command("food.edit", requires=Capability.FORMS)
async def open_edit_form(context: Context, listing_id: str) -> Form:
    """Open a form with the fields of an event or a whole series."""
    context, occurrence = await find_occurrence(context, listing_id, for_change=True)
    details = occurrence.listing.details
    when = _format_when(occurrence, await context.get_server_settings())
    inputs = _build_inputs(
        ", ".join(details.foods), when, details.location, details.name, ", ".join(details.diet)
    )
    title = "Edit this series" if occurrence.day else "Edit this event"
    return Form(title, CommandInvocation("food.save", {"listing_id": listing_id}), inputs)


@define_command("food.save")
async def save_edit(
    context: Context,
    listing_id: str,
    when: str,
    food: str = "",
    place: str = "",
    name: str = "",
    diet: str = "",
) -> Card:
    """Apply the Edit form, which also confirms the listing."""
    context, occurrence = await find_occurrence(context, listing_id, for_change=True)
    settings = await context.get_server_settings()
    is_time_changed = when.strip() != _format_when(occurrence, settings)
    correction = Correction(
        _parse_when(when, settings, _get_regular_schedule(occurrence)) if is_time_changed else None,
        parse_line(place, "place", MAX_LOCATION_LENGTH),
        parse_foods(food),
        parse_line(name, "name", MAX_NAME_LENGTH),
        parse_diet(diet),
    )

    def apply_form(listing: Listing, day: date | None) -> Listing:
        return (
            correct_event(replace(listing, status=Status.ACTIVE), day, correction)
            if listing.is_open
            else listing
        )

    targets = await list_change_targets(context, occurrence, whole_series=True)
    changes = await context.services.board.edit_events(targets, apply_form)
    return await report_change(context, occurrence.listing, changes, "Saved.", has_undo_button=True)


def _build_inputs(
    food: str, when: str, place: str, name: str = "", diet: str = "", *, is_new: bool = False
) -> list[Input]:
    return [
        Input("food", "Food", food, "pizza, ice cream", required=is_new, max_length=MAX_FOODS_LENGTH),
        Input("when", "When", when, _TIME_EXAMPLES, required=True, max_length=MAX_WHEN_LENGTH),
        Input("place", "Where", place, "Room 204", max_length=MAX_LOCATION_LENGTH),
        Input("name", "Event name", name, "Robotics social", max_length=MAX_NAME_LENGTH),
        Input("diet", "Diets that you know are offered", diet, "vegan, halal, contains-nuts", max_length=120),
    ]


def _parse_when(when: str, settings: ServerSettings, current: Schedule | None = None) -> Schedule:
    from nlp.temporal.form_input import parse_schedule  # compiles the grammar, which would slow start-up

    schedule = parse_schedule(
        parse_line(when, "when", MAX_WHEN_LENGTH), datetime.now(UTC), *get_locale(settings), current
    )
    if schedule is None:
        raise UserError(f"Option when is not a date or time. Examples: {_TIME_EXAMPLES}.")
    if schedule.needs_time_zone and settings.time_zone is None:
        raise _MissingTimeZoneError(
            "That time needs this server's time zone, which a manager sets in /settings."
        )
    return schedule


def _get_regular_schedule(occurrence: Occurrence) -> Schedule:
    """Return the schedule without overrides, so that one moved occurrence does not move its series."""
    listing = occurrence.listing
    if recurrence := listing.details.recurrence:
        regular = replace(
            listing, details=replace(listing.details, recurrence=replace(recurrence, overrides=()))
        )
        occurrence = regular.next_occurrence or occurrence
    return occurrence.to_schedule()


def _format_when(occurrence: Occurrence, settings: ServerSettings) -> str:
    zone = ZoneInfo(settings.time_zone) if settings.time_zone else None
    return format_schedule(_get_regular_schedule(occurrence), zone)


def _build_continuation(food: str, when: str, place: str, name: str, diet: str) -> CommandInvocation:
    arguments = {"food": food, "when": when, "place": place, "name": name or None, "diet": diet or None}
    return CommandInvocation("food.add_with_zone", arguments)


COMMANDS = (add_event, add_with_zone, open_add_form, open_edit_form, save_edit)
