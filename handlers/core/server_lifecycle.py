"""Moves or deletes a server's data when its platform changes its id or removes the bot."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from datetime import date, timedelta
from functools import partial

from common.ids import get_platform
from handlers.core.runtime import Runtime
from services.container import Services
from services.servers.settings import ServerSettings

CLEANUP_INTERVAL_SECONDS = 6 * 3600
# Starting once with another bot's token makes every server appear missing, so deletion is delayed.
RETENTION_PERIOD = timedelta(days=14)


async def move_server_data(
    runtime: Runtime, old_id: str, new_id: str, channel_ids: Mapping[str, str]
) -> None:
    """Give the data of server `old_id` to `new_id`, and map `channel_ids`. Idempotent."""
    service = runtime.services.server_settings
    # A clean-up can mark the old id as missing after it has moved; that must not replace the moved settings.
    settings = replace(await service.get_settings(old_id), missing_since=None)
    if settings != ServerSettings():
        listeners = {channel_ids.get(key, key): names for key, names in settings.listeners.items()}
        await service.update_settings(new_id, lambda _: replace(settings, listeners=listeners))
    await runtime.services.board.move_server_data(old_id, new_id, channel_ids)
    if old_id != new_id:
        await service.delete_settings(old_id)
        runtime.message_buffer.delete_server_messages(old_id)


async def delete_server_data(runtime: Runtime, server_id: str) -> None:
    """Delete everything that is stored or buffered for the server."""
    await runtime.services.server_settings.delete_settings(server_id)  # first, which stops its listeners
    await runtime.services.delete_server_data(server_id)
    runtime.message_buffer.delete_server_messages(server_id)


async def purge_removed_servers(
    services: Services, platform: str, is_member: Callable[[str], Awaitable[bool | None]], today: date
) -> None:
    """Delete the data of servers that removed the bot while it was offline, after `RETENTION_PERIOD`.

    `is_member` receives a server id, and returns None if this process cannot determine the answer.
    """
    for server_id in await services.list_server_ids():
        if get_platform(server_id) != platform or (is_present := await is_member(server_id)) is None:
            continue
        previous_date = (await services.server_settings.get_settings(server_id)).missing_since
        missing_since = None if is_present else previous_date or today
        if missing_since and today - missing_since >= RETENTION_PERIOD:
            await services.delete_server_data(server_id)
        elif missing_since != previous_date:
            await services.server_settings.update_settings(
                server_id, partial(_set_missing_since, missing_since)
            )


def _set_missing_since(missing_since: date | None, settings: ServerSettings) -> ServerSettings:
    return replace(settings, missing_since=missing_since)
