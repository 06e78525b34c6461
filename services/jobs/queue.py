"""Runs jobs on workers, through taskiq over a Redis stream.

The stream carries only a job's name and key. The request, which may contain users' text, is stored under that
key with a lease that the sender renews. If the sender cancels or dies, the key expires and the worker stops.
"""

import asyncio
import json
import logging
import time
from contextlib import suppress

from redis.asyncio import Redis
from redis.exceptions import RedisError
from taskiq.acks import AcknowledgeType
from taskiq.receiver import Receiver
from taskiq.serializers import JSONSerializer
from taskiq_redis import RedisAsyncResultBackend, RedisStreamBroker

from common.errors import TransientError, UserError
from services.jobs.process import run_in_child
from services.jobs.protocol import Progress, ProgressCallback, generate_job_id
from services.jobs.registry import JOBS

LEASE_SECONDS = 8
WORKER_TIMEOUT_SECONDS = 600  # for a worker to accept a job
_POLL_SECONDS = 0.2
_MAX_ATTEMPTS = 2

log = logging.getLogger(__name__)

type _JobResponse = dict[str, str]  # has the key "result" or "error"


class JobQueue:
    """Both ends of the queue: `submit_job` in the bot process, and `serve_jobs` in a worker."""

    def __init__(self, url: str) -> None:
        self._redis = Redis.from_url(url)
        result_backend: RedisAsyncResultBackend[_JobResponse] = RedisAsyncResultBackend(
            url, keep_results=False, result_ex_time=LEASE_SECONDS, serializer=JSONSerializer()
        )
        # Consuming from id 0 includes jobs submitted before any worker started.
        broker = RedisStreamBroker(url, "pizzabot:jobs", consumer_id="0", maxlen=1000, xread_count=1)
        self._broker = broker.with_result_backend(result_backend)

        @self._broker.task("job")  # taskiq renames the function, which a bound method does not allow
        async def run_task(job_name: str, key: str) -> _JobResponse | None:
            return await self._execute_job(job_name, key)

        self._task = run_task

    async def submit_job(self, job_name: str, encoded_request: str, report_progress: ProgressCallback) -> str:
        """Like `run_in_child`. If the worker dies, the job restarts once on another."""
        try:
            for _ in range(_MAX_ATTEMPTS):
                match await self._send_job(job_name, encoded_request, report_progress):
                    case {"result": result}:
                        return result
                    case {"error": message}:
                        raise UserError(message)
        except Exception as error:
            if isinstance(error, RedisError) or isinstance(error.__cause__, RedisError):
                raise TransientError(
                    "The job queue is not answering, and nothing changed. Try again."
                ) from error
            raise
        raise UserError("The job's workers stopped before it finished, and it changed nothing. Try again.")

    async def serve_jobs(self, stop_event: asyncio.Event) -> None:
        """Run jobs one at a time. Once `stop_event` is set, complete the current job and return."""
        while not stop_event.is_set():
            try:
                # Starting a receiver recreates the consumer group, which a Redis restart deletes.
                receiver = Receiver(self._broker, max_async_tasks=1, ack_type=AcknowledgeType.WHEN_RECEIVED)
                await receiver.listen(stop_event)
            except* RedisError:
                log.warning("Redis is not answering; trying again")
                await asyncio.sleep(1)

    async def close(self) -> None:
        """Disconnect from Redis."""
        await self._broker.shutdown()
        await self._redis.aclose()

    async def _send_job(
        self, job_name: str, encoded_request: str, report_progress: ProgressCallback
    ) -> _JobResponse | None:
        """Return None if the worker died or Redis restarted."""
        key, has_started = f"pizzabot:job:{generate_job_id()}", False
        deadline = time.monotonic() + WORKER_TIMEOUT_SECONDS
        report_progress(0.0, "Waiting for a worker")
        await self._redis.set(key, encoded_request, ex=LEASE_SECONDS)
        try:
            task = await self._task.kiq(job_name, key)
            while not await task.is_ready():
                if not await self._redis.expire(key, LEASE_SECONDS):
                    return None
                if progress := await self._redis.get(f"{key}:progress"):
                    has_started = True
                    report_progress(*json.loads(progress))
                elif has_started:
                    return None
                elif time.monotonic() > deadline:
                    raise UserError(f"No worker accepted the job within {WORKER_TIMEOUT_SECONDS} s.")
                await asyncio.sleep(_POLL_SECONDS)
            response: _JobResponse | None = (await task.get_result()).return_value
            return response
        finally:
            with suppress(RedisError):
                await self._redis.delete(key, f"{key}:progress")

    async def _execute_job(self, job_name: str, key: str) -> _JobResponse | None:
        encoded_request = await self._redis.get(key)
        if not isinstance(encoded_request, bytes) or job_name not in JOBS:
            return None
        log.info("Starting %s", job_name)
        progress = Progress()
        job_task = asyncio.create_task(
            run_in_child(job_name, encoded_request.decode(), progress.record_progress)
        )
        try:
            while not job_task.done():
                if not await self._redis.exists(key):
                    return None
                report = json.dumps([progress.fraction, progress.step])
                await self._redis.set(f"{key}:progress", report, ex=LEASE_SECONDS)
                await asyncio.wait([job_task], timeout=_POLL_SECONDS)
            return {"result": job_task.result()}
        except UserError as error:
            return {"error": str(error)}
        finally:
            job_task.cancel()
            await asyncio.gather(job_task, return_exceptions=True)
