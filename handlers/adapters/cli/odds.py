"""pizzabot odds."""

import sys
from typing import Annotated

import typer

from common.files import ReadOptions
from handlers.adapters.cli.options import (
    ANALYSIS_PANEL,
    AsJson,
    DateOrderOption,
    Encoding,
    InputFile,
    OutputFile,
    TextArgument,
    TextColumn,
)
from handlers.adapters.cli.rows import analyze_rows
from handlers.commands.odds.commands import ANALYSIS

app = typer.Typer()


@app.command("odds", rich_help_panel=ANALYSIS_PANEL)
def show_odds(
    text: TextArgument = None,
    title: Annotated[str | None, typer.Option(help="The request's title. It is enough by itself.")] = None,
    account_age_days: Annotated[float | None, typer.Option(min=0, help="The account's age.")] = None,
    karma: Annotated[int | None, typer.Option(help="The account's karma.")] = None,
    forum_activity: Annotated[
        int | None, typer.Option(min=0, help="Earlier posts and comments on the forum.")
    ] = None,
    path: InputFile = None,
    text_column: TextColumn = None,
    encoding: Encoding = None,
    date_order: DateOrderOption = None,
    output_path: OutputFile = None,
    as_json: AsJson = False,
) -> None:
    """Rate a pizza request's odds, with the reasons and what would raise them."""
    if title and text is None and path is None and sys.stdin.isatty():
        text = ""  # Standard input is a terminal, so do not block on reading a body.
    options = {
        "title": title,
        "account_age_days": account_age_days,
        "karma": karma,
        "forum_activity": forum_activity,
    }
    analyze_rows(
        ANALYSIS,
        text,
        path,
        ReadOptions(text_column, encoding=encoding, date_order=date_order),
        as_json=as_json,
        output_path=output_path,
        options=options,
    )
