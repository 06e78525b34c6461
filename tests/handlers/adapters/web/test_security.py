import pytest
from aiohttp.test_utils import TestClient, TestServer

from handlers.adapters.web.adapter import WebAdapter
from handlers.adapters.web.identity import SESSION_COOKIE
from tests.support.web_server import build_runtime

HELP = "/api/commands/help"


def build_bearer_header(token):
    return {"Authorization": f"Bearer {token}"}


@pytest.fixture(params=[{"host": "0.0.0.0"}, {"public_url": "https://pizza.example/"}], ids=["host", "proxy"])
async def exposed_client(request, services):
    """The application is configured as exposed, but listens on loopback."""
    application = WebAdapter(build_runtime(services, **request.param)).application
    async with TestClient(TestServer(application)) as test_client:
        yield test_client


async def test_local_server_accepts_only_loopback_host_headers(client):
    for host in ("localhost:8765", "127.0.0.1", "[::1]:8765"):
        assert (await client.get("/api/commands", headers={"Host": host})).status == 200
    for host in ("other.example:8765", "127.0.0.1.other.example", "localhost:port"):
        assert (await client.get("/api/commands", headers={"Host": host})).status == 403


async def test_cross_origin_request_is_rejected_even_with_the_token(operator_client, adapter):
    for origin in ("https://other.example", "null", "http://127.0.0.1:1"):
        response = await operator_client.post(HELP, json={}, headers={"Origin": origin})
        assert response.status == 403
        assert "Access-Control-Allow-Origin" not in response.headers
    assert (await operator_client.post(HELP, json={}, headers={"Origin": adapter.address})).ok


@pytest.mark.parametrize("exposed_client", [{"public_url": "https://pizza.example/"}], indirect=True)
async def test_public_origin_is_accepted_when_a_proxy_rewrites_host(exposed_client, services):
    headers = {"Origin": "https://pizza.example"} | build_bearer_header(services.admin_token)
    assert (await exposed_client.post(HELP, json={}, headers=headers)).ok


async def test_form_content_type_is_rejected(client):
    assert (await client.post(HELP, data="{}", headers={"Content-Type": "text/plain"})).status == 415


async def test_exposed_server_requires_the_token_except_on_public_routes(exposed_client):
    open_paths = set()
    for route in exposed_client.app.router.routes():
        path = route.resource.canonical.replace("{id}", "1").replace("{", "").replace("}", "")
        if (await exposed_client.request(route.method, path, allow_redirects=False)).status != 401:
            open_paths.add(path if path.startswith("/api/") else path.split("/")[1])
    assert open_paths == {"static", "/api/session", "sign-in", "healthz", "readyz", "board"}


async def test_exposed_server_accepts_only_valid_credentials(exposed_client, services):
    invalid_headers = [build_bearer_header(token) for token in ("wrong", "", "pässword")]
    invalid_headers += [{"Cookie": f"{SESSION_COOKIE}={value}"} for value in ("wrong", "", "9999999999.00")]
    for headers in invalid_headers:
        assert (await exposed_client.post(HELP, json={}, headers=headers)).status == 401
    assert (await exposed_client.post(HELP, json={}, headers=build_bearer_header(services.admin_token))).ok


async def test_forwarded_request_requires_the_token(client):
    assert (await client.get("/", headers={"X-Forwarded-For": "192.0.2.1"})).status == 401


async def test_every_response_has_a_strict_content_security_policy(client):
    for path in ("/", "/chat/main.js", "/api/commands", "/nowhere"):
        headers = (await client.get(path)).headers
        assert "default-src 'none'" in headers["Content-Security-Policy"]
        assert "unsafe" not in headers["Content-Security-Policy"]
        assert headers["X-Content-Type-Options"] == "nosniff"
