from contextlib import nullcontext
from typing import Annotated

import typer
from tzlocal import get_localzone_name

from common.dates import DateOrder
from common.errors import UserError
from common.files import ReadOptions
from handlers.adapters.cli.food_adding import collect_for_board
from handlers.adapters.cli.options import (
    ANALYSIS_PANEL,
    AsJson,
    Encoding,
    InputFile,
    OutputFile,
    TextArgument,
    TextColumn,
)
from handlers.adapters.cli.rows import analyze_rows
from handlers.commands.food.analysis import ANALYSIS
from handlers.commands.food.query import parse_food_query
from nlp.food.types import Engine

app = typer.Typer()


@app.command("food", rich_help_panel=ANALYSIS_PANEL)
def find_food(
    context: typer.Context,
    text: TextArgument = None,
    timezone: Annotated[
        str | None,
        typer.Option(
            help="IANA time zone of the text's times, such as America/Chicago.",
            show_default="this computer's",
        ),
    ] = None,
    sent_at: Annotated[
        str | None,
        typer.Option(help="Reference time for relative dates, such as 2027-03-08 17:00.", show_default="now"),
    ] = None,
    date_order: Annotated[
        DateOrder | None, typer.Option(help="Field order of a date such as 3/8.", show_default="month-first")
    ] = None,
    source: Annotated[str | None, typer.Option(help="The channel or sender, for a retrained model.")] = None,
    engine: Annotated[
        Engine, typer.Option(help="Classifier that decides whether the food is free.")
    ] = Engine.LINEAR,
    title: Annotated[str | None, typer.Option(help="The title or subject of the text.")] = None,
    add: Annotated[bool, typer.Option("--add", help="Put the free food found on the local board.")] = False,
    channel: Annotated[
        str | None, typer.Option(help="With --add: a Discord channel's link, to use its server's board.")
    ] = None,
    path: InputFile = None,
    text_column: TextColumn = None,
    encoding: Encoding = None,
    output_path: OutputFile = None,
    as_json: AsJson = False,
) -> None:
    """Find free food in a text, with its time and location. --input also reads poster images."""
    options = {
        "timezone": timezone or _get_local_time_zone(),
        "sent_at": sent_at,
        "date_order": date_order,
        "source": source,
        "engine": engine,
        "title": title,
    }
    parse_food_query({"text": "pizza", **options})  # Reports an invalid option once, not once per row.
    read_options = ReadOptions(text_column, encoding=encoding, date_order=date_order, include_bots=True)
    if channel and not add:
        raise UserError("--channel selects the board for --add, so it requires --add.")
    with collect_for_board(channel, context.obj) if add else nullcontext() as collect:
        analyze_rows(
            ANALYSIS,
            text,
            path,
            read_options,
            as_json=as_json,
            output_path=output_path,
            options=options,
            on_result=collect,
        )


def _get_local_time_zone() -> str:
    try:
        name = get_localzone_name()
    except LookupError, ValueError:
        name = None
    if not name:
        raise UserError("Cannot determine the system time zone. Pass an IANA name with --timezone.")
    return name
