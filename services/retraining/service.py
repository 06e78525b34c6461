"""Retrains a model, promotes the result, and rolls it back."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from common.errors import UserError
from common.files import ReadOptions
from models.features import FEATURES
from models.retraining.version import SHIPPED, VersionArchive, read_record
from models.weights import Weights
from services.database.engine import open_database, translate_database_errors
from services.inference.model_registry import ModelRegistry
from services.inference.version_selection import VersionSelection, select_version
from services.jobs.repository import JobRepository
from services.jobs.runner import JobRunner, OnProgress
from services.retraining.job import RetrainRequest, run_retrain_job
from services.retraining.repository import VersionRepository
from services.retraining.results import (
    RetrainReport,
    RollbackReport,
    VersionEntry,
    VersionHistory,
    VersionState,
)
from services.settings import Settings


class RetrainingService:
    """Runs retrain jobs and manages the stored versions of each feature."""

    def __init__(
        self, settings: Settings, versions: VersionRepository, jobs: JobRunner, models: ModelRegistry
    ) -> None:
        self._settings, self._versions, self._jobs, self._models = settings, versions, jobs, models

    async def retrain_model(
        self,
        feature: str,
        path: Path,
        options: ReadOptions,
        on_progress: OnProgress,
        *,
        dry_run: bool = False,
        job_id: str | None = None,
        content: bytes | None = None,
    ) -> RetrainReport:
        """Retrain `feature` on `path`, or on `content` under that name, and promote it if it passes the gate.

        Raises `JobCancelledError` if the job is cancelled. With `dry_run`, nothing is stored.
        """
        with translate_database_errors():
            selection, serving = await self._select_version(feature)
            request = RetrainRequest(feature, path, options, serving.override_files, content)
            result = await self._jobs.run_job(
                run_retrain_job, request, on_progress, job_id=job_id, exclusive=_get_job_name(feature)
            )
            if dry_run or result.version is None:
                return RetrainReport(feature, result.evaluation, False, selection.number)
            number = await self._store_version(feature, result.version, selection)
        await self._reload_models()
        return RetrainReport(feature, result.evaluation, True, number)

    async def cancel_retrain(self, feature: str) -> bool:
        """Cancel the retrain of `feature` in any process. Returns False if none is running."""
        job_id = await self._jobs.find_job_id(_get_job_name(feature))
        return job_id is not None and await self._jobs.cancel_job(job_id)

    async def roll_back_version(self, feature: str, expected: int | None = None) -> RollbackReport:
        """Roll back the head. If it is not version `expected`, as after a second click, raise `UserError`."""
        with translate_database_errors():
            head = (await self._versions.get_head_versions()).get(feature, SHIPPED)
            if head == SHIPPED:
                raise UserError(f"The shipped {feature} model is serving, so there is nothing to roll back.")
            if expected not in (None, head) or not await self._versions.roll_back_version(feature, head):
                raise UserError(f"Version {expected or head} is no longer the newest. Nothing was changed.")
        await self._reload_models()
        return RollbackReport(feature, head, (await self._select_version(feature))[0])

    async def get_history(self, feature: str) -> VersionHistory:
        """Return every stored version of `feature` with its state."""
        with translate_database_errors():
            selection, _ = await self._select_version(feature)
            records = await self._versions.list_records(feature)
        states = {selection.number: VersionState.SERVING} | dict.fromkeys(
            selection.skipped_versions, VersionState.UNUSABLE
        )
        entries = [
            VersionEntry(
                number,
                VersionState.ROLLED_BACK if is_rolled_back else states.get(number, VersionState.EARLIER),
                read_record(record),
            )
            for number, is_rolled_back, record in records
        ]
        return VersionHistory(feature, selection, entries)

    async def _select_version(self, feature: str) -> tuple[VersionSelection, Weights]:
        shipped = FEATURES[feature].get_shipped_weights(self._settings.encoder_dir)
        return await select_version(self._versions, feature, shipped, lambda weights: weights)

    async def _store_version(self, feature: str, version: VersionArchive, previous: VersionSelection) -> int:
        number = await self._versions.add_version(feature, version, expected_head=previous.head)
        if number is None:
            raise UserError("The serving version changed during the retrain, so nothing was stored. Retry.")
        return number

    async def _reload_models(self) -> None:
        """Reload before replying, so that the user's next command is served by the new version."""
        await self._models.reload_changed_models(await self._versions.get_head_versions())


@asynccontextmanager
async def open_retraining(settings: Settings) -> AsyncIterator[RetrainingService]:
    """Open the service for the CLI. Its jobs run locally, because a worker may not have the file."""
    async with open_database(settings) as database:
        yield RetrainingService(
            settings, VersionRepository(database), JobRunner(JobRepository(database)), ModelRegistry(settings)
        )


def _get_job_name(feature: str) -> str:
    return f"A retrain of {feature}"
