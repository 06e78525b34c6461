import asyncio
import base64
import io
import json
from dataclasses import replace

import pytest

from common.ids import LOCAL_ID
from handlers.adapters.web.security import MAX_IN_FLIGHT
from handlers.core.messages import MAX_UPLOAD_BYTES
from tests.support.waiting import wait_until

pytestmark = pytest.mark.usefixtures("stub_commands")
STREAM_HEADERS = {"Accept": "application/x-ndjson"}


async def run_command(client, name, **body):
    return await (await client.post(f"/api/commands/{name}", json=body)).json()


async def fetch_catalog(client):
    return {entry["name"]: entry for entry in (await (await client.get("/api/commands")).json())["commands"]}


async def test_catalog_describes_typed_options(client):
    commands = await fetch_catalog(client)
    assert "settings.zone" not in commands
    options = [
        (
            option["name"],
            option["kind"],
            option["required"],
            option["choices"],
            option["maximum"],
            option["suggests"],
        )
        for option in commands["order"]["options"]
    ]
    assert options == [
        ("size", "string", True, ["small", "large"], None, False),
        ("topping", "string", False, [], None, True),
        ("slices", "integer", False, [], 12, False),
        ("hot", "boolean", False, [], None, False),
        ("menu", "file", False, [], None, False),
    ]
    assert "sentiment" in commands["admin rollback"]["options"][0]["choices"]


async def test_disabled_command_is_neither_listed_nor_run(client, services):
    await services.server_settings.update_settings(
        LOCAL_ID, lambda old: replace(old, disabled_commands=frozenset({"next"}))
    )
    assert {"topics", "next"} & (await fetch_catalog(client)).keys() == {"topics"}
    assert (await client.post("/api/commands/next", json={})).status == 403
    assert (await (await client.post("/api/completions", json={"text": "I want "})).json())["words"] == []


async def test_card_is_serialized_with_type_keys(client):
    (card,) = (await run_command(client, "showcase", arguments={"text": "é<b>"}))["cards"]
    assert card["quote"][0] == {"type": "Mark", "text": "é<b>", "tone": "good"}
    assert card["text"][-1] == {"type": "Time", "at": "2031-03-04T17:30:00+00:00", "style": "full"}
    assert base64.b64decode(card["download"]["content"]).decode() == "é<b>"
    assert card["controls"][0]["call"]["arguments"] == {"first": "one two"}


async def test_suggestions_match_the_typed_prefix(client):
    result = await run_command(client, "order/suggestions", option="topping", typed="o")
    assert result == {"suggestions": ["olive", "onion"]}


@pytest.mark.parametrize("name", ["../../menu.csv", "C:\\files\\menu.csv"])
async def test_upload_name_is_stripped_of_directories(client, name):
    uploads = {"menu": {"name": name, "content": base64.b64encode(b"\xff\x00").decode()}}
    result = await run_command(client, "order", arguments={"size": "small"}, uploads=uploads)
    assert result["cards"][0]["text"].endswith("('menu.csv', b'\\xff\\x00')")


@pytest.mark.parametrize("size", [MAX_UPLOAD_BYTES + 1, MAX_UPLOAD_BYTES * 2])
async def test_oversized_upload_is_rejected(client, size):
    uploads = {"menu": {"name": "menu.csv", "content": base64.b64encode(bytes(size)).decode()}}
    body = io.BytesIO(json.dumps({"arguments": {"size": "small"}, "uploads": uploads}).encode())
    response = await client.post(
        "/api/commands/order", data=body, headers={"Content-Type": "application/json"}
    )
    assert response.status == 413


@pytest.mark.parametrize(
    ("kind", "status", "retry_after"),
    [("user", 400, None), ("limited", 429, "3"), ("overloaded", 503, "1"), ("unexpected", 500, None)],
)
async def test_error_maps_to_its_status(client, kind, status, retry_after):
    response = await client.post(
        "/api/commands/fail", json={"arguments": {"kind": kind}}, headers=STREAM_HEADERS
    )
    assert (response.status, response.headers.get("Retry-After")) == (status, retry_after)
    assert "secret" not in (await response.json())["error"]


async def test_unknown_command_returns_404(client):
    assert (await client.post("/api/commands/calzone", json={})).status == 404


async def test_command_line_is_parsed_and_merged_with_arguments(client):
    body = {"line": " /order large extra cheese slices: 3", "arguments": {"hot": "yes"}}
    result = await (await client.post("/api/commands", json=body)).json()
    assert result["cards"][0]["text"] == "large extra cheese 3 True None"
    response = await client.post("/api/commands", json={"line": "/calzone"})
    assert response.status == 400
    assert "Unknown command" in (await response.json())["error"]


async def test_disconnect_cancels_only_read_only_commands(client, stub_commands):
    for count, name in enumerate(("wait", "next.wait"), 1):
        task = asyncio.create_task(run_command(client, name))
        await wait_until(lambda count=count: stub_commands.started_count == count)
        task.cancel()
    await wait_until(lambda: stub_commands.exited_count)
    stub_commands.release_event.set()
    await wait_until(lambda: stub_commands.exited_count == 2)
    assert stub_commands.completed_count == 1


async def test_progress_arrives_while_the_command_runs(client, stub_commands):
    response = await client.post("/api/commands/job", json={}, headers=STREAM_HEADERS)
    assert json.loads(await response.content.readline())["progress"]["meter"]["value"] == 0.4
    stub_commands.release_event.set()
    assert json.loads(await response.content.read())["cards"][0]["title"] == "Baked"


async def test_cancellation_ends_the_stream_with_a_flag(client):
    response = await client.post("/api/commands/job", json={}, headers=STREAM_HEADERS)
    await run_command(client, "cancel")
    last_line = json.loads((await response.text()).splitlines()[-1])
    assert last_line == {
        "error": "The job was cancelled, and changed nothing.",
        "status": 400,
        "cancelled": True,
    }


async def test_progress_is_omitted_without_the_accept_header(client, stub_commands):
    stub_commands.release_event.set()
    assert (await run_command(client, "job"))["cards"][0]["title"] == "Baked"


async def test_requests_over_the_in_flight_limit_are_rejected(client, stub_commands):
    tasks = [asyncio.create_task(run_command(client, "wait")) for _ in range(MAX_IN_FLIGHT)]
    await wait_until(lambda: stub_commands.started_count == MAX_IN_FLIGHT)
    rejected, page = await client.get("/api/commands"), await client.get("/")
    stub_commands.release_event.set()
    assert (rejected.status, rejected.headers["Retry-After"], page.status) == (429, "1", 200)
    assert all("cards" in result for result in await asyncio.gather(*tasks))
    assert (await client.get("/api/commands")).ok
