"""The analyzer with a real model, alone and with a real Redis."""

import asyncio
import signal
from contextlib import asynccontextmanager

import pytest
from pydantic import SecretStr
from redis import Redis

from common.errors import OverloadedError
from models.features import TOPICS
from nlp.topics.types import TopicsQuery
from services.inference import batch_queue
from services.inference.analyzer import Analyzer
from services.inference.model_registry import ModelRegistry
from services.inference.requester import attribute_work
from services.settings import Settings
from tests.support.servers import start_delaying_proxy
from tests.support.waiting import wait_until

QUERY = TopicsQuery("the goalkeeper saved two penalties on Saturday")


@pytest.fixture(scope="module")
async def open_analyzer():
    """Each analyzer has its own local cache, like a separate process."""
    settings = Settings(_env_file=None)
    models = ModelRegistry(settings)
    await models.get_model(TOPICS)

    @asynccontextmanager
    async def open_instance(redis_url=None, **overrides):
        overrides["redis_url"] = redis_url and SecretStr(redis_url)
        analyzer = Analyzer(settings.model_copy(update=overrides), models)
        await analyzer.connect_cache()
        yield analyzer
        await analyzer.close()

    return open_instance


def count_computed(analyzer):
    return analyzer.get_queue_stats()["topics"].computed_count


def start_long_queries(analyzer, count):
    with attribute_work("test:heavy", "test:server"):
        queries = (TopicsQuery(f"match {index} went to extra time. " * 100) for index in range(count))
        return [asyncio.create_task(analyzer.analyze_query(TOPICS, query)) for query in queries]


async def test_identical_queries_are_computed_once(open_analyzer):
    async with open_analyzer() as analyzer:
        results = await asyncio.gather(*(analyzer.analyze_query(TOPICS, QUERY) for _ in range(50)))
        assert results == [await analyzer.analyze_query(TOPICS, QUERY)] * 50
        assert count_computed(analyzer) == 1


async def test_local_cache_is_bounded(open_analyzer):
    async with open_analyzer(cache_entries=2) as analyzer:
        for text in ("one goal", "two goals", "three goals", "one goal"):
            await analyzer.analyze_query(TOPICS, TopicsQuery(text))
        assert count_computed(analyzer) == 4


async def test_full_queue_rejects_queries(open_analyzer, monkeypatch):
    monkeypatch.setattr(batch_queue, "MAX_QUEUED", 3)
    async with open_analyzer() as analyzer:
        calls = (analyzer.analyze_query(TOPICS, TopicsQuery(f"{index} goals")) for index in range(5))
        outcomes = await asyncio.gather(*calls, return_exceptions=True)
    assert [isinstance(outcome, OverloadedError) for outcome in outcomes] == [False] * 3 + [True] * 2


async def test_short_query_overtakes_a_backlog_and_abandoned_queries_are_dropped(open_analyzer):
    async with open_analyzer() as analyzer:
        tasks = start_long_queries(analyzer, 80)
        await tasks[0]
        with attribute_work("test:light", "test:server"):
            await analyzer.analyze_query(TOPICS, QUERY)
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
    assert count_computed(analyzer) <= 4 * batch_queue.MAX_THREADS


async def test_redis_shares_results_that_expire_and_contain_no_text(open_analyzer, redis_server):
    async with open_analyzer(redis_server.url) as first:
        result = await first.analyze_query(TOPICS, QUERY)
    async with open_analyzer(redis_server.url) as second:
        assert await second.analyze_query(TOPICS, QUERY) == result
        assert count_computed(second) == 0
    with Redis.from_url(redis_server.url) as redis:
        (key,) = redis.keys()
        assert 0 < redis.ttl(key) <= 3600
        assert b"goalkeeper" not in key + redis.get(key)


async def test_distant_redis_serves_hits(open_analyzer, redis_server):
    async with start_delaying_proxy(redis_server.port, 0.12) as port:
        for expected_count in (1, 0):
            async with open_analyzer(f"redis://127.0.0.1:{port}") as analyzer:
                await analyzer.analyze_query(TOPICS, QUERY)
            assert count_computed(analyzer) == expected_count


@pytest.mark.parametrize("corrupt_value", [b"\xff\x00", b"{}", b'{"weights": "soup"}'])
async def test_corrupt_value_is_recomputed_and_overwritten(open_analyzer, redis_server, corrupt_value):
    async with open_analyzer(redis_server.url) as first:
        result = await first.analyze_query(TOPICS, QUERY)
    with Redis.from_url(redis_server.url) as redis:
        (key,) = redis.keys()
        redis.set(key, corrupt_value)
        async with open_analyzer(redis_server.url) as second:
            assert await second.analyze_query(TOPICS, QUERY) == result
        assert redis.get(key) != corrupt_value


async def test_analyzer_bypasses_unresponsive_redis_until_ping_succeeds(open_analyzer, redis_server):
    async with open_analyzer(redis_server.url) as analyzer:
        redis_server.process.send_signal(signal.SIGSTOP)
        assert await analyzer.analyze_query(TOPICS, QUERY)
        assert analyzer.redis_available is False
        redis_server.process.send_signal(signal.SIGCONT)
        await wait_until(lambda: analyzer.redis_available)
