"""Starts jobs, relays their progress and stops the cancelled ones."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from common.errors import JobCancelledError, OverloadedError, UserError
from services.jobs.process import run_in_child
from services.jobs.protocol import Job, Progress, create_codecs, generate_job_id
from services.jobs.repository import JobRepository

if TYPE_CHECKING:
    from services.jobs.queue import JobQueue

MAX_RUNNING_JOBS, MAX_ACTIVE_JOBS = 2, 20
HEARTBEAT_INTERVAL_SECONDS = 1.0
HEARTBEAT_TIMEOUT = timedelta(seconds=5)
_LOCK_POLL_SECONDS = 0.2

type OnProgress = Callable[[float, str], Awaitable[None]]


class JobRunner:
    """Runs jobs in child processes, or on workers if it has a `JobQueue`."""

    def __init__(self, repository: JobRepository, queue: JobQueue | None = None) -> None:
        self._repository, self._queue = repository, queue
        self._semaphore = asyncio.Semaphore(MAX_RUNNING_JOBS)
        self.active_count = 0  # running or waiting

    async def run_job[Request, Result](
        self,
        job: Job[Request, Result],
        request: Request,
        on_progress: OnProgress,
        *,
        job_id: str | None = None,
        exclusive: str | None = None,
        owner_id: str = "",
    ) -> Result:
        """Run `job` and return its result. Raises `JobCancelledError`, or the job's `UserError`.

        `exclusive` describes work, such as "A retrain of topics", of which `owner_id` may run one at a time.
        """
        if self.active_count >= MAX_ACTIVE_JOBS:
            raise OverloadedError
        job_id = job_id or generate_job_id()
        request_codec, result_codec = create_codecs(job)
        self.active_count += 1
        try:
            if not await self._register_job(job_id, exclusive and exclusive + owner_id):
                raise UserError(f"{exclusive} is already running. Wait for it, or cancel it.")
            encoded = await self._supervise_job(
                job_id, job.__name__, request_codec.encode_value(request), on_progress
            )
            result: Result = result_codec.decode_value(encoded)
            return result
        finally:
            self.active_count -= 1
            await self._repository.delete_job(job_id)

    async def find_job_id(self, exclusive: str) -> str | None:
        """Return the id of the job that holds `exclusive`."""
        heartbeat = await self._repository.find_heartbeat(exclusive)
        return heartbeat[0] if heartbeat else None

    async def cancel_job(self, job_id: str) -> bool:
        """Cancel a job of any process. Returns False if it has already ended."""
        return await self._repository.cancel_job(job_id)

    async def _register_job(self, job_id: str, exclusive_key: str | None) -> bool:
        """Return False if a live job holds the key. One whose process was killed is replaced."""
        first_heartbeat = None
        while not await self._repository.add_job(job_id, exclusive_key):
            assert exclusive_key, "job ids are unique"
            if (heartbeat := await self._repository.find_heartbeat(exclusive_key)) is None:
                continue
            if heartbeat != (first_heartbeat := first_heartbeat or heartbeat):
                return False
            if datetime.now(UTC) - heartbeat[1] > HEARTBEAT_TIMEOUT:
                await self._repository.delete_job(heartbeat[0])
            else:
                await asyncio.sleep(_LOCK_POLL_SECONDS)
        return True

    async def _supervise_job(
        self, job_id: str, name: str, encoded_request: str, on_progress: OnProgress
    ) -> str:
        progress = Progress()
        job_task = asyncio.create_task(self._execute_job(name, encoded_request, progress))
        # A separate task, so that a slow platform does not delay the heartbeat.
        relay_task = asyncio.create_task(_relay_progress(progress, on_progress, job_task))
        try:
            while await self._repository.record_heartbeat(job_id, progress.fraction, progress.step):
                if job_task.done():
                    return job_task.result()
                await asyncio.wait([job_task], timeout=HEARTBEAT_INTERVAL_SECONDS)
            raise JobCancelledError
        finally:
            job_task.cancel()
            # An update in flight completes, so that it cannot overwrite the final reply.
            await asyncio.gather(job_task, relay_task, return_exceptions=True)

    async def _execute_job(self, name: str, encoded_request: str, progress: Progress) -> str:
        if self._queue:
            return await self._queue.submit_job(name, encoded_request, progress.record_progress)
        async with self._semaphore:
            return await run_in_child(name, encoded_request, progress.record_progress)


async def _relay_progress(progress: Progress, on_progress: OnProgress, job_task: asyncio.Task[str]) -> None:
    last_report = None
    while not job_task.done():
        if last_report != (report := (progress.fraction, progress.step)):
            last_report = report
            await on_progress(*report)
        await asyncio.wait([job_task], timeout=HEARTBEAT_INTERVAL_SECONDS)
