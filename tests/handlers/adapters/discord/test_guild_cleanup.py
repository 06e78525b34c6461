from dataclasses import replace
from datetime import date, timedelta

from handlers.adapters.discord.guild_cleanup import purge_removed_guilds
from handlers.core.server_lifecycle import RETENTION_PERIOD

TODAY = date(2030, 5, 1)


async def test_only_an_own_guild_that_stays_missing_is_purged(services):
    present, removed, returning, other_shard = "discord:2", "discord:4", "discord:6", "discord:7"
    retained = {present, returning, other_shard, "web:local", "telegram:4"}
    for server_id in (*retained, removed):
        await services.server_settings.update_settings(server_id, lambda old: replace(old, day_first=True))

    for day, guild_ids in [(TODAY, {2}), (TODAY + timedelta(1), {2, 6}), (TODAY + RETENTION_PERIOD, {2})]:
        assert removed in await services.list_server_ids()
        await purge_removed_guilds(services, guild_ids, lambda guild_id: guild_id % 2 == 0, day)

    assert await services.list_server_ids() == retained
