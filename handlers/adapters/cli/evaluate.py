"""`pizzabot evaluate FEATURE`. A feature with a fuller report registers its own command in `evaluations`."""

import asyncio
from dataclasses import asdict, replace
from typing import Any

import typer

from common.files import ReadOptions
from handlers.adapters.cli.console import print_json, show_progress_bar, stdout_console
from handlers.adapters.cli.options import (
    MODELS_PANEL,
    AsJsonObject,
    Encoding,
    LabelColumn,
    RequiredInputFile,
    TextColumn,
)
from handlers.adapters.cli.render import render_card
from handlers.commands.admin.cards import build_evaluation_card
from models.feature import Feature
from models.features import FEATURES
from models.retraining.results import Estimate, Evaluation, EvaluationSummary

evaluations = typer.Typer(
    name="evaluate",
    help="Score the serving model on a file of yours, without training.",
    rich_help_panel=MODELS_PANEL,
    no_args_is_help=True,
)


def serialize_evaluation(evaluation: Evaluation) -> dict[str, Any]:
    """Return the JSON of `pizzabot evaluate`."""
    shipped = evaluation.shipped or evaluation.serving
    return serialize_summary(evaluation, serving=evaluation.serving, shipped=shipped)


def serialize_summary(summary: EvaluationSummary, **estimates: Estimate) -> dict[str, Any]:
    """Return the JSON keys that `evaluate` and `retrain` share, with each of `estimates` and its interval."""
    estimates["guess"] = summary.baseline
    return {
        "figure": summary.metric_name,
        **{name: estimate.value for name, estimate in estimates.items()},
        "intervals": {name: [estimate.low, estimate.high] for name, estimate in estimates.items()},
        "rows": asdict(summary.rows),
    }


def _register_command(feature: Feature[Any, Any]) -> None:
    @evaluations.command(
        feature.name, help=f"Score the {feature.name} model beside a baseline that ignores the text."
    )
    def evaluate_feature(
        path: RequiredInputFile,
        text_column: TextColumn = None,
        label_column: LabelColumn = None,
        encoding: Encoding = None,
        as_json: AsJsonObject = False,
    ) -> None:
        from models.retraining.evaluation import run_evaluation  # start-up boundary: scikit-learn
        from services.inference.standalone import load_active_weights

        serving = asyncio.run(load_active_weights(feature))
        retrainer = feature.create_retrainer(replace(serving, override_files={}))
        options = ReadOptions(text_column, label_column, encoding)
        with show_progress_bar() as report_progress:
            evaluation = run_evaluation(retrainer, path, options, serving.override_files, report_progress)
        if as_json:
            print_json(serialize_evaluation(evaluation))
        else:
            stdout_console.print(render_card(build_evaluation_card(evaluation)))


for _feature in FEATURES.values():
    _register_command(_feature)
