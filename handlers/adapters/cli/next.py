"""pizzabot next."""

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
from handlers.commands.completion.analysis import ANALYSIS
from nlp.next.types import Engine

app = typer.Typer()


@app.command("next", rich_help_panel=ANALYSIS_PANEL)
def show_next_words(
    text: TextArgument = None,
    complete: Annotated[bool, typer.Option("--complete", help="The last word is partly typed.")] = False,
    engine: Annotated[
        Engine, typer.Option(help="The network mixed with n-grams, or Stupid Backoff alone.")
    ] = Engine.MIXED,
    look_ahead: Annotated[
        bool,
        typer.Option("--look-ahead", help="With --json, extend the top word while the model is confident."),
    ] = False,
    path: InputFile = None,
    text_column: TextColumn = None,
    encoding: Encoding = None,
    date_order: DateOrderOption = None,
    output_path: OutputFile = None,
    as_json: AsJson = False,
) -> None:
    """Suggest the five likeliest next words."""
    options = {"complete": complete, "engine": engine, "look_ahead": look_ahead}
    read_options = ReadOptions(text_column=text_column, encoding=encoding, date_order=date_order)
    analyze_rows(
        ANALYSIS, text, path, read_options, as_json=as_json, output_path=output_path, options=options
    )
