"""The Discord implementation of `Adapter`."""

import asyncio
import hashlib
import logging

import discord

from handlers.adapters.discord import PLATFORM
from handlers.adapters.discord.application import Application, fetch_application
from handlers.adapters.discord.client import DiscordClient
from handlers.adapters.discord.errors import translate_discord_errors, translate_login_errors
from handlers.adapters.discord.permissions import parse_snowflake
from handlers.adapters.discord.render import render_cards
from handlers.adapters.discord.settings import DiscordSettings
from handlers.core.adapter import Adapter
from handlers.core.cards import Card
from handlers.core.context import Context
from handlers.core.platform import Capability
from handlers.core.runtime import Runtime

MIN_REMAINING_IDENTIFIES = 100

log = logging.getLogger(__name__)


class DiscordAdapter(Adapter):
    """Owns the gateway client, which can be created only once the application's intents are known."""

    platform = PLATFORM
    capabilities = (
        Capability.HISTORY
        | Capability.MESSAGE_LOOKUP
        | Capability.DELETION_EVENTS
        | Capability.FORMS
        | Capability.ROLES
        | Capability.SCHEDULED_EVENTS
        | Capability.DIRECT_MESSAGES
        | Capability.UPLOADS
        | Capability.CHANNEL_POSTS
    )

    def __init__(self, runtime: Runtime, settings: DiscordSettings) -> None:
        assert settings.token
        self._runtime, self._settings, self._token = runtime, settings, settings.token.get_secret_value()
        self._client: DiscordClient | None = None

    @property
    def is_ready(self) -> bool:
        return self._client is not None and self._client.is_connected

    def create_client(self, application: Application) -> DiscordClient:
        """Create this adapter's client, without connecting it."""
        self._client = DiscordClient(self._runtime, self, self._settings, application)
        return self._client

    async def connect(self) -> None:
        await self.disconnect()  # the client of a failed attempt
        application = await fetch_application(self._token)
        if not application.has_message_content:
            log.info("Message Content Intent is off, so listeners and history commands are unavailable")
        # At 1,000 identifies in a day Discord resets the token, and a restart loop would reach that.
        if application.remaining_identifies < MIN_REMAINING_IDENTIFIES:
            delay = application.identify_reset_seconds
            log.warning("Few of today's Discord logins are left. Connecting in %.0f minutes", delay / 60)
            await asyncio.sleep(delay)
        with translate_login_errors():
            await self.create_client(application).login(self._token)

    async def listen_for_events(self) -> None:
        assert self._client
        with translate_login_errors():
            await self._client.connect()

    async def disconnect(self) -> None:
        if self._client:
            await self._client.close()

    async def build_context(
        self, server_id: str, channel_id: str | None = None, user_id: str | None = None
    ) -> Context | None:
        guild = self._client and self._client.get_guild(parse_snowflake(server_id))
        if not (self._client and guild) or guild.unavailable:
            return None
        return await self._client.contexts.from_ids(guild, channel_id, user_id)

    async def send_direct_message(self, user_id: str, card: Card, idempotency_key: str) -> None:
        assert self._client
        # Discord deduplicates messages by nonce for a few minutes; a nonce holds 25 characters.
        nonce = hashlib.blake2b(idempotency_key.encode(), digest_size=12).hexdigest()
        with translate_discord_errors("send a direct message", "a member who accepts direct messages"):
            channel = await self._client.create_dm(discord.Object(parse_snowflake(user_id)))
            await channel.send(
                **render_cards([card], self._client.contexts.codec).to_send_arguments(), nonce=nonce
            )
