"""`pizzabot topics`."""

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
from handlers.commands.topics.commands import ANALYSIS
from nlp.topics.labels import parse_labels

app = typer.Typer()


@app.command("topics", rich_help_panel=ANALYSIS_PANEL)
def rank_topics(
    text: TextArgument = None,
    labels: Annotated[
        str, typer.Option(help='Rank your own labels instead: "billing, bug, feature request".')
    ] = "",
    path: InputFile = None,
    text_column: TextColumn = None,
    encoding: Encoding = None,
    date_order: DateOrderOption = None,
    output_path: OutputFile = None,
    as_json: AsJson = False,
) -> None:
    """Name what a text is about, and its key phrases."""
    options = {"choices": list(parse_labels(labels))}  # Reports invalid labels once, not once per row.
    read_options = ReadOptions(text_column, encoding=encoding, date_order=date_order)
    analyze_rows(
        ANALYSIS, text, path, read_options, as_json=as_json, output_path=output_path, options=options
    )
