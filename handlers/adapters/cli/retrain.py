"""`pizzabot retrain`, `rollback` and `models`. A running bot reloads the resulting versions."""

import asyncio
import shutil
import tempfile
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from pydantic_core import to_jsonable_python

from common.files import ReadOptions
from common.files.source import STANDARD_INPUT, open_bytes
from handlers.adapters.cli.console import print_json, show_progress_bar, stdout_console
from handlers.adapters.cli.evaluate import serialize_summary
from handlers.adapters.cli.options import (
    MODELS_PANEL,
    AsJsonObject,
    Encoding,
    FeatureArgument,
    LabelColumn,
    RequiredInputFile,
    TextColumn,
)
from handlers.adapters.cli.render import render_card
from handlers.commands.admin.cards import build_models_card, build_retrain_card, build_rollback_card
from models.features import FEATURES, FeatureName
from services.retraining.results import RetrainReport, VersionHistory
from services.settings import read_settings

if TYPE_CHECKING:
    from services.retraining.service import RetrainingService

app = typer.Typer()


@app.command("retrain", rich_help_panel=MODELS_PANEL)
def retrain_model(
    feature: FeatureArgument,
    path: RequiredInputFile,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would happen.")] = False,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    encoding: Encoding = None,
    as_json: AsJsonObject = False,
) -> None:
    """Refit a model on your own rows, and serve it if it is better."""
    options = ReadOptions(text_column, label_column, encoding)
    with _ensure_on_disk(path) as local_path, show_progress_bar() as update_progress_bar:

        async def report_progress(fraction: float, step: str) -> None:
            update_progress_bar(fraction, step)

        report = _call_service(
            lambda service: service.retrain_model(
                feature, local_path, options, report_progress, dry_run=dry_run
            )
        )
    if as_json:
        print_json(_serialize_report(report))
    else:
        stdout_console.print(render_card(build_retrain_card(report)))


@app.command("rollback", rich_help_panel=MODELS_PANEL)
def roll_back_model(feature: FeatureArgument, as_json: AsJsonObject = False) -> None:
    """Return a model to the version before."""
    report = _call_service(lambda service: service.roll_back_version(feature))
    if as_json:
        print_json({"retired": report.retired_version, "version": report.selection.number})
    else:
        stdout_console.print(render_card(build_rollback_card(report)))


@app.command("models", rich_help_panel=MODELS_PANEL)
def list_models(
    feature: Annotated[FeatureName | None, typer.Argument(show_default=False)] = None,
    as_json: AsJsonObject = False,
) -> None:
    """List entry model's versions."""

    async def read_histories(service: RetrainingService) -> list[VersionHistory]:
        return [await service.get_history(name) for name in ([feature] if feature else list(FEATURES))]

    histories = _call_service(read_histories)
    if as_json:
        print_json({history.feature: _serialize_history(history) for history in histories})
    else:
        stdout_console.print(render_card(build_models_card(histories, max_versions=None)))


def _call_service[Result](operation: Callable[[RetrainingService], Awaitable[Result]]) -> Result:
    from services.retraining.service import open_retraining  # start-up boundary: SQLAlchemy

    async def call_operation() -> Result:
        async with open_retraining(read_settings()) as service:
            return await operation(service)

    return asyncio.run(call_operation())


@contextmanager
def _ensure_on_disk(path: Path) -> Iterator[Path]:
    """Copy a pipe to a temporary file, because the job's process cannot read it."""
    if path.is_file() or path.is_dir():
        yield path
        return
    with open_bytes(path) as pipe, tempfile.TemporaryDirectory() as directory:
        copy_path = Path(
            directory, "standard input" if path == STANDARD_INPUT else path.name.removesuffix(".gz")
        )
        with copy_path.open("wb") as file:
            shutil.copyfileobj(pipe, file)
        yield copy_path


def _serialize_report(report: RetrainReport) -> dict[str, Any]:
    evaluation = report.evaluation
    return {
        "promoted": report.promoted,
        "version": report.serving_version,
        "refusal": evaluation.rejection_reason,
        "learned": evaluation.weights_summary,
        **serialize_summary(
            evaluation, before=evaluation.before, after=evaluation.after, gain=evaluation.gain
        ),
    }


def _serialize_history(history: VersionHistory) -> dict[str, Any]:
    return {
        "version": history.selection.number,
        "warnings": history.selection.format_warnings(history.feature),
        "versions": [
            {"version": entry.number, "state": entry.state, **(to_jsonable_python(entry.record) or {})}
            for entry in history.versions
        ],
    }
