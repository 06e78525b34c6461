"""/admin: retrains the models that all servers share, lists their versions and rolls them back."""

import asyncio
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from common.errors import JobCancelledError, UserError
from common.files import ReadOptions
from handlers.commands.admin.cards import (
    MAX_LISTED_VERSIONS,
    build_models_card,
    build_retrain_card,
    build_rollback_card,
    render_retrain_chart,
)
from handlers.core.cards import Button, Card, CommandInvocation, Field
from handlers.core.command import Access, Option, define_command
from handlers.core.context import Context, create_progress_callback
from handlers.core.messages import MAX_UPLOAD_BYTES, Upload
from models.features import FEATURES, FeatureName
from services.jobs.protocol import generate_job_id
from services.retraining.datasets import find_dataset, list_datasets
from services.retraining.results import RetrainReport

log = logging.getLogger(__name__)

_FEATURE_OPTION = Option("Which model")
_CLI_FLAG = re.compile(r"--(text-column|label-column|encoding)\b")
_CANCELLED_CARD = Card("Retrain cancelled", "The serving model is unchanged.")
_NOT_RUNNING_CARD = Card("Nothing to cancel", "That retrain is not running.")


async def _suggest_datasets(context: Context, typed_text: str) -> list[str]:
    return [name for name in await _list_datasets(context) if typed_text.casefold() in name.casefold()]


@define_command(
    "admin retrain",
    "Refit a model on a file of yours, and serve it if it is better",
    example="/admin retrain feature: sentiment dataset: reviews.csv",
    access=Access.OPERATOR,
)
async def retrain_model(
    context: Context,
    feature: Annotated[FeatureName, _FEATURE_OPTION],
    dataset: Annotated[
        str | None, Option("A file in the datasets directory", suggest=_suggest_datasets)
    ] = None,
    dry_run: Annotated[bool, Option("Only show what would happen")] = False,
    text_column: Annotated[str | None, Option("The column that holds the text")] = None,
    label_column: Annotated[str | None, Option("The column that holds the label")] = None,
    encoding: Annotated[str | None, Option("Overrides the detected encoding")] = None,
    file: Annotated[Upload | None, Option("A file to upload, instead of a dataset", for_files=True)] = None,
) -> Card:
    """Retrain `feature` on the upload `file` or on `dataset`. With neither, list the datasets."""
    directory = context.services.settings.datasets_dir
    if file and dataset:
        raise UserError("Options dataset and file are mutually exclusive.")
    if not file and (not (names := await _list_datasets(context)) or dataset is None):
        return _build_datasets_card(directory, names)
    name, job_id = file.name if file else str(dataset), generate_job_id()
    cancel_button = Button("Cancel", CommandInvocation("admin.cancel", {"job_id": job_id}), tone="bad")
    try:
        with _log_action(
            context, f"{'a dry run' if dry_run else 'a retrain'} of {feature} on {name[:100]!r}"
        ):
            report = await context.services.retraining.retrain_model(
                feature,
                Path(name) if file else await asyncio.to_thread(find_dataset, directory, name),
                ReadOptions(text_column, label_column, encoding),
                create_progress_callback(context, f"Retraining {feature}", [cancel_button]),
                dry_run=dry_run,
                job_id=job_id,
                content=file.content if file else None,
            )
    except JobCancelledError:
        return _CANCELLED_CARD
    except UserError as error:
        error.args = (_replace_cli_flags(str(error)),)
        raise
    log.info("The new %s model was %s", feature, "promoted" if report.promoted else "not promoted")
    controls = []
    if report.promoted:
        rollback = CommandInvocation(
            "admin rollback", {"feature": feature, "version": report.serving_version}
        )
        controls.append(Button("Roll back", rollback, tone="bad"))
    elif not report.evaluation.rejection_reason and not file:  # An upload is not kept for a second run.
        options = {"text_column": text_column, "label_column": label_column, "encoding": encoding}
        promotion = CommandInvocation("admin retrain", {"feature": feature, "dataset": dataset, **options})
        controls.append(Button("Retrain and promote", promotion, tone="good"))
    return replace(await _build_chat_card(report), controls=controls)


