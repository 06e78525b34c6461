"""`pizzabot sentiment`."""

from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Annotated

import typer

from common.errors import UserError
from common.files import ReadOptions
from handlers.adapters.cli.options import (
    ANALYSIS_PANEL,
    AsJson,
    DateOrderOption,
    Encoding,
    InputFile,
    LabelColumn,
    OutputFile,
    TextArgument,
    TextColumn,
)
from handlers.adapters.cli.rows import analyze_rows
from handlers.commands.sentiment.commands import ANALYSIS, parse_sentiment_query
from nlp.sentiment.types import Engine, EngineSource
from services.inference.sentiment_sources import resolve_engine_source

app = typer.Typer()

WordLists = Annotated[
    Path | None,
    typer.Option(
        exists=True, file_okay=False, help="A directory with positive-words.txt and negative-words.txt."
    ),
]


@app.command("sentiment", rich_help_panel=ANALYSIS_PANEL)
def analyze_sentiment(
    text: TextArgument = None,
    engine: Annotated[Engine, typer.Option(help="The model, or a classic method.")] = Engine.MODEL,
    threshold: Annotated[
        float | None, typer.Option(min=0, max=1, help="Call a score nearer to zero than this neutral.")
    ] = None,
    breakdown: Annotated[
        bool | None, typer.Option(help="Rate each sentence too. On by default, except with --json.")
    ] = None,
    word_lists: WordLists = None,
    train: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="The labelled file that the SVM learns from."),
    ] = None,
    path: InputFile = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    encoding: Encoding = None,
    date_order: DateOrderOption = None,
    output_path: OutputFile = None,
    as_json: AsJson = False,
) -> None:
    """Read the feeling in a text: label, score, emotions and the words behind them."""
    source_paths = {Engine.WORDLIST: word_lists, Engine.SVM: train}
    for required_engine, source_path in source_paths.items():
        if source_path and engine is not required_engine:
            raise UserError(f"{source_path.name} is used only with --engine {required_engine}, not {engine}.")

    @cache
    def resolve_source(row_engine: Engine) -> EngineSource | None:
        return resolve_engine_source(
            row_engine, source_paths.get(row_engine), ReadOptions(text_column, label_column, encoding)
        )

    if source := resolve_source(engine):
        from models.sentiment.classic import load_classic_scorer  # start-up boundary

        load_classic_scorer(engine, source)  # Reports an invalid file once, instead of once per row.
    analyze_rows(
        replace(ANALYSIS, parse_query=partial(parse_sentiment_query, resolve_source=resolve_source)),
        text,
        path,
        ReadOptions(text_column, encoding=encoding, date_order=date_order),
        as_json=as_json,
        output_path=output_path,
        options={
            "engine": engine,
            "threshold": threshold,
            "breakdown": not as_json if breakdown is None else breakdown,
        },
    )
