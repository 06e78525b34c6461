"""`pizzabot mood`: the aggregate sentiment of a file of messages."""

import asyncio
from pathlib import Path
from typing import Annotated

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
from handlers.commands.mood.cards import build_mood_card, render_mood_chart, serialize_mood
from models.documents import read_documents
from models.features import SENTIMENT

app = typer.Typer()


@app.command("mood", rich_help_panel=ANALYSIS_PANEL)
def show_mood(
    path: RequiredInputFile,
    plot: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Save the chart over time as a PNG.")
    ] = None,
    time_zone: TimeZoneOption = None,
    date_order: DateOrderOption = None,
    day_first: Annotated[
        bool | None, typer.Option("--day-first/--month-first", help="Same as --date-order.")
    ] = None,
    text_column: TextColumn = None,
    encoding: Encoding = None,
    as_json: AsJsonObject = False,
) -> None:
    """Read the mood of a file of messages."""
    # Other CLI commands must not load the model libraries.
    from models.catchup.mood import analyze_mood
    from services.inference.standalone import load_active_weights

    if day_first is not None:
        date_order = DateOrder.DAY_FIRST if day_first else DateOrder.MONTH_FIRST
    zone = resolve_time_zone(time_zone)
    rows = read_rows(path, ReadOptions(text_column, encoding=encoding, date_order=date_order))
    file = read_documents(rows, zone, require_valid_times=True)
    print_row_errors(file.row_errors)
    weights = asyncio.run(load_active_weights(SENTIMENT))
    with show_progress_bar() as report_progress:
        chat_mood = analyze_mood(file.documents, weights, zone, report_progress)

    if as_json:
        print_json(
            serialize_mood(chat_mood)
            | {"left_out": len(file.documents) - chat_mood.mood.overall.message_count}
        )
    else:
        stdout_console.print(render_card(build_mood_card(chat_mood, path.name)))
        stdout_console.print(
            "Over time: " + " ".join(f"{segment.score:+z.1f}" for segment in chat_mood.mood.timeline)
        )
    if plot:
        if not (chart := asyncio.run(render_mood_chart(chat_mood.mood, zone))):
            raise UserError("Cannot draw --plot: too few messages or authors for two time segments.")
        plot.write_bytes(chart.content)
    if file.row_errors:
        raise typer.Exit(1)
