"""Builds the services of the bot process, and closes them."""

import secrets
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sqlalchemy.ext.asyncio import AsyncEngine

from services.background import PeriodicTask
from services.board.notifications import NotificationService
from services.board.service import BoardService
from services.database.engine import open_database, purge_deleted_rows, translate_database_errors
from services.inbox import InboxRepository
from services.inference.admission import AdmissionController
from services.inference.analyzer import Analyzer
from services.inference.model_registry import POLL_INTERVAL_SECONDS, ModelRegistry
from services.inference.requester import attribute_work
from services.jobs.repository import JobRepository
from services.jobs.runner import JobRunner
from services.observability.health import HealthMonitor
from services.observability.metrics import Metrics
from services.ocr import OcrService
from services.retraining.repository import VersionRepository
from services.retraining.service import RetrainingService
from services.servers.opt_outs import OptOutRepository
from services.servers.service import REFRESH_INTERVAL_SECONDS, ServerSettingsService
from services.settings import Settings

if TYPE_CHECKING:
    from services.jobs.queue import JobQueue


@dataclass(frozen=True)
class Services:
    """The service container."""

    settings: Settings
    admin_token: str  # authenticates an operator in the web chat and the HTTP API
    database: AsyncEngine
    models: ModelRegistry
    analyzer: Analyzer
    jobs: JobRunner
    ocr: OcrService
    server_settings: ServerSettingsService
    opt_outs: OptOutRepository
    inbox: InboxRepository
    board: BoardService
    notifications: NotificationService
    retraining: RetrainingService
    admission: AdmissionController
    metrics: Metrics
    health: HealthMonitor

    @contextmanager
    def track_command(self, command: str, user_id: str, server_id: str | None) -> Iterator[None]:
        """Wrap a command: time it, admit it, attribute its model work and translate database errors."""
        with (
            self.metrics.time_command(command),
            self.admission.admit_request(user_id, server_id),
            attribute_work(user_id, server_id),
            translate_database_errors(),
        ):
            yield

    async def list_server_ids(self) -> set[str]:
        """Return the servers that have settings or board data."""
        return await self.server_settings.list_server_ids() | await self.board.list_server_ids()

    async def delete_user_data(self, user_id: str) -> None:
        """Delete everything stored about the user, in every server."""
        await self.board.delete_user_data(user_id)
        await self.opt_outs.delete_opt_outs(user_id)
        await self.inbox.delete_messages(user_id)
        await purge_deleted_rows(self.database)

    async def delete_server_data(self, server_id: str) -> None:
        """Delete the server's board and settings."""
        await self.board.delete_server_data(server_id)
        await self.server_settings.delete_settings(server_id)
        await purge_deleted_rows(self.database)


@asynccontextmanager
async def open_services(settings: Settings) -> AsyncIterator[Services]:
    """Yield the services, with the database migrated and the caches following other processes' changes."""
    async with AsyncExitStack() as stack:
        database = await stack.enter_async_context(open_database(settings))
        with suppress(OSError):  # The data directory may be read-only.
            settings.datasets_dir.mkdir(parents=True, exist_ok=True)
        versions = VersionRepository(database)
        models = ModelRegistry(settings, versions)
        analyzer, admission = Analyzer(settings, models), AdmissionController()
        stack.push_async_callback(analyzer.close)
        await analyzer.connect_cache()
        jobs = JobRunner(JobRepository(database), _create_job_queue(settings, stack))
        server_settings = ServerSettingsService(database)

        async def poll_model_versions() -> None:
            await models.reload_changed_models(await versions.get_head_versions())

        for task in (
            PeriodicTask(server_settings.refresh_cache, REFRESH_INTERVAL_SECONDS),
            PeriodicTask(poll_model_versions, POLL_INTERVAL_SECONDS),
        ):
            task.start_task()
            stack.push_async_callback(task.stop_task)
        yield Services(
            settings=settings,
            admin_token=_get_admin_token(settings),
            database=database,
            models=models,
            analyzer=analyzer,
            jobs=jobs,
            ocr=OcrService(jobs),
            server_settings=server_settings,
            opt_outs=OptOutRepository(database),
            inbox=InboxRepository(database),
            board=BoardService(database),
            notifications=NotificationService(database),
            retraining=RetrainingService(settings, versions, jobs, models),
            admission=admission,
            metrics=Metrics(admission, analyzer, jobs, models),
            health=HealthMonitor(database, models),
        )


def _get_admin_token(settings: Settings) -> str:
    return settings.admin_token.get_secret_value() if settings.admin_token else secrets.token_urlsafe(24)


def _create_job_queue(settings: Settings, stack: AsyncExitStack) -> JobQueue | None:
    if not (settings.use_workers and settings.redis_url):
        return None
    from services.jobs.queue import JobQueue  # start-up boundary: taskiq

    queue = JobQueue(settings.redis_url.get_secret_value())
    stack.push_async_callback(queue.close)
    return queue
