"""/catchup: a private summary of the conversations that a member missed."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Annotated
from zoneinfo import ZoneInfo

from common.errors import UserError
from handlers.commands.catchup.cards import build_catchup_card, count_pages, format_count, format_row_errors
from handlers.commands.catchup.history import (
    MAX_CHANNELS,
    MAX_MESSAGES,
    MissedMessages,
    fetch_missed_messages,
)
from handlers.commands.catchup.sources import (
    SINCE_OPTION,
    FileOption,
    TextColumnOption,
    create_cancel_command,
    create_file_source,
    create_source,
    resolve_since,
    run_cancellable_job,
)
from handlers.core.cards import Button, Card, CommandInvocation, InlineElement, Time
from handlers.core.command import Option, define_command
from handlers.core.context import Context
from handlers.core.platform import Capability
from models.documents import DocumentSource
from models.features import FOOD
from nlp.catchup.types import CatchupOptions
from services.jobs.catchup import CatchupRequest, CatchupResult, run_catchup_job

FILE_PAGE_COUNT = 5  # An upload is not kept for a Next button, so its card holds several pages.
MAX_TIMESTAMP = 1e11


@define_command(
    "catchup",
    "Summarize the conversations that you missed",
    example="/catchup since: yesterday",
    requires=Capability.HISTORY,
)
async def show_catchup(
    context: Context,
    since: Annotated[str, SINCE_OPTION] = "",
    all_channels: Annotated[bool, Option("Include every channel that you can read")] = False,
    file: FileOption = None,
    text_column: TextColumnOption = None,
) -> Card:
    """Summarize the time since the member's last message or `since`, or else an uploaded chat export."""
    if not file:
        start = resolve_since(since, await create_source(context, context.channel.name))
        return await _build_page(context, start, datetime.now(UTC), 0, all_channels=all_channels)
    source = await create_file_source(context, file, text_column, since)
    result = await _summarize_source(context, source, None, None)
    card = build_catchup_card(
        f"What happened in {file.name}",
        result.catchup,
        ZoneInfo(source.time_zone),
        range(FILE_PAGE_COUNT),
        show_channels=True,
    )
    return replace(card, text=" ".join(format_row_errors(result.row_errors)) or card.text)


@define_command("catchup.page", requires=Capability.HISTORY)
async def show_page(
    context: Context, page: int, until: float, all_channels: bool, since: float | None = None
) -> Card:
    """Fetch and summarize the same period again, since no message is kept between pages."""
    if page < 0 or not 0 <= (since or 0) <= until < MAX_TIMESTAMP:
        raise UserError("This button has an invalid page or period. Run /catchup again.")
    start = None if since is None else datetime.fromtimestamp(since, UTC)
    return await _build_page(
        context, start, datetime.fromtimestamp(until, UTC), page, all_channels=all_channels
    )


async def _build_page(
    context: Context, since: datetime | None, until: datetime, page: int, *, all_channels: bool
) -> Card:
    name = context.server.name if all_channels and context.server else context.channel.name
    missed = await fetch_missed_messages(context, since, until, all_channels=all_channels)
    source = replace(await create_source(context, name), messages=missed.documents)
    zone = ZoneInfo(source.time_zone)
    start = missed.since.timestamp() if missed.since else None
    if not any(not document.is_automated and document.is_sent_after(start) for document in missed.documents):
        last_day = CommandInvocation("catchup", {"since": "24h", "all_channels": all_channels})
        controls = [Button("Last 24 hours", last_day, replaces=True)] if missed.is_since_last_message else []
        return Card(f"Nothing new in {name}", _describe_period(missed, zone), controls=controls)

    catchup = (await _summarize_source(context, source, context.user.id, start)).catchup
    page_count = count_pages(catchup)
    page = min(page, page_count - 1)
    card = build_catchup_card(
        f"What you missed in {name}", catchup, zone, range(page, page + 1), show_channels=all_channels
    )
    arguments = {"until": until.timestamp(), "all_channels": all_channels, "since": start}
    return replace(
        card,
        text=[*_describe_period(missed, zone), *([] if card.fields else [f" {card.text}"])],
        footer=f"{card.footer} Page {page + 1} of {page_count}." if page_count > 1 else card.footer,
        controls=[
            Button(label, CommandInvocation("catchup.page", {"page": target, **arguments}), replaces=True)
            for label, target in (("Back", page - 1), ("More", page + 1))
            if 0 <= target < page_count
        ],
    )


async def _summarize_source(
    context: Context, source: DocumentSource, member_id: str | None, since: float | None
) -> CatchupResult:
    settings = await context.get_server_settings()
    options = CatchupOptions(member_id, since, settings.time_zone, source.date_order)
    request = CatchupRequest(source, options, (await context.services.models.get_model(FOOD)).override_files)
    return await run_cancellable_job(context, "catchup", run_catchup_job, request, source.name)


def _describe_period(missed: MissedMessages, zone: ZoneInfo) -> list[InlineElement]:
    elements: list[InlineElement] = []
    if missed.since:
        prefix = "Since your last message, " if missed.is_since_last_message else "Since "
        elements += [prefix, Time(missed.since.astimezone(zone)), "."]
    if missed.is_limit_reached:
        elements.append(f" The limit of {MAX_MESSAGES:,} messages was reached, so the oldest are left out.")
    if missed.skipped_channel_count:
        channels = format_count(missed.skipped_channel_count, "channel or thread", "channels or threads")
        elements.append(f" Left out {channels}: not readable now, or past the limit of {MAX_CHANNELS}.")
    return elements


COMMANDS = (show_catchup, show_page, create_cancel_command("catchup"))
