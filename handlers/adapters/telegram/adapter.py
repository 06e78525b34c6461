"""The Telegram implementation of `Adapter`."""

from datetime import date
from functools import partial

from aiogram import methods

from common.errors import TransientError, UserError
from common.ids import get_raw_id
from handlers.adapters.telegram import PLATFORM
from handlers.adapters.telegram.account import enable_inline_mode, register_commands
from handlers.adapters.telegram.api import ChatUnavailableError, TelegramApi
from handlers.adapters.telegram.contexts import ContextFactory
from handlers.adapters.telegram.messages import Conversation
from handlers.adapters.telegram.polling import UpdatePoller
from handlers.adapters.telegram.sender import Destination
from handlers.adapters.telegram.settings import TelegramSettings
from handlers.adapters.telegram.updates import UpdateRouter, migrate_group
from handlers.core.adapter import Adapter
from handlers.core.cards import Card
from handlers.core.context import Context
from handlers.core.flow_control import EventDeduplicator
from handlers.core.platform import Capability
from handlers.core.runtime import Runtime
from handlers.core.server_lifecycle import CLEANUP_INTERVAL_SECONDS, purge_removed_servers
from services.background import PeriodicTask

DISCONNECT_TIMEOUT_SECONDS = 0.5


class TelegramAdapter(Adapter):
    """Receives updates by long polling, so it needs no public address."""

    platform = PLATFORM
    capabilities = (
        Capability.HISTORY
        | Capability.MESSAGE_BUFFER
        | Capability.MESSAGE_LOOKUP  # only of the message that a command or a pressed card replies to
        | Capability.FORMS
        | Capability.DIRECT_MESSAGES
        | Capability.UPLOADS
        | Capability.CHANNEL_POSTS
    )
    _contexts: ContextFactory
    _router: UpdateRouter

    def __init__(self, runtime: Runtime, settings: TelegramSettings) -> None:
        self._runtime, self._settings = runtime, settings
        self._api: TelegramApi | None = None
        self._poller: UpdatePoller | None = None
        self._direct_messages = EventDeduplicator()
        self._cleanup_task = PeriodicTask(self._purge_removed_groups, CLEANUP_INTERVAL_SECONDS)

    @property
    def is_ready(self) -> bool:
        return self._poller is not None and self._poller.is_connected

    async def connect(self) -> None:
        api = self._api = self._api or TelegramApi(self._settings, partial(migrate_group, self._runtime))
        account = await api.call_method(methods.GetMe())
        self._contexts = ContextFactory(self._runtime, self, api, account)
        self._contexts.sender.supports_ephemeral = await register_commands(
            api, self._runtime.registry, self.capabilities
        )
        if not account.supports_inline_queries:
            await enable_inline_mode(api)
        self._router = UpdateRouter(self._contexts)
        self._poller = UpdatePoller(api, self._runtime.requests, self._router.route_update)
        self._cleanup_task.start_task()
        print(f"Telegram: connected as @{account.username}", flush=True)

    async def listen_for_events(self) -> None:
        assert self._poller
        await self._poller.poll_updates()

    async def disconnect(self) -> None:
        if self._poller:
            await self._cleanup_task.stop_task()
            await self._router.tasks.wait_for_tasks(DISCONNECT_TIMEOUT_SECONDS)
            await self._router.tasks.cancel_tasks()
            await self._contexts.delayed_calls.flush_calls(DISCONNECT_TIMEOUT_SECONDS)
            await self._poller.confirm_updates()
        if self._api:
            await self._api.aclose()

    async def build_context(
        self, server_id: str, channel_id: str | None = None, user_id: str | None = None
    ) -> Context | None:
        return await self._contexts.from_ids(server_id, channel_id, user_id) if self._poller else None

    async def send_direct_message(self, user_id: str, card: Card, idempotency_key: str) -> None:
        destination = Destination(Conversation(int(get_raw_id(user_id))))
        try:
            with self._direct_messages.claim_attempt(idempotency_key) as is_new:
                if is_new:
                    await self._contexts.sender.send_message(
                        destination, self._contexts.renderer.render_cards([card])
                    )
        except ChatUnavailableError:
            link = f"t.me/{self._contexts.account.username}"
            raise UserError(f"The bot cannot message you until you open {link} and press Start.") from None

    async def _purge_removed_groups(self) -> None:
        async def is_member(server_id: str) -> bool | None:
            chat_id = int(get_raw_id(server_id))
            try:
                return await self._contexts.fetch_member(chat_id, self._contexts.account.id) is not None
            except TransientError:
                return None

        await purge_removed_servers(self._runtime.services, PLATFORM, is_member, date.today())
