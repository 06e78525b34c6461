"""Offers completions for an unfinished message. The message is not stored or trained on."""

import time
from collections.abc import Callable

from cachetools import TTLCache

from common.errors import UserError
from handlers.commands.completion.commands import predict_next_card, show_next_words
from handlers.core.cards import Button, Card, CommandInvocation
from handlers.core.command import Listener, define_command
from handlers.core.context import Context
from handlers.core.messages import Message
from handlers.core.platform import Capability
from models.features import NEXT
from nlp.next.completions import list_phrases
from nlp.next.draft import append_text
from nlp.next.incomplete import find_incomplete_sentence, strip_ellipsis
from nlp.next.types import NextQuery, NextWords

LISTENER_NAME = "next"
CHANNEL_COOLDOWN_SECONDS, USER_COOLDOWN_SECONDS, OFFER_TTL_SECONDS = 30, 120, 120
_MAX_COOLDOWN_ENTRIES = 100_000


class CompletionListener:
    """Replies to unfinished messages, with a cooldown per channel and per user."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._channels: TTLCache[str, None] = TTLCache(_MAX_COOLDOWN_ENTRIES, CHANNEL_COOLDOWN_SECONDS, clock)
        self._users: TTLCache[str, None] = TTLCache(_MAX_COOLDOWN_ENTRIES, USER_COOLDOWN_SECONDS, clock)

    async def on_message(self, context: Context, message: Message) -> None:
        """Reply with completions if `message` is unfinished and its author has not opted out."""
        if message.from_bot or self._is_in_cooldown(context, message):
            return
        sentence = find_incomplete_sentence(message.text)
        if sentence is None or not await _is_enabled(context, message.author_id):
            return
        result = await context.services.analyzer.analyze_query(
            NEXT, NextQuery(sentence.text, look_ahead=True)
        )
        # A concurrent message may have started a cooldown during the prediction.
        if sentence.is_incomplete(result) and not self._is_in_cooldown(context, message):
            self._channels[context.channel.id] = self._users[message.author_id] = None
            card = _build_offer_card(message, result)
            await context.channel.send_reply(message, card, remove_after=OFFER_TTL_SECONDS)

    def _is_in_cooldown(self, context: Context, message: Message) -> bool:
        return context.channel.id in self._channels or message.author_id in self._users


LISTENER = Listener(
    LISTENER_NAME, "Finish sentences that trail off", CompletionListener().on_message, is_sheddable=True
)


async def _is_enabled(context: Context, author_id: str) -> bool:
    # If /next is disabled, dispatch would reject the offer's buttons.
    is_disabled = show_next_words.group_name in (await context.get_server_settings()).disabled_commands
    return not (is_disabled or await context.services.opt_outs.has_opt_out(author_id, LISTENER_NAME))


def _build_offer_card(message: Message, result: NextWords) -> Card:
    # A button holds the message's id instead of its text, so it fits an action id and survives a restart.
    buttons = [
        Button(f"…{words}", CommandInvocation("next.pick", {"message_id": message.id, "words": words}))
        for words, _ in list_phrases(result)
    ]
    return Card(
        "Finish that thought?",
        controls=[*buttons, Button("Stop offering", CommandInvocation("next.offers", {"enabled": False}))],
        footer="Only the author can pick, and only they see the result.",
    )


@define_command("next.pick", requires=Capability.MESSAGE_LOOKUP)
async def pick_completion(context: Context, message_id: str, words: str) -> Card:
    """Append `words` to the message. Raises `UserError` unless the invoking user is its author."""
    message = await context.channel.fetch_message(message_id)
    if message.author_id != context.user.id:
        raise UserError("These are for whoever wrote that message. Use /next for one of your own.")
    return await predict_next_card(context, append_text(strip_ellipsis(message.text), words))


@define_command("completions", "Choose whether I offer to finish your messages", example="/completions")
async def show_preference(context: Context) -> Card:
    """Show whether the invoking user receives offers."""
    return _build_preference_card(
        not await context.services.opt_outs.has_opt_out(context.user.id, LISTENER_NAME)
    )


@define_command("next.offers")
async def set_preference(context: Context, enabled: bool) -> Card:
    """Opt the invoking user in or out, in every server."""
    opt_outs = context.services.opt_outs
    await (opt_outs.remove_opt_out if enabled else opt_outs.add_opt_out)(context.user.id, LISTENER_NAME)
    return _build_preference_card(enabled)


def _build_preference_card(enabled: bool) -> Card:
    invocation = CommandInvocation("next.offers", {"enabled": not enabled})
    toggle = Button("Stop offering" if enabled else "Offer again", invocation, replaces=True)
    if enabled:
        text = "Where a manager has turned this on, I offer words when one of your messages trails off."
        return Card("Completions are on for you", text, controls=[toggle])
    text = "I won't offer to finish your messages, in any server. /completions changes that."
    return Card("Completions are off for you", text, controls=[toggle])


COMMANDS = (pick_completion, show_preference, set_preference)
