from dataclasses import replace
from datetime import date

from handlers.core.server_lifecycle import move_server_data


async def test_repeated_move_keeps_moved_settings(runtime):
    service, arguments = runtime.services.server_settings, ("test:1", "test:2", {"test:1": "test:2"})
    await service.update_settings("test:1", lambda old: old.set_listeners("test:1", frozenset({"food"})))
    await move_server_data(runtime, *arguments)
    await service.update_settings("test:1", lambda old: replace(old, missing_since=date(2030, 1, 1)))
    await move_server_data(runtime, *arguments)
    assert (await service.get_settings("test:2")).listeners == {"test:2": {"food"}}
    assert await runtime.services.list_server_ids() == {"test:2"}
