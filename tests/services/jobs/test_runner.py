import asyncio
from datetime import timedelta

import pytest

from common.errors import UserError
from services.jobs import runner
from services.jobs.repository import JobRepository
from tests.support.waiting import wait_until


def run_echo_job(request: str, report_progress: object) -> str:
    raise NotImplementedError


async def ignore_progress(fraction, step):
    pass


@pytest.fixture
def release_event(monkeypatch):
    """Replaces the child process with a coroutine that returns its request once the event is set."""
    event = asyncio.Event()

    async def run_in_child(name, encoded_request, report_progress):
        await event.wait()
        return encoded_request

    monkeypatch.setattr(runner, "run_in_child", run_in_child)
    monkeypatch.setattr(runner, "HEARTBEAT_INTERVAL_SECONDS", 0.05)
    return event


async def test_exclusive_key_of_a_killed_process_is_taken_over(services, release_event, monkeypatch):
    monkeypatch.setattr(runner, "HEARTBEAT_TIMEOUT", timedelta(seconds=0.3))
    await JobRepository(services.database).add_job("orphan", "A retrain")
    release_event.set()
    assert await services.jobs.run_job(run_echo_job, "done", ignore_progress, exclusive="A retrain") == "done"


async def test_exclusive_key_of_a_live_job_is_respected(services, release_event):
    first = asyncio.create_task(
        services.jobs.run_job(run_echo_job, "a", ignore_progress, exclusive="A retrain")
    )
    await wait_until(lambda: services.jobs.find_job_id("A retrain"))
    with pytest.raises(UserError, match="A retrain is already running"):
        await services.jobs.run_job(run_echo_job, "b", ignore_progress, exclusive="A retrain")
    release_event.set()
    assert await first == "a"
