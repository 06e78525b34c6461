from dataclasses import replace

import pytest

from common.ids import LOCAL_ID
from handlers.adapters.web.conversation import MAX_HISTORY


def build_history(count):
    return [{"id": str(number), "text": f"line {number}"} for number in range(count)]


async def send_message(client, method="POST", history=(), **message):
    body = {"message": {"id": "m1"} | message, "history": list(history)}
    return await (await client.request(method, "/api/messages", json=body)).json()


async def test_listener_actions_are_returned_as_events(client, stub_commands):
    reaction, posted = (await send_message(client, text="pizza and..."))["events"]
    assert (reaction["type"], reaction["to"], reaction["emoji"]) == ("Reaction", "m1", "🍕")
    assert (posted["type"], posted["card"]["title"], posted["remove_after"]) == ("Posted", "Go on?", 120)


async def test_listeners_receive_edits_and_deletions(client, stub_commands):
    await send_message(client, "PUT", text="changed")
    await client.delete("/api/messages/m1")
    (kind, edited), deleted = stub_commands.received_events
    assert (kind, edited.text, deleted) == ("edited", "changed", ("deleted", "m1"))


async def test_disabled_listener_receives_no_message(client, services, stub_commands):
    await services.server_settings.update_settings(LOCAL_ID, lambda old: replace(old, listeners={}))
    assert (await send_message(client, text="pizza"))["events"] == stub_commands.received_events == []


async def test_message_lookup_uses_only_the_request_history(client, stub_commands):
    assert (await send_message(client, text="yes", reply_to="0", history=build_history(1)))["problems"] == []
    assert "no longer" in (await send_message(client, text="yes", reply_to="0"))["problems"][0]


async def test_history_returns_the_newest_messages_oldest_first(client, adapter, stub_commands):
    response = await client.post(
        "/api/commands/recall", json={"arguments": {"limit": 2}, "history": build_history(5)}
    )
    links = (await response.json())["cards"][0]["text"]
    assert [(link["text"], link["url"]) for link in links] == [
        (f"line {number}", f"{adapter.address}/#message-{number}") for number in (3, 4)
    ]


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ({"message": {"id": "1", "text": "a" * 6001}}, 413),
        ({"message": {"id": "1", "text": "a"}, "history": build_history(MAX_HISTORY + 1)}, 413),
        ({"message": {"id": "1)](x", "text": "a"}}, 400),
        ({"message": {"id": "1", "text": "a", "sent_at": "2027-01-05T12:00"}}, 400),
        ({"message": {"id": "1", "text": "a", "sent_at": "9999-12-31T23:59Z"}}, 400),
        ({"text": "a"}, 400),
    ],
)
async def test_invalid_message_is_rejected(client, stub_commands, body, status):
    assert (await client.post("/api/messages", json=body)).status == status
    assert stub_commands.received_events == []
