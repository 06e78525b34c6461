"""One model's queue of uncached queries, and the threads that compute them."""

import asyncio
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import groupby

from pydantic import TypeAdapter, ValidationError

from common.errors import OverloadedError
from models.feature import Feature, Model
from services.background import BackgroundTasks
from services.inference.fair_queue import FairQueue
from services.inference.redis_cache import RedisCache
from services.inference.requester import Requester, current_requester
from services.runtime import lower_thread_priority, wait_until_loop_idle

MAX_QUEUED = 10_000
MAX_BATCH_SIZE = 32
MAX_BATCH_COST = 2500  # bytes of query; bounds how long a new request waits for the running batch
MAX_THREADS = 8  # more would only contend for the GIL


@dataclass(eq=False)
class _Request[Query, Result]:
    key: str
    model: Model[Query, Result]
    query: Query
    cost: int
    requester: Requester
    outcome: asyncio.Future[Result | Exception]
    waiter_count: int = 0


class BatchQueue[Query, Result]:
    """Deduplicates queries, schedules them fairly between servers and users, and computes them in batches.

    A batch holds what is already queued, so no request waits for one to fill.
    """

    def __init__(
        self, feature: Feature[Query, Result], redis_cache: RedisCache | None, *, is_interactive: bool
    ) -> None:
        self._redis_cache = redis_cache
        self._serializer = TypeAdapter(feature.result_type)
        self._thread_count = min(os.process_cpu_count() or 1, MAX_THREADS)
        initializer = None if is_interactive else lower_thread_priority
        self._executor = ThreadPoolExecutor(self._thread_count, feature.name, initializer)
        self._requests: dict[str, _Request[Query, Result]] = {}
        self._queue = FairQueue[_Request[Query, Result]]()
        self._workers, self._worker_count = BackgroundTasks(), 0
        self.computed_count = 0

    def __len__(self) -> int:
        return len(self._requests)

    async def submit_query(self, key: str, model: Model[Query, Result], query: Query, cost: int) -> Result:
        """Return the result for `key`. A queued query is dropped once all of its callers are cancelled."""
        request = self._requests.get(key) or self._create_request(key, model, query, cost)
        request.waiter_count += 1
        try:
            outcome = await asyncio.shield(request.outcome)  # other callers share the future
        finally:
            request.waiter_count -= 1
            if not request.waiter_count:
                del self._requests[key]
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    async def close(self) -> None:
        """Wait for the running batches, and stop the threads."""
        await self._workers.wait_for_tasks()
        self._executor.shutdown()

    def _create_request(
        self, key: str, model: Model[Query, Result], query: Query, cost: int
    ) -> _Request[Query, Result]:
        if len(self._requests) >= MAX_QUEUED:
            raise OverloadedError
        outcome = asyncio.get_running_loop().create_future()
        request = self._requests[key] = _Request(key, model, query, cost, current_requester.get(), outcome)
        if self._redis_cache:
            self._redis_cache.request_value(key, partial(self._handle_lookup, request))
        else:
            self._enqueue_request(request)
        return request

    def _handle_lookup(self, request: _Request[Query, Result], value: bytes | str | None) -> None:
        if value:
            with suppress(ValidationError):  # a corrupt value is a miss
                request.outcome.set_result(self._serializer.validate_json(value))
                return
        self._enqueue_request(request)

    def _enqueue_request(self, request: _Request[Query, Result]) -> None:
        user_id, server_id = request.requester
        self._queue.push_item((server_id or user_id, user_id), request, request.cost)
        if self._worker_count < self._thread_count:
            self._worker_count += 1
            self._workers.start_task(self._process_queue())

    async def _process_queue(self) -> None:
        try:
            while self._queue:
                await wait_until_loop_idle()  # in a burst, acknowledgements with a deadline go first
                for _, requests in groupby(self._pop_batch(), key=lambda request: id(request.model)):
                    await self._compute_batch(list(requests))
        finally:
            self._worker_count -= 1

    def _pop_batch(self) -> list[_Request[Query, Result]]:
        batch: list[_Request[Query, Result]] = []
        total_cost = 0.0
        while self._queue and len(batch) < MAX_BATCH_SIZE and total_cost < MAX_BATCH_COST:
            request, cost = self._queue.pop_item()
            if request.waiter_count:
                batch.append(request)
                total_cost += cost
        return batch

    async def _compute_batch(self, batch: Sequence[_Request[Query, Result]]) -> None:
        # An expensive request runs last and separately, so that the cheap ones do not wait for it.
        if len(batch) > 1 and batch[-1].cost > MAX_BATCH_COST:
            await self._compute_batch(batch[:-1])
            batch = batch[-1:]
        queries = [request.query for request in batch]
        outcomes = await asyncio.wrap_future(self._executor.submit(_predict_batch, batch[0].model, queries))
        self.computed_count += len(batch)
        results = {}
        for request, outcome in zip(batch, outcomes, strict=True):
            request.outcome.set_result(outcome)
            if not isinstance(outcome, Exception):
                results[request.key] = outcome
        if self._redis_cache:
            self._redis_cache.store_values(
                {key: self._serializer.dump_json(result) for key, result in results.items()}
            )


def _predict_batch[Query, Result](
    model: Model[Query, Result], queries: Sequence[Query]
) -> Sequence[Result | Exception]:
    try:
        return model.predict(queries)
    except Exception as error:
        # Retry one by one, so that an invalid query fails alone.
        return [error] if len(queries) == 1 else [_predict_batch(model, [query])[0] for query in queries]
