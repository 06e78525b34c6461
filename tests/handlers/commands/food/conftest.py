from datetime import UTC, datetime

import pytest

from handlers.commands.registry import REGISTRY
from handlers.core.runtime import Runtime
from services.container import open_services
from services.settings import Settings
from tests.support.board import EVENTS, GENERAL, MANAGER, STAFF, BoardDriver


@pytest.fixture(scope="module")
async def board_services(tmp_path_factory):
    settings = Settings(
        _env_file=None, data_dir=tmp_path_factory.mktemp("board"), REDIS_URL=None, DATABASE_URL=None
    )
    async with open_services(settings) as services:
        yield services


@pytest.fixture
async def board(board_services, time_machine):
    """Three watched channels in Chicago, on Wednesday 3 March 2027 at 10:00. DST begins on the 14th."""
    time_machine.move_to(datetime(2027, 3, 3, 16, tzinfo=UTC))
    driver = BoardDriver(Runtime(board_services, REGISTRY))
    await driver.run_command("settings.zone", MANAGER, zone="Chicago")
    chosen = [f"+{channel_id}" for channel_id in (GENERAL, EVENTS, STAFF)]
    await driver.run_command("settings.watch", MANAGER, listener="food", page=0, chosen=chosen)
    yield driver
    for server_id in await board_services.list_server_ids():
        await board_services.delete_server_data(server_id)
