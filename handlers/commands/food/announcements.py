"""Turns the messages of a watched channel into listings."""

import re
from collections.abc import Sequence
from dataclasses import replace

from handlers.commands.food.access import build_origin, require_server
from handlers.commands.food.cards import (
    MAX_PROMPT_EVENTS,
    build_action_button,
    build_event_card,
    build_event_field,
    build_owner_buttons,
    build_show_button,
)
from handlers.commands.food.extraction import FoodAnalysis, analyze_food
from handlers.commands.food.feedback import send_reply_once, update_reactions
from handlers.commands.food.posters import add_poster_text, list_images
from handlers.commands.food.replies import apply_postscript, apply_reply, is_update, request_time_zone
from handlers.core.cards import Card
from handlers.core.context import Context
from handlers.core.messages import Message
from services.board.listing import Listing, Status, hash_message_key
from services.board.notices import Notice

CONFIRMATION_REQUESTS_PER_HOUR = 20
_MAX_POSTSCRIPTS = 5
_POSTSCRIPT_MARKER = re.compile(r"\b(?:edit|update)(?: ?\d)?\W{0,3}:", re.IGNORECASE)


async def handle_message(context: Context, message: Message, *, is_edit: bool) -> None:
    """Apply `message` to the event that it is about, or else make its listings agree with its text.

    Without `is_edit`, existing listings are unchanged, because the event may be older than they are.
    """
    if message.from_bot and message.reply_to and not message.from_webhook:
        return  # another bot's answer, which may quote an announcement
    if await apply_reply(context, message):
        return
    listings = await _list_message_listings(context, message) if is_edit else []
    content_hash = await _hash_content(context, message)
    postscripts = _POSTSCRIPT_MARKER.split(message.text)[1:][-_MAX_POSTSCRIPTS:]
    if not listings or any(listing.content_hash != content_hash for listing in listings):
        notifications, has_images = context.services.notifications, bool(list_images(message))
        no_offer_notice = (require_server(context).id, Notice.NO_OFFER, content_hash)
        if has_images and not listings and await notifications.get_claim_time(*no_offer_notice):
            return
        analysis = await _analyze_message(context, await add_poster_text(context, message), postscripts)
        if not (listings or analysis.offers):
            if has_images:
                await notifications.claim_notice(*no_offer_notice)
            return
        listings = listings or await _list_message_listings(context, message)
        events = analysis.extract_events()
        if (listings and is_edit) or (events and not listings):
            origin = await build_origin(context, message)
            changes = await context.services.board.sync_message(origin, events, content_hash, message.sent_at)
            await update_reactions(context, changes, message)
        if analysis.needs_time_zone:
            await request_time_zone(context, message)
    for postscript in postscripts:
        await apply_postscript(context, message, postscript, await _list_message_listings(context, message))
    await _request_confirmation(context, message, await _list_message_listings(context, message))


async def _analyze_message(context: Context, message: Message, postscripts: Sequence[str]) -> FoodAnalysis:
    """A postscript such as "EDIT: moved to room 204" updates an event, so it is not part of the analysis."""
    if postscripts:
        body = _POSTSCRIPT_MARKER.split(message.text, maxsplit=1)[0]
        analysis = await analyze_food(context, body, message.sent_at, message.title)
        origin = await build_origin(context, message)
        listings = [Listing.from_details(origin, event) for event in analysis.extract_events()]
        additions = [text for text in postscripts if not await is_update(context, text, listings)]
        if not additions:
            return analysis
        if len(additions) < len(postscripts):
            return await analyze_food(context, "\n".join([body, *additions]), message.sent_at, message.title)
    return await analyze_food(context, message.text, message.sent_at, message.title)


async def _hash_content(context: Context, message: Message) -> str:
    """Hash what the analysis depends on, so that an unchanged message is not analyzed again."""
    has_time_zone = (await context.get_server_settings()).time_zone is not None
    attachments = (f"{attachment.name}:{attachment.size_bytes}" for attachment in message.attachments)
    return hash_message_key(
        context.channel.id, message.id, message.title, message.text, str(has_time_zone), *attachments
    )


async def _list_message_listings(context: Context, message: Message) -> list[Listing]:
    server_id = require_server(context).id
    return await context.services.board.list_listings(
        server_id, channel_id=context.channel.id, message_id=message.id
    )


async def _request_confirmation(context: Context, message: Message, listings: Sequence[Listing]) -> None:
    unconfirmed = [
        listing for listing in listings if listing.status is Status.UNCONFIRMED and not listing.snapshot
    ]
    occurrences = [occurrence for listing in unconfirmed if (occurrence := listing.next_occurrence)]
    if not occurrences:
        return
    if len(occurrences) == 1:
        card = build_event_card(occurrences[0], build_owner_buttons(occurrences[0]))
        card = replace(card, title=f"Is this right? {occurrences[0].details.full_title}", text="")
    else:
        numbered = list(enumerate(occurrences[:MAX_PROMPT_EVENTS], 1))
        confirm_all = build_action_button(
            "Confirm all", "confirm", unconfirmed[0], "good", whole_message=True
        )
        is_complete = len(numbered) == len(occurrences)
        card = Card(
            "Are these right?",
            tone="warning",
            fields=[build_event_field(occurrence, number) for number, occurrence in numbered],
            controls=[
                *([confirm_all] if is_complete else []),
                *(build_show_button(occurrence, number) for number, occurrence in numbered),
            ],
            footer="" if is_complete else "/food list has the others.",
        )
    # The subject covers all of the message's events, so that confirming one does not cause another request.
    subject = hash_message_key(
        context.channel.id, message.id, *sorted(listing.source_fingerprint for listing in listings)
    )
    until = max(listing.retained_until for listing in unconfirmed)
    await send_reply_once(
        context,
        message,
        card,
        subject,
        kind=Notice.CONFIRMATION,
        until=until,
        hourly_limit=CONFIRMATION_REQUESTS_PER_HOUR,
    )
