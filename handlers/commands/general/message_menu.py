"""The message context menu, and the web chat's Analyse action."""

from common.errors import UserError
from handlers.commands.food.check import build_offer_card
from handlers.commands.food.posters import list_images
from handlers.commands.odds.commands import build_request_card
from handlers.core import dispatch
from handlers.core.cards import Card, CommandInvocation
from handlers.core.command import define_command
from handlers.core.context import Context
from handlers.core.platform import Capability


@define_command("message.analyse")
async def analyze_message(context: Context, text: str, message_id: str = "") -> list[Card]:
    """Return a card from each enabled analysis that applies to the message."""
    disabled_commands = (await context.get_server_settings()).disabled_commands
    cards: list[Card] = []
    if "food" not in disabled_commands and (food_card := await _build_food_card(context, text, message_id)):
        cards.append(food_card)
    if odds_card := await build_request_card(context, text):
        cards.append(odds_card)
    for name in ("sentiment", "topics"):
        if text.strip() and name not in disabled_commands:
            card = await dispatch.invoke_command(context, CommandInvocation(name, {"text": text}))
            if isinstance(card, Card) and card not in cards:  # both may return the same warning card
                cards.append(card)
    if not cards:
        reason = "Every analysis is disabled in this server." if text.strip() else "That message has no text."
        raise UserError(reason)
    return cards


async def _build_food_card(context: Context, text: str, message_id: str) -> Card | None:
    can_look_up = message_id and context.supports_capability(Capability.MESSAGE_LOOKUP)
    message = await context.channel.fetch_message(message_id) if can_look_up else None
    if text.strip():
        return await build_offer_card(context, text, message)
    if message and list_images(message):
        card = await build_offer_card(context, text, message)
        return card or Card("No free food here", "The message's images announce none.")
    return None


COMMANDS = (analyze_message,)
