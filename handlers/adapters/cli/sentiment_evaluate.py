"""`pizzabot evaluate sentiment`: the common metrics, followed by a comparison of all engines."""

import asyncio
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich import box
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from common.files import ReadOptions
from handlers.adapters.cli.console import print_json, print_warning, show_progress_bar, stdout_console
from handlers.adapters.cli.evaluate import serialize_evaluation
from handlers.adapters.cli.options import AsJsonObject, Encoding, LabelColumn, RequiredInputFile, TextColumn
from handlers.adapters.cli.render import render_card
from handlers.adapters.cli.sentiment import WordLists
from handlers.commands.admin.cards import build_evaluation_card
from handlers.core.charts import MUTED, render_chart
from models.features import SENTIMENT
from nlp.sentiment.types import Engine, Label
from services.inference.sentiment_sources import resolve_engine_source
from services.settings import read_settings

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from models.sentiment.comparison import Comparison

_SPARKLINE_BLOCKS = "▁▂▃▄▅▆▇█"


def evaluate_sentiment(
    path: RequiredInputFile,
    word_lists: WordLists = None,
    plot: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Save the threshold sweep as a PNG.")
    ] = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    encoding: Encoding = None,
    as_json: AsJsonObject = False,
) -> None:
    """Compare the sentiment engines on a file with labels or star ratings."""
    from models.sentiment.comparison import FOLD_COUNT, compare_engines  # start-up boundary
    from services.inference.standalone import load_active_weights

    word_lists_directory = word_lists or read_settings().word_lists_dir
    source = resolve_engine_source(Engine.WORDLIST, word_lists_directory) if word_lists_directory else None
    read_options = ReadOptions(text_column, label_column, encoding)
    with show_progress_bar() as report_progress:
        evaluation, comparisons = compare_engines(
            asyncio.run(load_active_weights(SENTIMENT)), path, read_options, source, report_progress
        )

    if as_json:
        print_json(
            serialize_evaluation(evaluation) | {"comparisons": list(map(_serialize_comparison, comparisons))}
        )
    else:
        stdout_console.print(render_card(build_evaluation_card(evaluation)))
        for comparison in comparisons:
            stdout_console.print(*_render_comparison(comparison), sep="\n")
    if not source:
        print_warning("Add --word-lists to compare the word-list engine too.")
    if any(Engine.SVM not in comparison.engines for comparison in comparisons):
        print_warning(
            f"The SVM requires negative and positive rows, and at least {FOLD_COUNT} of each label."
        )
    if plot:
        plot.write_bytes(
            asyncio.run(render_chart(partial(_draw_threshold_sweep, comparisons[0]), "", height=3.8)).content
        )


def _serialize_comparison(comparison: Comparison) -> dict[str, Any]:
    return {
        "labels": comparison.label_counts,
        "majority": comparison.majority_label,
        "guess": asdict(comparison.baseline),
        "engines": {engine: asdict(metrics) for engine, metrics in comparison.engines.items()},
    }


def _render_comparison(comparison: Comparison) -> Iterator[RenderableType]:
    has_neutral = Label.NEUTRAL in comparison.label_counts
    yield Text(
        "\nAll three labels" if has_neutral else "\nNegative against positive (no neutral or 3-star rows)",
        "bold",
    )
    yield ", ".join(f"{count:,} {label}" for label, count in comparison.label_counts.items()) + "."
    yield Text(
        f'Always answering "{comparison.majority_label}" already scores {comparison.baseline.accuracy:.2f}.',
        "yellow",
    )

    metrics_table = _create_table("Engine", "Accuracy", "Over baseline", "Macro F1", "AUC")
    for name, metrics in (
        (f"always {comparison.majority_label}", comparison.baseline),
        *comparison.engines.items(),
    ):
        gain = metrics.accuracy - comparison.baseline.accuracy
        metrics_table.add_row(
            name, f"{metrics.accuracy:.3f}", f"{gain:+.3f}", f"{metrics.macro_f1:.3f}", f"{metrics.auc:.3f}"
        )
    yield metrics_table

    confusion_table = _create_table("Engine", "True label", *(f"Predicted {label}" for label in Label))
    for engine, metrics in comparison.engines.items():
        for index, (label, predicted_counts) in enumerate(metrics.confusion.items()):
            confusion_table.add_row(
                "" if index else engine, label, *(f"{count:,}" for count in predicted_counts.values())
            )
    yield confusion_table

    first, *_, last = (point.threshold for point in comparison.baseline.sweep)
    sweep_table = _create_table(
        "Engine",
        f"Macro F1, {'threshold' if has_neutral else 'cut'} {first:g} to {last:g}",
        "Best at",
        "Macro F1",
    )
    for engine, metrics in comparison.engines.items():
        sparkline = "".join(
            _SPARKLINE_BLOCKS[round(point.macro_f1 * (len(_SPARKLINE_BLOCKS) - 1))] for point in metrics.sweep
        )
        sweep_table.add_row(
            engine, sparkline, f"{metrics.best_point.threshold:.2f}", f"{metrics.best_point.macro_f1:.3f}"
        )
    yield sweep_table


def _create_table(label_heading: str, *numeric_headings: str) -> Table:
    table = Table(label_heading, box=box.SIMPLE_HEAD)
    for heading in numeric_headings:
        table.add_column(heading, justify="right")
    return table


def _draw_threshold_sweep(comparison: Comparison, axes: Axes) -> None:
    for engine, metrics in comparison.engines.items():
        thresholds, f1_scores = (
            [point.threshold for point in metrics.sweep],
            [point.macro_f1 for point in metrics.sweep],
        )
        axes.plot(
            thresholds, f1_scores, "o-", markevery=[metrics.sweep.index(metrics.best_point)], label=engine
        )
    axes.axhline(
        comparison.baseline.macro_f1, color=MUTED, linestyle="--", label=f"always {comparison.majority_label}"
    )
    has_neutral = Label.NEUTRAL in comparison.label_counts
    axes.set_xlabel(
        "Threshold: a score nearer to zero is neutral" if has_neutral else "Cut: a higher score is positive"
    )
    axes.set_ylabel("Macro F1")
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3)
