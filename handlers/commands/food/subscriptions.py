"""/food subscribe, and the direct messages for subscribers."""

import secrets
from dataclasses import replace
from datetime import UTC, datetime
from typing import Annotated

from handlers.commands.food.access import (
    build_user_context,
    filter_readable,
    is_board_enabled,
    list_duplicates,
    require_server,
)
from handlers.commands.food.browse import DietOption, LeftoversOption, WordsOption, describe_filter
from handlers.commands.food.cards import build_event_card, build_member_buttons
from handlers.commands.food.time_zone import require_time_zone
from handlers.core.cards import Button, Card, CommandInvocation, Field
from handlers.core.command import Option, define_command
from handlers.core.context import Context
from handlers.core.platform import Capability
from services.board.form_fields import parse_clock_range, parse_phrases
from services.board.outbox import Delivery
from services.board.subscriptions import EventFilter, QuietHours, Subscription


@define_command(
    "food subscribe",
    "Get a direct message about new free food",
    example="/food subscribe diet: vegan quiet: 10pm-8am",
    requires=Capability.DIRECT_MESSAGES,
)
async def subscribe_user(
    context: Context,
    diet: DietOption = None,
    leftovers: LeftoversOption = False,
    words: WordsOption = "",
    quiet: Annotated[str, Option("Hours without messages, in this server's time zone: 10pm-8am")] = "",
) -> Card:
    """Create or replace the user's subscription in this server."""
    server = require_server(context)
    quiet_hours = (
        QuietHours(*parse_clock_range(quiet, "quiet"), await require_time_zone(context))
        if quiet.strip()
        else None
    )
    subscription = Subscription(EventFilter(diet, parse_phrases(words, "words"), leftovers), quiet_hours)
    fields = [Field("Filter", describe_filter(subscription.event_filter))]
    if quiet_hours:
        period = f"{quiet_hours.start:%H:%M} to {quiet_hours.end:%H:%M} ({quiet_hours.time_zone})"
        fields.append(Field("Quiet hours", f"{period}. What is still on afterwards is sent then."))
    card = Card(
        f"Subscribed to free food in {server.name}",
        "I'll send you a direct message about each new event from the channels that you can read.",
        "good",
        fields=fields,
        controls=[_build_unsubscribe_button(server.id)],
        footer="Run /food subscribe again to replace the filter.",
    )
    if (
        not context.is_single_user
    ):  # reports now, instead of failing silently later, if the user is unreachable
        await context.adapter.send_direct_message(context.user.id, card, secrets.token_hex(8))
    await context.services.notifications.save_subscription(server.id, context.user.id, subscription)
    return card


@define_command(
    "food unsubscribe",
    "Stop the direct messages about new free food",
    example="/food unsubscribe",
    requires=Capability.DIRECT_MESSAGES,
)
async def unsubscribe_user(context: Context, server_id: str = "") -> Card:
    """Delete the user's subscription in `server_id` or this server; in a direct message, all of them."""
    was_subscribed = await context.services.notifications.delete_subscriptions(
        context.user.id, server_id or context.server_id
    )
    if was_subscribed:
        return Card(
            "Unsubscribed", "I won't tell you about new events. Your reminders are unchanged.", "good"
        )
    return Card("You are not subscribed", "/food subscribe starts a subscription.")


async def send_alert(context: Context, delivery: Delivery) -> Delivery | None:
    """Tell a subscriber about a new event, or postpone that until their quiet hours end."""
    services, server = context.services, require_server(context)
    subscription = await services.notifications.get_subscription(server.id, delivery.user_id)
    listing = await services.board.get_listing(delivery.subject)
    occurrence = listing and listing.next_occurrence
    if not (subscription and occurrence and occurrence.is_active and await is_board_enabled(context)):
        return None
    if subscription.quiet_hours and (
        resume_time := subscription.quiet_hours.get_resume_time(datetime.now(UTC))
    ):
        return replace(delivery, due_at=resume_time)
    if (user_context := await build_user_context(context, delivery.user_id)) is None:
        return None
    duplicates = await list_duplicates(context, occurrence)
    matches = [
        entry.listing for entry in duplicates if subscription.event_filter.matches_event(entry.details)
    ]
    readable = await filter_readable(user_context, matches)
    if readable and readable[0].id == delivery.subject:  # of several cross-posts, only the first is sent
        other_count = int(delivery.payload)
        footer = f"From {server.name}." + (
            f" /food list has {other_count} more from this message." if other_count else ""
        )
        controls = [*build_member_buttons(occurrence.listing), _build_unsubscribe_button(server.id)]
        await context.adapter.send_direct_message(
            delivery.user_id, build_event_card(occurrence, controls, footer), delivery.idempotency_key
        )
    return None


def _build_unsubscribe_button(server_id: str) -> Button:
    return Button(
        "Unsubscribe", CommandInvocation("food unsubscribe", {"server_id": server_id}), replaces=True
    )


COMMANDS = (subscribe_user, unsubscribe_user)
