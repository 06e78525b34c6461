import pytest

from tests.contract.drivers import DiscordDriver
from tests.contract.scenarios import AdapterContract


@pytest.fixture
def driver(shared_bot, discord):
    return DiscordDriver(shared_bot)


class TestDiscordContract(AdapterContract):
    pass
