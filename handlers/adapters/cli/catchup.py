"""`pizzabot catchup`: the conversations of a chat export."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, tzinfo
from typing import Annotated, Any

import typer

from common.dates import DateOrder
from common.errors import UserError
from common.files import ReadOptions, read_rows
from handlers.adapters.cli.console import print_json, print_row_errors, show_progress_bar, stdout_console
from handlers.adapters.cli.options import (
    ANALYSIS_PANEL,
    AsJsonObject,
    DateOrderOption,
    Encoding,
    RequiredInputFile,
    TextColumn,
)
from handlers.adapters.cli.render import render_card
from handlers.adapters.cli.time_zones import TimeZoneOption, resolve_time_zone
from handlers.commands.catchup.cards import CONVERSATIONS_PER_PAGE, build_catchup_card, count_pages
from models.documents import DocumentFile, read_documents
from models.features import FOOD
from nlp.catchup.types import Catchup, CatchupOptions
from nlp.text.document import Document

DEFAULT_PAGE_COUNT = 3

app = typer.Typer()


@app.command("catchup", rich_help_panel=ANALYSIS_PANEL)
def summarize_file(
    path: RequiredInputFile,
    since: Annotated[
        str, typer.Option(help='Counted back from the last message: "3h", "yesterday", 2027-03-08.')
    ] = "",
    member: Annotated[
        str,
        typer.Option(
            help="An author's name or id. Starts after their last message, and ranks mentions first."
        ),
    ] = "",
    show_all: Annotated[
        bool,
        typer.Option(
            "--all", help=f"Show more than {DEFAULT_PAGE_COUNT * CONVERSATIONS_PER_PAGE} conversations."
        ),
    ] = False,
    time_zone: TimeZoneOption = None,
    date_order: DateOrderOption = None,
    text_column: TextColumn = None,
    encoding: Encoding = None,
    as_json: AsJsonObject = False,
) -> None:
    """Separate a chat export into conversations, and summarize them with quotations."""
    # Other CLI commands must not load the model libraries.
    from models.catchup.run import summarize_chat
    from services.inference.standalone import load_active_weights

    zone = resolve_time_zone(time_zone)
    rows = read_rows(path, ReadOptions(text_column, encoding=encoding, date_order=date_order))
    file = read_documents(rows, zone, require_valid_times=True)
    print_row_errors(file.row_errors)
    own_messages = _find_member_messages(file.documents, member) if member else []
    start = _find_start(file.documents, own_messages)
    options = CatchupOptions(
        own_messages[-1].author if own_messages else None,
        file.resolve_since(since, zone, date_order) if since else start,
        zone.key,
        date_order or DateOrder.MONTH_FIRST,
    )
    food_weights = asyncio.run(load_active_weights(FOOD))
    with show_progress_bar() as report_progress:
        catchup = summarize_chat(file.documents, options, food_weights, report_progress)

    if as_json:
        print_json(_serialize_catchup(catchup, file, zone))
    else:
        pages = range(count_pages(catchup) if show_all else DEFAULT_PAGE_COUNT)
        has_channels = len({document.channel for document in file.documents} - {""}) > 1
        card = build_catchup_card(
            f"What happened in {path.name}", catchup, zone, pages, show_channels=has_channels
        )
        if len(pages) < count_pages(catchup):
            card = replace(card, footer=f"{card.footer} Add --all to show everything.")
        stdout_console.print(render_card(card))
    if file.row_errors:
        raise typer.Exit(1)


def _find_member_messages(documents: Sequence[Document], member: str) -> list[Document]:
    messages = [
        document
        for document in documents
        if member.casefold() in (document.display_name.casefold(), (document.author or "").casefold())
    ]
    if not messages:
        raise UserError(f'--member "{member}" is neither the name nor the id of an author in this file.')
    return messages


def _find_start(documents: Sequence[Document], own_messages: Sequence[Document]) -> float | None:
    """Return the time of the last of `own_messages`, or just before it if another message has that time."""
    start = max((message.sent_at for message in own_messages if message.sent_at is not None), default=None)
    has_tie = sum(document.sent_at == start for document in documents) > 1  # Some exports have only minutes.
    return start - 0.001 if start is not None and has_tie else start


def _serialize_catchup(catchup: Catchup, file: DocumentFile, zone: tzinfo) -> dict[str, Any]:
    row_numbers = {
        id(document): number for document, number in zip(file.documents, file.row_numbers, strict=True)
    }

    def format_time(seconds: float | None) -> str | None:
        return None if seconds is None else datetime.fromtimestamp(seconds, zone).isoformat()

    def serialize_message(message: Document) -> dict[str, Any]:
        return {
            "row": row_numbers[id(message)],
            "id": message.id or None,
            "author": message.display_name or None,
            "sent_at": format_time(message.sent_at),
            "text": message.text,
        }

    return {
        "conversations": [
            {
                "title": summary.title,
                "size": summary.size,
                "participants": summary.participant_count,
                "reactions": summary.reaction_count,
                "channel": summary.quotes[0].channel or None,
                "started_at": format_time(summary.started_at),
                "ended_at": format_time(summary.ended_at),
                "announcement": summary.is_announcement,
                "mentions_member": summary.mentions_member,
                "quotes": list(map(serialize_message, summary.quotes)),
            }
            for summary in catchup.conversations
        ],
        "assignments": catchup.assignments,
        "unanswered": list(map(serialize_message, catchup.unanswered_questions)),
        "free_food": [
            serialize_message(notice.message) | {"start": notice.start and notice.start.isoformat()}
            for notice in catchup.food_notices
        ],
    }
