import asyncio
import socket
from dataclasses import replace

import pytest

from common.errors import UnsupportedError, UserError
from common.ids import LOCAL_ID
from tests.support.waiting import wait_until
from tests.support.web_server import build_runtime, run_web_adapter


async def test_connect_reports_a_port_in_use(services):
    with socket.create_server(("127.0.0.1", 0)) as listening_socket:
        port = listening_socket.getsockname()[1]
        with pytest.raises(UserError, match=f"Port {port} is in use.*PIZZABOT_PORT"):
            async with run_web_adapter(build_runtime(services, port=port)):
                pass


async def test_shutdown_completes_requests_in_flight_and_rejects_new_ones(client, web_runtime, stub_commands):
    request = asyncio.create_task(client.post("/api/commands/wait", json={}))
    await wait_until(lambda: stub_commands.started_count)
    drain_task = asyncio.create_task(web_runtime.requests.drain_requests(60))
    assert (await client.post("/api/messages", json={"message": {"id": "1", "text": "hi"}})).status == 503
    stub_commands.release_event.set()
    await drain_task
    assert (await request).status == 200


async def test_food_listener_is_enabled_only_on_the_first_start(services):
    repository = services.server_settings
    async with run_web_adapter(build_runtime(services)):
        assert (await repository.get_settings(LOCAL_ID)).listeners == {LOCAL_ID: {"food"}}
    await repository.update_settings(LOCAL_ID, lambda old: replace(old, listeners={LOCAL_ID: frozenset()}))
    async with run_web_adapter(build_runtime(services)):
        assert not (await repository.get_settings(LOCAL_ID)).listeners.get(LOCAL_ID)


async def test_background_context_never_reports_a_message_as_deleted(adapter):
    context = await adapter.build_context(LOCAL_ID, "web:visitor-1")
    with pytest.raises(UnsupportedError):
        await context.channel.fetch_message("1")


async def test_api_reports_a_wrong_path_or_method_as_json(client):
    assert await (await client.get("/api/nowhere")).json() == {"error": "Not Found."}
    response = await client.get("/api/analyses/topics")
    assert (response.status, response.headers["Allow"]) == (405, "POST")
