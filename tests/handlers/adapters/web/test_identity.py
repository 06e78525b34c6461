"""Visitors are separate users, and only the operator's session changes settings."""

from pydantic import SecretStr

from common.ids import LOCAL_ID
from handlers.adapters.web.identity import SESSION_COOKIE, Authenticator
from handlers.core.cards import Card
from tests.support.web_server import build_runtime

ANNOUNCEMENT = {"id": "m1", "text": "Leftover pizza in Room 204, help yourselves!"}


async def run_command(client, name, **arguments):
    return await client.post(f"/api/commands/{name}", json={"arguments": arguments})


async def is_operator(client):
    return (await (await client.get("/api/commands")).json())["operator"]


async def test_visitor_cannot_change_settings_or_another_visitors_listing(create_client, services):
    poster, stranger = create_client(), create_client()
    await poster.post("/api/messages", json={"message": ANNOUNCEMENT})
    listings = await services.board.list_active_listings(LOCAL_ID)
    (listing,) = listings
    author_id = listing.origin.author_id

    for name in ("settings", "food publish", "admin models"):
        assert (await run_command(stranger, name)).status == 403
    assert (await run_command(stranger, "settings.zone", zone="Paris")).status == 403
    assert (await run_command(stranger, "food.not_food", listing_id=listing.id)).status == 403
    assert (await run_command(stranger, "privacy.delete")).ok
    await stranger.put("/api/messages", json={"message": ANNOUNCEMENT | {"text": "never mind"}})
    await stranger.delete("/api/messages/m1")
    for author in (author_id.removeprefix("web:"), "local"):
        reply = {"id": "m2", "text": "cancelled, sorry", "reply_to": "m1", "author": author}
        body = {"message": reply, "history": [ANNOUNCEMENT | {"author": author}]}
        assert (await stranger.post("/api/messages", json=body)).ok
    assert await services.board.list_active_listings(LOCAL_ID) == listings
    assert "Room 204" in await (await run_command(stranger, "food list")).text()

    await run_command(poster, "privacy.delete")
    assert await services.board.list_active_listings(LOCAL_ID) == []


async def test_author_field_never_yields_another_users_id(client, stub_commands):
    await client.post("/api/messages", json={"message": ANNOUNCEMENT | {"author": "local"}})
    ((_, message),) = stub_commands.received_events
    assert message.author_id.startswith("web:visitor-")


async def test_browser_keeps_its_messages_and_data_after_signing_in(client, services):
    await client.post("/api/messages", json={"message": ANNOUNCEMENT})
    await run_command(client, "food add", food="bagels", place="Lobby")
    await client.post("/api/session", json={"token": services.admin_token})
    await client.delete("/api/messages/m1")
    assert len(await services.board.list_active_listings(LOCAL_ID)) == 1
    await run_command(client, "privacy.delete")
    assert await services.board.list_active_listings(LOCAL_ID) == []


async def test_client_time_zone_applies_without_changing_the_servers(client, services):
    line = "/food add bagels when: tomorrow 5pm place: Lobby"
    await client.post("/api/commands", json={"line": line, "time_zone": "Asia/Tokyo"})
    (listing,) = await services.board.list_active_listings(LOCAL_ID)
    assert listing.details.start.utctimetuple().tm_hour == 8
    assert (await services.server_settings.get_settings(LOCAL_ID)).time_zone is None
    assert (await client.post("/api/commands", json={"line": line, "time_zone": "../No/Zone"})).ok


async def test_session_starts_with_the_token_and_ends_on_sign_out(client, services):
    assert (await client.post("/api/session", json={"token": "wrong"})).status == 403
    assert not await is_operator(client)
    response = await client.post("/api/session", json={"token": services.admin_token})
    cookie = response.cookies[SESSION_COOKIE]
    assert (cookie["httponly"], cookie["samesite"]) == (True, "Lax")
    assert services.admin_token not in cookie.value
    assert (await run_command(client, "settings")).ok
    await client.delete("/api/session")
    assert (await run_command(client, "settings")).status == 403


def test_session_and_sign_in_code_expire(services, monkeypatch):
    generated = Authenticator(services)
    configured = Authenticator(build_runtime(services, admin_token=SecretStr("configured")).services)
    assert configured.is_valid_code(configured.sign_in_code)
    assert not configured.is_valid_session(generated.create_session())
    monkeypatch.setattr("handlers.adapters.web.identity.SIGN_IN_CODE_TTL_SECONDS", -1)
    monkeypatch.setattr("handlers.adapters.web.identity.SESSION_TTL_SECONDS", -1)
    assert generated.is_valid_code(generated.sign_in_code)
    assert not configured.is_valid_code(configured.sign_in_code)
    assert not generated.is_valid_session(generated.create_session())


async def test_inbox_serves_a_direct_message_to_its_recipient_until_acknowledged(
    adapter, client, operator_client
):
    async def fetch_inbox(session):
        return (await (await session.get("/api/inbox")).json())["messages"]

    for _ in range(2):
        await adapter.send_direct_message(LOCAL_ID, Card("Reminder"), "same key")
    (message,) = await fetch_inbox(operator_client)
    assert (message["card"]["title"], await fetch_inbox(client)) == ("Reminder", [])
    await client.delete(f"/api/inbox/{message['id']}")
    assert await fetch_inbox(operator_client) == [message]
    await operator_client.delete(f"/api/inbox/{message['id']}")
    assert await fetch_inbox(operator_client) == []
