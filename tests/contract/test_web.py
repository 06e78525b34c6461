import pytest

from tests.contract.drivers import WebDriver
from tests.contract.scenarios import AdapterContract


@pytest.fixture
async def driver(shared_bot):
    async with WebDriver.create_session(shared_bot) as session:
        yield WebDriver(shared_bot, session)


class TestWebContract(AdapterContract):
    pass
