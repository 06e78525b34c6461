from types import SimpleNamespace

import aiohttp
import discord
import pytest

from common.errors import TransientError, UserError
from handlers.adapters.discord.errors import translate_discord_errors
from handlers.core.platform import MessageNotFoundError


def build_error(error_type, status, code):
    return error_type(SimpleNamespace(status=status, reason=""), {"code": code, "message": ""})


@pytest.mark.parametrize(
    ("error", "expected_type"),
    [
        (build_error(discord.HTTPException, 400, 40003), TransientError),
        (build_error(discord.DiscordServerError, 502, 0), TransientError),
        (aiohttp.ClientConnectionError(), TransientError),
        (build_error(discord.HTTPException, 400, 50083), UserError),
        (build_error(discord.HTTPException, 400, 180000), UserError),
        (build_error(discord.Forbidden, 403, 50001), UserError),
        (build_error(discord.NotFound, 404, 10008), MessageNotFoundError),
        (build_error(discord.HTTPException, 400, 50035), discord.HTTPException),
    ],
)
def test_api_error_is_classified(error, expected_type):
    with pytest.raises(expected_type) as raised, translate_discord_errors("react", "Add Reactions"):
        raise error
    assert type(raised.value) is expected_type
