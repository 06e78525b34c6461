"""The Slack implementation of `Adapter`."""

from datetime import date

from common.ids import get_raw_id
from handlers.adapters.slack import PLATFORM
from handlers.adapters.slack.api import SlackApi, UninstalledError
from handlers.adapters.slack.contexts import ContextFactory
from handlers.adapters.slack.envelopes import EnvelopeRouter
from handlers.adapters.slack.installation import fetch_installation
from handlers.adapters.slack.sender import open_direct_channel, post_message
from handlers.adapters.slack.settings import SlackSettings
from handlers.adapters.slack.socket_mode import SocketModeConnection
from handlers.core.adapter import Adapter
from handlers.core.cards import Card
from handlers.core.context import Context
from handlers.core.flow_control import EventDeduplicator
from handlers.core.platform import Capability
from handlers.core.runtime import Runtime
from handlers.core.server_lifecycle import CLEANUP_INTERVAL_SECONDS, purge_removed_servers
from services.background import PeriodicTask

DISCONNECT_TIMEOUT_SECONDS = 0.5


class SlackAdapter(Adapter):
    """Serves one workspace over Socket Mode, so it needs no public address."""

    platform = PLATFORM
    capabilities = (
        Capability.HISTORY
        | Capability.MESSAGE_LOOKUP
        | Capability.DELETION_EVENTS
        | Capability.FORMS
        | Capability.DIRECT_MESSAGES
        | Capability.UPLOADS
        | Capability.CHANNEL_POSTS
    )
    _contexts: ContextFactory
    _router: EnvelopeRouter

    def __init__(self, runtime: Runtime, settings: SlackSettings) -> None:
        self._runtime, self._settings = runtime, settings
        self._api: SlackApi | None = None
        self._connection: SocketModeConnection | None = None
        self._direct_messages = EventDeduplicator()
        self._cleanup_task = PeriodicTask(self._purge_other_workspaces, CLEANUP_INTERVAL_SECONDS)

    @property
    def is_ready(self) -> bool:
        return self._connection is not None and self._connection.is_connected

    async def connect(self) -> None:
        api = self._api = self._api or SlackApi(self._settings)
        try:
            installation = await fetch_installation(api)
        except UninstalledError:
            await self._purge_other_workspaces()
            raise
        self._contexts = ContextFactory(self._runtime, self, api, installation)
        self._router = EnvelopeRouter(self._contexts, lambda error: connection.stop_connection(error))
        connection: SocketModeConnection = SocketModeConnection(
            api, self._router.route_envelope, self._handle_new_session
        )
        self._connection = connection
        self._cleanup_task.start_task()

    async def listen_for_events(self) -> None:
        assert self._connection
        await self._connection.run_connection()

    async def disconnect(self) -> None:
        if self._connection:
            await self._cleanup_task.stop_task()
            await self._router.tasks.wait_for_tasks(DISCONNECT_TIMEOUT_SECONDS)
            await self._router.tasks.cancel_tasks()
            await self._contexts.delayed_calls.flush_calls(DISCONNECT_TIMEOUT_SECONDS)
        if self._api:
            await self._api.aclose()

    async def build_context(
        self, server_id: str, channel_id: str | None = None, user_id: str | None = None
    ) -> Context | None:
        if self._connection is None or server_id != self._contexts.server_id:
            return None
        return await self._contexts.from_ids(channel_id, user_id)

    async def send_direct_message(self, user_id: str, card: Card, idempotency_key: str) -> None:
        api = self._contexts.api
        with self._direct_messages.claim_attempt(idempotency_key) as is_new:
            if is_new:
                channel_id = await open_direct_channel(api, get_raw_id(user_id))
                await post_message(api, channel_id, self._contexts.renderer.render_cards([card]))

    def _handle_new_session(self) -> None:
        print(f"Slack: connected to {self._contexts.installation.team_name}", flush=True)
        self._router.request_resync()

    async def _purge_other_workspaces(self) -> None:
        async def is_member(server_id: str) -> bool:
            return self._connection is not None and server_id == self._contexts.server_id

        await purge_removed_servers(self._runtime.services, PLATFORM, is_member, date.today())
