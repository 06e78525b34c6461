import asyncio
from dataclasses import replace

from services.container import open_services
from tests.support.waiting import wait_until

SERVER_ID = "test:1"


def disable_command(name):
    return lambda settings: replace(settings, disabled_commands=settings.disabled_commands | {name})


async def test_updates_and_deletions_reach_other_processes(services, settings):
    async with open_services(settings) as other:
        first, second = services.server_settings, other.server_settings
        assert not (await second.get_settings(SERVER_ID)).disabled_commands
        await asyncio.gather(
            *(
                service.update_settings(SERVER_ID, disable_command(name))
                for service, name in ((first, "a"), (second, "b"))
            )
        )
        await first.update_settings(SERVER_ID, disable_command("c"))
        await wait_until(lambda: second.get_cached_settings(SERVER_ID).disabled_commands == {"a", "b", "c"})
        await first.delete_settings(SERVER_ID)
        await wait_until(lambda: not second.get_cached_settings(SERVER_ID).disabled_commands)
