"""Cards about retraining, evaluation and versions, for chat and the terminal."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from handlers.core.cards import Bar, Card, Field, File, Highlight, Style, Text, Time, join_lines
from handlers.core.charts import COLORS, MUTED, render_chart
from models.retraining.results import Estimate, Evaluation, EvaluationSummary, RetrainEvaluation, RowCounts
from models.retraining.version import SHIPPED
from services.inference.version_selection import format_version_name
from services.retraining.results import (
    RetrainReport,
    RollbackReport,
    VersionEntry,
    VersionHistory,
    VersionState,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_LISTED_VERSIONS = 5
_MAX_LISTED_REASONS = 5

type _ModelScore = tuple[str, Estimate, Style]


def build_retrain_card(report: RetrainReport) -> Card:
    """Return the card with a retrain's scores and its promotion decision."""
    evaluation, serving_name = report.evaluation, format_version_name(report.serving_version)
    if evaluation.rejection_reason:
        title, text = f"The {report.feature} model was not replaced", evaluation.rejection_reason
    elif report.promoted:
        title = f"Version {report.serving_version} of {report.feature} is serving"
        text = "It scores higher than the previous model."
    else:
        title, text = f"Dry run: a new {report.feature} model would be promoted", "Nothing was stored."
    gain = evaluation.gain
    change = f"{100 * gain.value:+.1f} points ({100 * gain.low:+.1f} to {100 * gain.high:+.1f})"
    return Card(
        title,
        " ".join(filter(None, (text, evaluation.weights_summary))),
        "warning" if evaluation.rejection_reason else "good",
        fields=[
            _build_score_field(evaluation, _list_retrain_scores(evaluation)),
            Field("Change", change),
            *_build_row_fields(evaluation.rows),
        ],
        footer=f"Ranges are 95% intervals, on rows held out from the refit. Serving: {serving_name}.",
    )


async def render_retrain_chart(evaluation: RetrainEvaluation) -> File:
    """Plot the scores of the baseline, the serving model and the new model, with their intervals."""
    scores = _list_retrain_scores(evaluation)

    def draw_intervals(axes: Axes) -> None:
        for index, (_, estimate, tone) in enumerate(scores):
            color = MUTED if tone == "plain" else COLORS[tone]
            axes.hlines(index, estimate.low, estimate.high, color, linewidth=3)
            axes.plot(estimate.value, index, "o", color=color, markersize=11, clip_on=False)
            axes.text(estimate.value, index - 0.2, f"{estimate.value:.1%}", ha="center")
        axes.set_yticks(range(len(scores)), [name for name, _, _ in scores])
        axes.set_ylim(len(scores) - 0.5, -0.6)
        axes.xaxis.set_major_formatter(lambda value, _: f"{100 * value:.3g}%")
        axes.set_xlabel(f"{evaluation.metric_name}, with 95% intervals")

    description = ", ".join(f"{name} {estimate.value:.1%}" for name, estimate, _ in scores)
    return await render_chart(draw_intervals, f"{evaluation.metric_name}: {description}", height=2.4)


def build_evaluation_card(evaluation: Evaluation) -> Card:
    """Return the card that compares the serving model with the baseline and the shipped model."""
    scores: list[_ModelScore] = [(evaluation.baseline_name, evaluation.baseline, "plain")]
    if evaluation.shipped:
        scores.append(("Shipped model", evaluation.shipped, "plain"))
    is_above_baseline = evaluation.serving.value > evaluation.baseline.value
    scores.append(("Serving model", evaluation.serving, "good" if is_above_baseline else "warning"))
    return Card(
        "Model scores on this file",
        "" if is_above_baseline else "The model is no better than a baseline that ignores the text.",
        fields=[_build_score_field(evaluation, scores), *_build_row_fields(evaluation.rows)],
        footer="Ranges are 95% intervals.",
    )


def build_rollback_card(report: RollbackReport) -> Card:
    """Return the card that names the retired version and the serving one."""
    serving_name = format_version_name(report.selection.number)
    summary = f"Version {report.retired_version} is retired, and {serving_name} is serving."
    warnings = report.selection.format_warnings(report.feature)
    return Card(f"Rolled {report.feature} back", join_lines([summary, *warnings]), "good")


def build_models_card(histories: Sequence[VersionHistory], max_versions: int | None) -> Card:
    """Return the card that lists each feature's serving version and its `max_versions` newest ones."""
    warnings = [text for history in histories for text in history.selection.format_warnings(history.feature)]
    return Card(
        "Model versions",
        join_lines([*warnings, "Retrain it, or roll back to clear this."]) if warnings else "",
        "warning" if warnings else "plain",
        fields=[
            Field(history.feature, join_lines(_format_history(history, max_versions)))
            for history in histories
        ],
    )


def _list_retrain_scores(evaluation: RetrainEvaluation) -> list[_ModelScore]:
    return [
        (evaluation.baseline_name, evaluation.baseline, "plain"),
        ("Before", evaluation.before, "plain"),
        ("After", evaluation.after, "warning" if evaluation.rejection_reason else "good"),
    ]


def _build_score_field(summary: EvaluationSummary, scores: Sequence[_ModelScore]) -> Field:
    bars = [
        Bar(name, estimate.value, tone, f"{estimate.low:.1%} to {estimate.high:.1%}")
        for name, estimate, tone in scores
    ]
    return Field(summary.metric_name, bars=bars)


def _build_row_fields(rows: RowCounts) -> list[Field]:
    skipped_count = sum(group.count for group in rows.skipped)
    summary = f"{rows.used:,} used, {rows.scored:,} scored, {skipped_count:,} skipped."
    if rows.familiar:
        is_inflated = rows.scored + rows.familiar > rows.used
        summary += f" The model that was serving was trained on {rows.familiar:,} of them, "
        summary += "which inflates its score." if is_inflated else "so those were not scored."
    reasons = [
        f"{group.count:,} × {group.reason} ({'Row' if group.count == 1 else 'Rows'} "
        f"{', '.join(map(str, group.first_rows))}{', …' * (group.count > len(group.first_rows))})"
        for group in rows.skipped[:_MAX_LISTED_REASONS]
    ]
    if other_count := sum(group.count for group in rows.skipped[_MAX_LISTED_REASONS:]):
        reasons.append(f"{other_count:,} for other reasons.")
    return [Field("Rows", summary), *([Field("Skipped", join_lines(reasons))] if reasons else [])]


def _format_history(history: VersionHistory, max_versions: int | None) -> list[Text]:
    lines = [
        _format_version(version)
        for index, version in enumerate(history.versions)
        if not max_versions or index < max_versions or version.state is VersionState.SERVING
    ]
    if hidden_count := len(history.versions) - len(lines):
        lines.append(f"and {hidden_count} older")
    is_shipped_serving = history.selection.number == SHIPPED
    return [*lines, [Highlight("Shipped model, serving")] if is_shipped_serving else "Shipped model"]


def _format_version(version: VersionEntry) -> Text:
    name = f"Version {version.number}, {version.state}"
    heading = Highlight(name) if version.state is VersionState.SERVING else name
    if (record := version.record) is None:
        return [heading]
    scores = f"{record.figure} {record.before:.1%} → {record.after:.1%}"
    source = f"{record.rows:,} rows of {record.dataset} ({record.dataset_sha256[:8]})"
    return [heading, f" · {scores} · {source} · ", Time(record.created_at)]
