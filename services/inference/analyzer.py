"""Answers queries from the in-process cache, Redis or a model, in that order."""

import asyncio
import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import metadata
from itertools import batched
from operator import itemgetter
from typing import Any

from cachetools import TTLCache

from models.feature import Feature
from models.features import NEXT
from services.inference.batch_queue import BatchQueue
from services.inference.model_registry import ModelRegistry
from services.inference.redis_cache import RedisCache
from services.settings import Settings

BYTES_PER_CACHE_ENTRY = 400  # a long text has a large result, so it counts as several entries
MAX_QUERIES_IN_FLIGHT = 128  # per `analyze_queries` call


@dataclass(frozen=True)
class QueueStats:
    """One model's counters since start-up."""

    query_count: int
    computed_count: int
    queued_count: int


class Analyzer:
    """The entry point for inference. A cache key covers the release, the model version and the query."""

    def __init__(self, settings: Settings, models: ModelRegistry) -> None:
        self._models = models
        self._release = metadata.version("pizzabot")  # new code may interpret the same weights differently
        self._local_cache: TTLCache[str, tuple[Any, int]] = TTLCache(
            settings.cache_entries, settings.cache_seconds, getsizeof=itemgetter(1)
        )
        redis_url = settings.redis_url
        self._redis_cache = (
            RedisCache(redis_url.get_secret_value(), settings.cache_seconds) if redis_url else None
        )
        # One queue per model, so that a slow model does not block autocomplete.
        self._batch_queues: dict[str, BatchQueue[Any, Any]] = {}
        self._query_counts: Counter[str] = Counter()

    @property
    def redis_available(self) -> bool | None:
        """None if Redis is not configured."""
        return self._redis_cache.is_available if self._redis_cache else None

    async def connect_cache(self) -> None:
        """Adapt the Redis timeout to the network latency before the first query."""
        if self._redis_cache:
            await self._redis_cache.measure_latency()

    def get_queue_stats(self) -> dict[str, QueueStats]:
        """Return the counters of each model that has been queried."""
        return {
            name: QueueStats(self._query_counts[name], queue.computed_count, len(queue))
            for name, queue in self._batch_queues.items()
        }

    async def analyze_query[Query, Result](self, feature: Feature[Query, Result], query: Query) -> Result:
        """Return the active model's result. Raises `OverloadedError` if its queue is full."""
        loaded = await self._models.get_model(feature)
        serialized_query = repr(query).encode()
        digest = hashlib.blake2b(serialized_query, digest_size=16).hexdigest()
        key = f"pizzabot:{feature.name}:{self._release}-{loaded.version}:{digest}"
        self._query_counts[feature.name] += 1
        result: Result | None = self._local_cache.get(key, (None,))[0]
        if result is None:
            result = await self._get_queue(feature).submit_query(
                key, loaded.model, query, len(serialized_query)
            )
            entry_size = 1 + len(serialized_query) // BYTES_PER_CACHE_ENTRY
            self._local_cache[key] = result, min(entry_size, int(self._local_cache.maxsize))
        return result

    async def analyze_queries[Query, Result](
        self, feature: Feature[Query, Result], queries: Sequence[Query]
    ) -> list[Result]:
        """Return one result per query, in order."""
        results: list[Result] = []
        for chunk in batched(queries, MAX_QUERIES_IN_FLIGHT, strict=False):
            results += await asyncio.gather(*(self.analyze_query(feature, query) for query in chunk))
        return results

    async def close(self) -> None:
        """Stop the worker threads and disconnect from Redis."""
        for queue in self._batch_queues.values():
            await queue.close()
        if self._redis_cache:
            await self._redis_cache.close()

    def _get_queue[Query, Result](self, feature: Feature[Query, Result]) -> BatchQueue[Query, Result]:
        if feature.name not in self._batch_queues:
            queue = BatchQueue(feature, self._redis_cache, is_interactive=feature.name == NEXT.name)
            self._batch_queues[feature.name] = queue
        return self._batch_queues[feature.name]
