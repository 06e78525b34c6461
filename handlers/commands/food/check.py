"""/food check, and the buttons that add its results to the board."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Annotated

from common.errors import UserError
from handlers.commands.food.access import build_origin, require_server
from handlers.commands.food.analysis import SHOWN_EVENTS, build_food_card
from handlers.commands.food.extraction import FoodAnalysis, analyze_food
from handlers.commands.food.manual_entry import add_to_board
from handlers.commands.food.posters import add_poster_text, read_poster
from handlers.core.analysis import parse_text_field
from handlers.core.cards import Button, Card, CommandInvocation, Form, Input, truncate_text
from handlers.core.command import MAX_TEXT, Option, define_command
from handlers.core.context import Context
from handlers.core.messages import Message, Upload
from handlers.core.platform import Capability
from services.board.details import MAX_LOCATION_LENGTH, normalize_phrases

_MISSING_ZONE_MESSAGE = (
    "I need this server's time zone to list that. Once a manager has set it, check the text again."
)


@define_command(
    "food check",
    "Find the free food in an announcement",
    example="/food check text: Robotics talk tomorrow at 5 in Room 204, free pizza after",
)
async def check_text(
    context: Context,
    text: Annotated[str, Option("The announcement to read")] = "",
    message_id: str = "",
    image: Annotated[Upload | None, Option("A poster to read", for_files=True)] = None,
) -> Card | Form:
    """Analyze `image` and `text`, or the message `message_id` that the command replies to."""
    if image:
        text, message_id = f"{await read_poster(context, image)}\n\n{text}".strip(), ""
    if not (text or message_id):
        text_input = Input("text", "The announcement to read", required=True, long=True)
        return Form("Food check", CommandInvocation("food check"), [text_input])
    can_fetch = message_id and context.supports_capability(Capability.MESSAGE_LOOKUP)
    message = await context.channel.fetch_message(message_id) if can_fetch else None
    return await _build_result_card(context, await _analyze_source(context, text, message), message)


async def build_offer_card(context: Context, text: str, message: Message | None) -> Card | None:
    """Return the card for `message`, or else for `text`, if it announces free food."""
    analysis = await _analyze_source(context, text, message)
    return await _build_result_card(context, analysis, message) if analysis.offers else None


@define_command("food.take")
async def accept_offer(context: Context, offer_id: str, text: str = "") -> Card:
    """List an event that /food check found. The user has seen its fields, so it needs no confirmation.

    An offer is held in memory. If it has expired, `text` is checked again and offered on a new card.
    """
    try:
        origin, details = context.services.board.get_offer(
            offer_id, require_server(context).id, context.user.id
        )
    except UserError:
        if not text:
            raise
        return await _build_result_card(context, await _analyze_source(context, text, None), None)
    return await add_to_board(context, origin, replace(details, needs_confirmation=False))


async def _analyze_source(context: Context, text: str, message: Message | None) -> FoodAnalysis:
    if message:
        # Without the message content intent, only the interaction has the text.
        message = await add_poster_text(context, replace(message, text=message.text or text))
        return await analyze_food(context, message.text, message.sent_at, message.title)
    now = datetime.now(UTC).replace(second=0, microsecond=0)  # truncated, so that a repeat hits the cache
    return await analyze_food(context, parse_text_field({"text": text}), now)


async def _build_result_card(context: Context, analysis: FoodAnalysis, message: Message | None) -> Card:
    card = build_food_card(analysis.query, analysis.result, analysis.zone_known)
    if context.server is None or not analysis.offers:
        return card
    origin = await build_origin(context, message, added_by_id=context.user.id)
    events = [details for details in analysis.extract_events() if details.is_listable][:SHOWN_EVENTS]
    controls = []
    # Only the web chat's buttons outlive the process together with their arguments.
    retry_text = analysis.query.text[:MAX_TEXT] if context.is_single_user else None
    for number, details in enumerate(events, 1):
        foods = truncate_text(", ".join(details.foods) or "food", 24)
        invocation = CommandInvocation(
            "food.take", {"offer_id": context.services.board.store_offer(origin, details), "text": retry_text}
        )
        controls.append(
            Button(
                f"Add {number}: {foods}" if len(events) > 1 else "Add to the board", invocation, tone="good"
            )
        )
    if untimed_event := next((event for event in analysis.offers if event.start is None), None):
        arguments = {
            "food": ", ".join(normalize_phrases(untimed_event.get_foods(analysis.query))),
            "place": (untimed_event.get_location(analysis.query) or "")[:MAX_LOCATION_LENGTH],
        }
        controls.append(Button("Add with a time", CommandInvocation("food.form", arguments)))
    if analysis.needs_time_zone:
        controls.append(Button("Set time zone", CommandInvocation("settings.ask_zone")))
        return replace(card, text=_MISSING_ZONE_MESSAGE, controls=controls, shareable=False)
    return replace(
        card, text=card.text if controls else "It is over, or more than a year off.", controls=controls
    )


COMMANDS = (check_text, accept_offer)
