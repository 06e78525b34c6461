"""Renders a `DatasetAnalysis` as one HTML page."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np
from sklearn.metrics import roc_curve

from models.odds.report.analysis import SENTIMENT_SAMPLE_SIZE, DatasetAnalysis
from models.odds.report.baselines import MAJORITY_BASELINE
from models.odds.validation import compute_calibration_bins
from models.reports import BAD, GOOD, MUTED, render_inline_chart, render_page
from nlp.sentiment.types import Label

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ROC_POINTS = np.linspace(0, 1, 101)


def render_odds_report(name: str, analysis: DatasetAnalysis, row_errors: Mapping[int, str]) -> str:
    """Return the page for the file `name`. `row_errors` maps each skipped row's number to its error."""
    successes, failures = analysis.successes, analysis.failures
    charts = {
        "length": (
            partial(_plot_histogram, "Words", successes.word_counts, failures.word_counts),
            "Length, by outcome",
        ),
        "terms": (
            partial(_plot_histogram, "Distinct terms", successes.term_counts, failures.term_counts),
            "Distinct terms, by outcome",
        ),
        "sentiment": (partial(_plot_sentiment, analysis), "Share of each sentiment, by outcome"),
        "roc": (partial(_plot_roc_curves, analysis), "The ROC curve of each method"),
        "calibration": (partial(_plot_calibration, analysis), "Stated odds against the share that succeeded"),
    }
    return render_page(
        Path(__file__).with_name("report.html"),
        name=name,
        analysis=analysis,
        row_errors=row_errors,
        charts={key: render_inline_chart(*chart) for key, chart in charts.items()},
        mean=fmean,
        sentiment_sample_size=SENTIMENT_SAMPLE_SIZE,
    )


def _plot_histogram(unit: str, successes: Sequence[int], failures: Sequence[int], axes: Axes) -> None:
    max_value = int(np.percentile([*successes, *failures], 98)) + 1
    bin_width = -(-max_value // 20)
    for name, values, color in (("Got pizza", successes, GOOD), ("Did not", failures, BAD)):
        fractions = np.full(len(values), 1 / len(values))
        bins = range(0, max_value + bin_width + 1, bin_width)
        axes.hist(np.minimum(values, max_value), bins, weights=fractions, color=color, alpha=0.55, label=name)
    axes.set(xlabel=f"{unit} (the last bar holds all above it)", ylabel="Share of the outcome's requests")
    axes.yaxis.set_major_formatter("{x:.0%}")
    axes.legend()


def _plot_sentiment(analysis: DatasetAnalysis, axes: Axes) -> None:
    positions = np.arange(len(Label))
    for summary, color, offset in ((analysis.successes, GOOD, -0.2), (analysis.failures, BAD, 0.2)):
        bars = axes.bar(
            positions + offset,
            list(summary.sentiment_fractions.values()),
            0.38,
            color=color,
            label=summary.name,
        )
        axes.bar_label(bars, fmt="{:.0%}")
    axes.set_xticks(positions, [label.capitalize() for label in Label])
    axes.yaxis.set_major_formatter("{x:.0%}")
    axes.margins(y=0.25)
    axes.legend(ncols=2, loc="upper center")


def _plot_roc_curves(analysis: DatasetAnalysis, axes: Axes) -> None:
    for model_score in analysis.model_scores:
        false_positive_rates, true_positive_rates, _ = roc_curve(analysis.labels, model_score.probabilities)
        line_style = {"color": MUTED, "linestyle": "--"} if model_score.name == MAJORITY_BASELINE else {}
        curve = np.interp(_ROC_POINTS, false_positive_rates, true_positive_rates)
        axes.plot(_ROC_POINTS, curve, label=model_score.name, **line_style)  # type: ignore[arg-type]
    axes.set(xlabel="Share of failures taken for successes", ylabel="Share of successes detected")
    axes.legend(fontsize=8, loc="lower right")


def _plot_calibration(analysis: DatasetAnalysis, axes: Axes) -> None:
    bin_count = 10 if len(analysis.labels) >= 1000 else 5
    for model_score in analysis.model_scores:
        if model_score.name == MAJORITY_BASELINE:
            axes.plot(
                model_score.probabilities[0], analysis.labels.mean(), "D", color=MUTED, label=model_score.name
            )
        else:
            points = compute_calibration_bins(model_score.probabilities, analysis.labels, bin_count)
            axes.plot(*points.T, "o-", markersize=3, label=model_score.name)
    axes.axline((0, 0), slope=1, color=MUTED, linestyle="--", linewidth=1)
    axes.set(xlabel="Stated odds", ylabel="Share that succeeded")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:.0%}")
    axes.legend(fontsize=8, loc="upper left")
