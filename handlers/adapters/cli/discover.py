"""`pizzabot discover`: the topics of a file."""

import asyncio
from datetime import UTC
from pathlib import Path
from typing import Annotated, Any

import typer

from common.files import ReadOptions, read_rows
from handlers.adapters.cli.console import (
    print_json,
    print_row_errors,
    show_progress_bar,
    stderr_console,
    stdout_console,
)
from handlers.adapters.cli.options import (
    ANALYSIS_PANEL,
    AsJsonObject,
    DateOrderOption,
    Encoding,
    RequiredInputFile,
    TextColumn,
)
from handlers.adapters.cli.outputs import resolve_output_path
from handlers.adapters.cli.render import render_card
from handlers.commands.trending.cards import build_trending_card
from handlers.core.analysis import format_warnings
from models.documents import read_documents
from models.features import SENTIMENT, TOPICS
from nlp.discover.options import parse_label_overrides, parse_stop_words
from nlp.discover.types import MAX_TOPICS, Discovery, DiscoveryOptions, Method

app = typer.Typer()


@app.command("discover", rich_help_panel=ANALYSIS_PANEL)
def discover_topics(
    path: RequiredInputFile,
    topic_count: Annotated[
        int | None,
        typer.Option(
            "--topics", min=2, max=MAX_TOPICS, help="The number of topics.", show_default="automatic"
        ),
    ] = None,
    method: Annotated[Method, typer.Option(help="LDA suits long documents.")] = Method.EMBEDDING,
    stop_words: Annotated[str, typer.Option(help='More words to ignore: "acme, ticket".')] = "",
    label_overrides: Annotated[
        list[str] | None,
        typer.Option(
            "--name", help='Rename a topic, by its number or one of its words: "refund=Billing". Repeatable.'
        ),
    ] = None,
    table_path: Annotated[
        Path | None,
        typer.Option(
            "--table", dir_okay=False, help="Each row's top three topics.", show_default="NAME-topics.csv"
        ),
    ] = None,
    report_path: Annotated[
        Path | None,
        typer.Option("--report", dir_okay=False, help="The HTML report.", show_default="NAME-topics.html"),
    ] = None,
    date_order: DateOrderOption = None,
    text_column: TextColumn = None,
    encoding: Encoding = None,
    as_json: AsJsonObject = False,
) -> None:
    """Find the topics in a file of texts. With --json, only the files that you name are written."""
    # Other CLI commands must not load the model libraries.
    from models.discover.outputs import render_topics_report, write_topics_table
    from models.discover.run import find_topics
    from services.inference.standalone import load_active_weights
    from services.settings import read_settings

    options = DiscoveryOptions(
        topic_count, method, parse_stop_words(stop_words), parse_label_overrides(label_overrides or ())
    )
    if table_path or not as_json:
        table_path = resolve_output_path(table_path, path, "topics.csv")
    if report_path or not as_json:
        report_path = resolve_output_path(report_path, path, "topics.html")
    file = read_documents(
        read_rows(path, ReadOptions(text_column, encoding=encoding, date_order=date_order)), UTC
    )
    print_row_errors(file.row_errors)
    topics_weights = TOPICS.get_shipped_weights(read_settings().encoder_dir)
    sentiment_weights = asyncio.run(load_active_weights(SENTIMENT))
    with show_progress_bar() as report_progress:
        discovery = find_topics(
            file.documents,
            options,
            topics_weights,
            sentiment_weights,
            report_progress,
            include_map=bool(report_path),
        )

    if as_json:
        print_json(_serialize_discovery(discovery, file.row_numbers))
    else:
        examples = discovery.list_examples(file.documents)
        stdout_console.print(
            render_card(build_trending_card(path.name, discovery, examples, file.row_errors, max_topics=None))
        )
    if table_path:
        write_topics_table(table_path, discovery, file)
        stderr_console.print(f"Wrote {table_path}")
    if report_path:
        report_path.write_text(render_topics_report(path.name, discovery, file.documents), "utf-8")
        stderr_console.print(f"Wrote {report_path}")
    if file.row_errors:
        raise typer.Exit(1)


def _serialize_discovery(discovery: Discovery, row_numbers: list[int]) -> dict[str, Any]:
    return {
        "topics": [
            {
                "label": topic.label,
                "words": [word.text for word in topic.words],
                "weights": [round(word.weight, 4) for word in topic.words],
                "size": topic.size,
                "share": round(topic.fraction, 4),
                "mood": topic.mood and round(topic.mood, 4),
                "typical_rows": [row_numbers[index] for index in topic.typical_indices],
            }
            for topic in discovery.topics
        ],
        "assignments": [assignment.topic for assignment in discovery.assignments],
        "rankings": [
            [[topic, round(weight, 4)] for topic, weight in assignment.ranking]
            for assignment in discovery.assignments
        ],
        "notes": format_warnings(discovery.warnings),
    }
