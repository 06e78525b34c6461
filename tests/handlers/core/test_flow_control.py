import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handlers.core.flow_control import KeystrokeCoalescer, LookupCache, RateLimiter, RateLimitError


@given(st.lists(st.integers(0, 4), max_size=60), st.integers(1, 5))
def test_rate_limiter_never_exceeds_max_count_in_a_window(gaps, max_count):
    now, start_times = 0, []
    limiter = RateLimiter(max_count, 10, lambda: now)
    for gap in gaps:
        now += gap
        start_times.append(now + limiter.reserve_slot("chat", max_wait_seconds=1000))
    assert all(
        later - earlier >= 10 for earlier, later in zip(start_times, start_times[max_count:], strict=False)
    )


def test_rate_limiter_rejects_long_wait_and_isolates_keys():
    limiter = RateLimiter(5, 1, lambda: 0)
    limiter.pause_key("paused", 30)
    with pytest.raises(RateLimitError, match="30 s"):
        limiter.reserve_slot("paused")
    assert limiter.reserve_slot("other") == 0


async def test_lookup_cache_shares_concurrent_calls_and_retries_failures():
    results = [OSError(), "value"]

    async def fetch_value(key):
        if isinstance(result := results.pop(0), Exception):
            raise result
        return result

    cache = LookupCache(fetch_value, 60)
    with pytest.raises(OSError):  # noqa: PT011
        await cache.get_value(1)
    assert await asyncio.gather(cache.get_value(1), cache.get_value(1)) == ["value", "value"]


async def test_keystroke_coalescer_skips_superseded_keystrokes():
    coalescer = KeystrokeCoalescer()

    async def handle_keystroke():
        async with coalescer.acquire_lock("user") as is_latest:
            await asyncio.sleep(0)
            return is_latest

    assert await asyncio.gather(*(handle_keystroke() for _ in range(4))) == [True, False, False, True]
