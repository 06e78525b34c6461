import re

import pytest
from hypothesis import settings as hypothesis_settings

from handlers.commands.registry import REGISTRY
from handlers.core.runtime import Runtime
from services.container import open_services
from services.settings import Settings
from tests.fakes.discord.server import FakeDiscordServer
from tests.support.chat import Chat
from tests.support.platforms import run_multiplatform_bot
from tests.support.process import BotProcess
from tests.support.servers import PostgresServer, RedisServer

pytest.register_assert_rewrite("tests.contract.scenarios")
hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60
)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _clear_account_settings(monkeypatch):
    for name in (
        "DISCORD_TOKEN",
        "TELEGRAM_TOKEN",
        "SLACK_BOT_TOKEN",
        "SLACK_APP_TOKEN",
        "REDIS_URL",
        "DATABASE_URL",
    ):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def settings(tmp_path):
    return Settings(_env_file=None, data_dir=tmp_path / "data")


@pytest.fixture
async def services(settings):
    async with open_services(settings) as opened:
        yield opened


@pytest.fixture
def runtime(services):
    return Runtime(services, REGISTRY)


@pytest.fixture
def chat(runtime):
    return Chat(runtime)


@pytest.fixture
def redis_server():
    with RedisServer() as server:
        yield server


@pytest.fixture
def postgres_server():
    with PostgresServer() as server:
        yield server


@pytest.fixture
async def fake_discord():
    """A fake Discord server without a bot, for a test that starts its own."""
    async with FakeDiscordServer() as discord:
        yield discord
    assert discord.list_violations() == []


@pytest.fixture(scope="session")
async def shared_bot(tmp_path_factory):
    async with FakeDiscordServer() as discord, BotProcess(tmp_path_factory.mktemp("bot"), discord) as bot:
        yield bot


@pytest.fixture
def discord(shared_bot):
    """The fake Discord server of the shared bot. Restore any setting that the test changes."""
    log_offset = len(shared_bot.output)
    shared_bot.discord.rest.messages.clear()
    yield shared_bot.discord
    assert shared_bot.discord.list_violations() == []
    assert not re.search("Traceback| ERROR ", shared_bot.output[log_offset:])


@pytest.fixture(scope="session")
async def multiplatform_bot(tmp_path_factory):
    async with run_multiplatform_bot(tmp_path_factory.mktemp("platforms")) as bot:
        yield bot


@pytest.fixture
def telegram(multiplatform_bot):
    """The fake Telegram server of the multi-platform bot, with a new group."""
    log_offset = len(multiplatform_bot.output)
    multiplatform_bot.telegram.create_group()
    yield multiplatform_bot.telegram
    assert multiplatform_bot.telegram.list_violations() == []
    assert not re.search("Traceback| ERROR ", multiplatform_bot.output[log_offset:])


@pytest.fixture
def slack(multiplatform_bot):
    """The fake Slack server of the multi-platform bot, with a new channel."""
    log_offset = len(multiplatform_bot.output)
    multiplatform_bot.slack.create_channel()
    yield multiplatform_bot.slack
    assert multiplatform_bot.slack.list_violations() == []
    assert not re.search("Traceback| ERROR ", multiplatform_bot.output[log_offset:])
