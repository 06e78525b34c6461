"""`pizzabot report`: an HTML page on a chat export or on a file of pizza requests."""

import asyncio
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import typer

from common.files import ReadOptions, Row, read_rows
from common.files.collect import collect_rows
from handlers.adapters.cli.console import print_row_errors, show_progress_bar, stdout_console
from handlers.adapters.cli.options import ANALYSIS_PANEL, DateOrderOption, Encoding, LabelColumn, TextColumn
from handlers.adapters.cli.outputs import resolve_output_path
from handlers.adapters.cli.time_zones import TimeZoneOption, resolve_time_zone
from models.documents import read_documents
from models.features import SENTIMENT, TOPICS
from models.weights import Weights

DETECTION_ROW_COUNT = 20

app = typer.Typer()


@app.command("report", rich_help_panel=ANALYSIS_PANEL)
def write_report(
    path: Annotated[
        Path,
        typer.Argument(
            metavar="FILE", help="A chat export, Kaggle's JSON, or a table with text and outcome."
        ),
    ],
    output_path: Annotated[
        Path | None,
        typer.Option("--output", "-o", dir_okay=False, help="The page.", show_default="NAME-report.html"),
    ] = None,
    time_zone: TimeZoneOption = None,
    date_order: DateOrderOption = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    encoding: Encoding = None,
) -> None:
    """Write a page on a chat's activity, mood and topics, or on what makes pizza requests succeed."""
    # Other CLI commands must not load the model libraries.
    from models.odds.dataset import OUTCOME_COLUMNS
    from services.inference.standalone import load_active_weights

    output_path = resolve_output_path(output_path, path, "report.html")
    rows = iter(
        read_rows(path, ReadOptions(text_column, label_column, encoding, OUTCOME_COLUMNS, date_order))
    )
    first_rows = list(islice(rows, DETECTION_ROW_COUNT))
    weights = asyncio.run(load_active_weights(SENTIMENT))
    if any(map(_is_chat_row, first_rows)):
        row_errors = _write_chat_report(path.name, chain(first_rows, rows), output_path, weights, time_zone)
    else:
        row_errors = _write_odds_report(path.name, chain(first_rows, rows), output_path, weights)
    if row_errors:
        raise typer.Exit(1)


def _is_chat_row(row: Row) -> bool:
    """Return whether `row` is from a chat export, or has an author and a time but no outcome."""
    return row.kind == "chat" or (bool(row.author) and "sent_at" in row.values and "label" not in row.values)


def _write_chat_report(
    name: str, rows: Iterable[Row], output_path: Path, sentiment_weights: Weights, time_zone: str | None
) -> dict[int, str]:
    from models.catchup.report import render_chat_report

    zone = resolve_time_zone(time_zone)
    file = read_documents(rows, zone, require_valid_times=True)
    print_row_errors(file.row_errors)
    topics_weights = TOPICS.get_shipped_weights(sentiment_weights.encoder_directory)
    with show_progress_bar() as report_progress:
        page = render_chat_report(
            name, file.documents, topics_weights, sentiment_weights, zone, report_progress
        )
    output_path.write_text(page, "utf-8")
    stdout_console.print(f"Wrote {output_path}")
    return file.row_errors


def _write_odds_report(
    name: str, rows: Iterable[Row], output_path: Path, sentiment_weights: Weights
) -> dict[int, str]:
    from models.odds.dataset import LabelledRequest
    from models.odds.report.analysis import MAX_ROWS, analyze_dataset
    from models.odds.report.page import render_odds_report
    from models.sentiment.load import load_model

    requests, row_errors = collect_rows(rows, lambda row: LabelledRequest.from_fields(row.fields), MAX_ROWS)
    print_row_errors(row_errors)
    encoder, score_text = sentiment_weights.load_encoder(), load_model(sentiment_weights).model.score_text
    with show_progress_bar() as report_progress:
        analysis = analyze_dataset(list(requests.values()), encoder, score_text, report_progress)
    output_path.write_text(render_odds_report(name, analysis, row_errors), "utf-8")
    success_count = len(analysis.successes.word_counts)
    stdout_console.print(f"{success_count:,} of {len(requests):,} requests succeeded. Wrote {output_path}")
    return row_errors
