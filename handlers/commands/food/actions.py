"""The buttons with which a poster or moderator changes a listing."""

from collections.abc import Sequence
from datetime import UTC, date, datetime
from functools import partial

from common.errors import UserError
from handlers.commands.food.access import find_listing, find_occurrence, list_change_targets, list_duplicates
from handlers.commands.food.browse import build_personal_card
from handlers.commands.food.cards import WHOLE_BOARD_BUTTON, build_undo_buttons
from handlers.commands.food.feedback import update_reactions
from handlers.commands.food.formatting import format_day
from handlers.core.cards import Card
from handlers.core.command import define_command
from handlers.core.context import Context
from services.board.listing import Change, Listing, Status
from services.board.revision import end_event, restore_event


@define_command("food.gone")
async def end_listing(context: Context, listing_id: str, day: date | None = None) -> Card:
    """End the occurrence on `day`, or else the whole listing."""
    context, occurrence = await find_occurrence(context, listing_id, day, for_change=True)
    is_whole_series = day is None and occurrence.day is not None
    if not is_whole_series and occurrence.details.start <= datetime.now(UTC):
        # Food that is gone is gone for every cross-post, whoever posted it.
        targets, status = await list_duplicates(context, occurrence), Status.GONE
    else:
        targets, status = (
            await list_change_targets(context, occurrence, whole_series=is_whole_series),
            Status.CANCELLED,
        )
    edit = partial(end_event, status=status)
    changes = await context.services.board.edit_events(targets, edit, notify=status is Status.CANCELLED)
    if status is Status.GONE:
        return await _report_ending(
            context, listing_id, changes, "Marked as gone", "That saves someone a walk."
        )
    return await _report_ending(
        context, listing_id, changes, "Cancelled", "Everyone with a reminder is told."
    )


@define_command("food.not_food")
async def reject_listing(context: Context, listing_id: str) -> Card:
    """Take a listing off the board because it offers no free food."""
    context, occurrence = await find_occurrence(context, listing_id, for_change=True)
    targets = await list_change_targets(context, occurrence, whole_series=True)
    changes = await context.services.board.edit_events(targets, partial(end_event, status=Status.NOT_FOOD))
    return await _report_ending(
        context, listing_id, changes, "Taken off the board", "Thanks for the correction."
    )


@define_command("food.remove")
async def remove_listing(context: Context, listing_id: str) -> Card:
    """Delete a listing and its stored fields, where deleting a message cannot do that."""
    context, listing = await find_listing(context, listing_id, for_change=True)
    changes = await context.services.board.remove_listings(
        listing.origin.server_id, tombstone=True, id=listing.id
    )
    return await _report_ending(context, listing_id, changes, "Removed", "The listing is deleted.")


@define_command("food.skip")
async def skip_dates(context: Context, listing_id: str, chosen: list[str]) -> Card:
    """Skip the dates of a series that `chosen` has with the prefix `-`, and restore those with `+`."""
    context, occurrence = await find_occurrence(context, listing_id, for_change=True)
    try:
        selections = [(value.startswith("-"), date.fromisoformat(value[1:])) for value in chosen]
    except ValueError:
        raise UserError("Option chosen must have dates from the menu.") from None
    changes: list[Change] = []
    targets = await list_change_targets(context, occurrence, whole_series=True)
    days = {entry.day for entry in occurrence.listing.iter_occurrences(include_skipped=True)}
    for is_skipped, day in selections:
        if day in days:
            edit = partial(end_event, status=Status.CANCELLED) if is_skipped else restore_event
            changes += await context.services.board.edit_events(
                [entry._replace(day=day) for entry in targets], edit
            )
    return await report_change(
        context, occurrence.listing, changes, "Saved.", has_undo_button=len(selections) == 1
    )


@define_command("food.confirm")
async def confirm_listing(context: Context, listing_id: str, whole_message: bool = False) -> Card:
    """Publish an unconfirmed listing, or all those of its message."""
    context, (listing, _, _) = await find_occurrence(context, listing_id, for_change=True)
    board, origin = context.services.board, listing.origin
    listings = [listing]
    if whole_message and origin.message_id:
        siblings = await board.list_listings(
            origin.server_id, channel_id=origin.channel_id, message_id=origin.message_id
        )
        listings = [sibling for sibling in siblings if sibling.origin.owner_id == origin.owner_id]
    changes = await board.confirm_listings(origin.server_id, [entry.id for entry in listings])
    footer = (
        f"Confirmed. All {len(changes)} are on the board."
        if len(changes) > 1
        else "Confirmed. It is on the board."
    )
    return await report_change(context, listing, changes, footer)


@define_command("food.undo")
async def rollback_change(context: Context, listing_id: str, change_id: str) -> Card:
    """Reverse the listing's most recent change, if that is still `change_id`."""
    context, listing = await find_listing(context, listing_id, for_change=True)
    if listing.snapshot is None or listing.snapshot.change_id != change_id:
        raise UserError("That change has already been undone, or the event has changed again since.")
    changes = await context.services.board.restore_snapshots(listing.origin.server_id, change_id)
    return await report_change(context, listing, changes, "Undone.")


@define_command("food.renew")
async def renew_series(context: Context, listing_id: str) -> Card:
    """Postpone the expiry of a series."""
    context, listing = await find_listing(context, listing_id, for_change=True)
    changes = await context.services.board.renew_series(listing.origin.server_id, listing.id)
    renewed = _get_changed_listing(changes, listing.id) or listing
    return await report_change(
        context, listing, changes, f"Renewed through {format_day(renewed.details.final_end.date())}."
    )


async def report_change(
    context: Context,
    listing: Listing,
    changes: Sequence[Change],
    footer: str,
    *,
    has_undo_button: bool = False,
) -> Card:
    """Update the reactions after `changes`, and return the new card of `listing`."""
    await update_reactions(context, changes)
    changed = _get_changed_listing(changes, listing.id)
    return await build_personal_card(
        context, changed or listing, footer, has_undo_button=has_undo_button and bool(changed)
    )


async def _report_ending(
    context: Context, listing_id: str, changes: Sequence[Change], title: str, text: str
) -> Card:
    await update_reactions(context, changes)
    controls = [*build_undo_buttons(_get_changed_listing(changes, listing_id)), WHOLE_BOARD_BUTTON]
    return Card(title, text, "good", controls=controls)


def _get_changed_listing(changes: Sequence[Change], listing_id: str) -> Listing | None:
    return next((change.new for change in reversed(changes) if change.listing.id == listing_id), None)


COMMANDS = (
    end_listing,
    reject_listing,
    remove_listing,
    skip_dates,
    confirm_listing,
    rollback_change,
    renew_series,
)