@define_command("admin models", "List each model's versions", example="/admin models", access=Access.OPERATOR)
async def list_models(
    context: Context, feature: Annotated[FeatureName | None, Option("Only this model")] = None
) -> Card:
    """List the versions of `feature`, or the two newest of every feature."""
    names = [feature] if feature else list(FEATURES)
    histories = [await context.services.retraining.get_history(name) for name in names]
    return build_models_card(histories, MAX_LISTED_VERSIONS if feature else 2)


@define_command(
    "admin rollback",
    "Return a model to the version before",
    example="/admin rollback feature: sentiment",
    access=Access.OPERATOR,
)
async def roll_back_model(
    context: Context, feature: Annotated[FeatureName, _FEATURE_OPTION], version: int | None = None
) -> Card:
    """Roll back the newest version of `feature`. A button passes the `version` that it expects."""
    with _log_action(context, f"a rollback of {feature}"):
        return build_rollback_card(await context.services.retraining.roll_back_version(feature, version))


@define_command(
    "admin cancel", "Stop a retrain", example="/admin cancel feature: topics", access=Access.OPERATOR
)
async def cancel_retrain(context: Context, feature: Annotated[FeatureName, _FEATURE_OPTION]) -> Card:
    """Cancel the running retrain of `feature`."""
    with _log_action(context, f"cancelling the retrain of {feature}"):
        is_cancelled = await context.services.retraining.cancel_retrain(feature)
    return _CANCELLED_CARD if is_cancelled else _NOT_RUNNING_CARD


@define_command("admin.cancel", access=Access.OPERATOR)
async def cancel_job(context: Context, job_id: str) -> Card:
    """Cancel the retrain whose progress card has the button."""
    with _log_action(context, "cancelling a retrain"):
        return _CANCELLED_CARD if await context.services.jobs.cancel_job(job_id) else _NOT_RUNNING_CARD


async def _list_datasets(context: Context) -> list[str]:
    return await asyncio.to_thread(list_datasets, context.services.settings.datasets_dir)


@contextmanager
def _log_action(context: Context, action: str) -> Iterator[None]:
    """Log the request and its failure. The error message is omitted, because it may quote a row."""
    log.info("User %s requested %s", context.user.id, action)
    try:
        yield
    except Exception:
        log.info("The request of user %s for %s did not complete", context.user.id, action)
        raise


def _replace_cli_flags(message: str) -> str:
    """Replace the CLI flags in a message of the file reader with this command's option names."""
    return _CLI_FLAG.sub(lambda match: f"the {match[1].replace('-', '_')} option", message)


async def _build_chat_card(report: RetrainReport) -> Card:
    rows = report.evaluation.rows
    skipped = tuple(replace(group, reason=_replace_cli_flags(group.reason)) for group in rows.skipped)
    evaluation = replace(report.evaluation, rows=replace(rows, skipped=skipped))
    card = build_retrain_card(replace(report, evaluation=evaluation))
    return replace(card, chart=await render_retrain_chart(evaluation))


def _build_datasets_card(directory: Path, names: list[str]) -> Card:
    return Card(
        "Pick a dataset" if names else "There are no datasets yet",
        f"Upload a CSV, TSV, xlsx, JSON, JSON Lines or text file of up to {MAX_UPLOAD_BYTES >> 20} MB with "
        "the file option, or put it in this directory on the bot's machine. Its rows must be yours to use: "
        "do not train on messages from a chat platform's API.",
        copy=str(directory),
        fields=[
            *([Field("In the directory", ", ".join(names))] if names else []),
            Field(
                "File format",
                "A text column and a label column, in at least 20 rows; 200 are better. The label is yes or "
                "no for odds and food; negative, neutral, positive or stars for sentiment; and any names you "
                "like for topics. For next, plain text with a message on each line.",
            ),
        ],
        footer="The project's examples directory has a small file for each model.",
    )


COMMANDS = (retrain_model, list_models, roll_back_model, cancel_retrain, cancel_job)
