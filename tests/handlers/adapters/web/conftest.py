from contextlib import AsyncExitStack

import aiohttp
import pytest

from tests.support.stub_commands import StubCommands
from tests.support.web_server import build_runtime, run_web_adapter


@pytest.fixture
def stub_commands(monkeypatch):
    return StubCommands().install_stubs(monkeypatch)


@pytest.fixture
def web_runtime(services):
    return build_runtime(services)


@pytest.fixture
async def adapter(web_runtime):
    async with run_web_adapter(web_runtime) as connected_adapter:
        yield connected_adapter


@pytest.fixture
async def create_client(adapter):
    """Each client has its own cookie jar, like a separate browser."""
    async with AsyncExitStack() as stack:

        def create_session(**options):
            cookie_jar = aiohttp.CookieJar(unsafe=True)  # accepts cookies from an IP address
            session = aiohttp.ClientSession(adapter.address, cookie_jar=cookie_jar, **options)
            stack.push_async_callback(session.close)
            return session

        yield create_session


@pytest.fixture
async def client(create_client):
    return create_client()


@pytest.fixture
async def operator_client(create_client, services):
    return create_client(headers={"Authorization": f"Bearer {services.admin_token}"})
