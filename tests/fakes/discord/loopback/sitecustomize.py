"""Point an unmodified discord.py bot at the fake server named by FAKE_DISCORD_ADDRESS (127.0.0.1:PORT).

Python imports this file at start-up when its directory is on PYTHONPATH. The interpreter flags
-E, -I and -S skip it, so always give the bot under test a made-up token.
"""

import ipaddress
import os
import sys


def _redirect_client(address: str) -> None:
    host, _, port = address.rpartition(":")
    if not ipaddress.IPv4Address(host).is_loopback or not 0 < int(port) < 65536:
        raise ValueError("expected a loopback address such as 127.0.0.1:8123")

    from discord.gateway import DiscordWebSocket
    from discord.http import Route
    from yarl import URL

    # Assigning to an attribute that discord.py has renamed would succeed and redirect nothing.
    if not hasattr(Route, "BASE") or not hasattr(DiscordWebSocket, "DEFAULT_GATEWAY"):
        raise AttributeError("discord.py no longer has Route.BASE or DEFAULT_GATEWAY")
    Route.BASE = f"http://{address}/api/v10"
    DiscordWebSocket.DEFAULT_GATEWAY = URL(f"ws://{address}/gateway")
    if not Route("GET", "/users/@me").url.startswith(f"http://{address}/"):
        raise RuntimeError("discord.py ignored Route.BASE")


if "FAKE_DISCORD_ADDRESS" in os.environ:
    try:
        _redirect_client(os.environ["FAKE_DISCORD_ADDRESS"])
    except Exception as error:
        print(f"FAKE_DISCORD_ADDRESS: cannot redirect discord.py: {error!r}", file=sys.stderr, flush=True)
        # Python only warns about an exception here, and the bot would go on to the real Discord.
        os._exit(78)
