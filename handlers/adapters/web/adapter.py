"""The web chat's implementation of `Adapter`."""

import asyncio
import errno
import hashlib
from dataclasses import replace
from datetime import UTC, datetime

from aiohttp import web
from yarl import URL

from common.errors import UserError
from common.ids import LOCAL_ID, WEB_PLATFORM
from handlers.adapters.web.conversation import CHANNEL_NAME, WebServer
from handlers.adapters.web.identity import AUTHENTICATOR
from handlers.adapters.web.serialization import serialize_json
from handlers.adapters.web.server import create_application
from handlers.core.adapter import Adapter
from handlers.core.cards import Card
from handlers.core.context import Context
from handlers.core.messages import User
from handlers.core.platform import Capability, Channel
from handlers.core.runtime import Runtime
from services.background import PeriodicTask
from services.database.engine import translate_database_errors

_LOOPBACK_HOSTS = {"0.0.0.0": "127.0.0.1", "::": "::1"}  # browsers do not open a wildcard address
_SHUTDOWN_TIMEOUT_SECONDS = 0.5  # commands have already drained
_INBOX_EXPIRY_INTERVAL_SECONDS = 3600
_DEFAULT_LISTENERS = frozenset({"food"})


class WebAdapter(Adapter):
    """Serves the chat page, the HTTP API and the board."""

    platform = WEB_PLATFORM
    capabilities = (
        Capability.HISTORY
        | Capability.MESSAGE_LOOKUP
        | Capability.DELETION_EVENTS
        | Capability.FORMS
        | Capability.UPLOADS
        | Capability.DIRECT_MESSAGES
    )

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.application = create_application(runtime, self)
        self._runner = web.AppRunner(
            self.application,
            access_log=None,
            shutdown_timeout=_SHUTDOWN_TIMEOUT_SECONDS,
            handler_cancellation=True,  # drops a disconnected client's queued work; see `run_to_completion`
        )
        self._expiry_task = PeriodicTask(
            runtime.services.inbox.delete_expired_messages, _INBOX_EXPIRY_INTERVAL_SECONDS
        )
        self.address = ""

    @property
    def is_ready(self) -> bool:
        return bool(self.address)

    @property
    def sign_in_url(self) -> str:
        """The address that opens the chat as the operator."""
        return f"{self.address}/sign-in?code={self.application[AUTHENTICATOR].sign_in_code}"

    async def connect(self) -> None:
        services = self._runtime.services
        host, port = services.settings.host, services.settings.port
        await self._enable_default_listeners()
        await self._runner.setup()
        try:
            await web.TCPSite(self._runner, host, port).start()
        except OSError as error:
            raise UserError(_format_bind_error(host, port, error)) from None
        bound_port = self._runner.addresses[0][1]
        self.address = str(URL.build(scheme="http", host=_LOOPBACK_HOSTS.get(host, host), port=bound_port))
        self._runtime.local_url = self.address
        self._expiry_task.start_task()
        print(f"Web chat: {self.sign_in_url}", flush=True)
        if services.settings.admin_token is None:  # a configured token stays out of the logs
            print(f"Admin token for the web chat: {services.admin_token}", flush=True)

    async def listen_for_events(self) -> None:
        await asyncio.Event().wait()  # aiohttp accepts requests from `connect` onward

    async def disconnect(self) -> None:
        self.address = ""
        await self._runner.cleanup()
        await self._expiry_task.stop_task()

    async def build_context(
        self, server_id: str, channel_id: str | None = None, user_id: str | None = None
    ) -> Context | None:
        if server_id != LOCAL_ID:
            return None
        # Only the browser has the messages, so this channel supports neither history nor lookup.
        channel = Channel(id=channel_id or LOCAL_ID, parent_channel_id=LOCAL_ID, name=CHANNEL_NAME)
        return Context(self._runtime, self, User(user_id or ""), channel, WebServer())

    async def send_direct_message(self, user_id: str, card: Card, idempotency_key: str) -> None:
        message_id = hashlib.blake2b(idempotency_key.encode(), digest_size=16).hexdigest()
        payload = serialize_json({"id": message_id, "sent_at": datetime.now(UTC), "card": card})
        with translate_database_errors():
            await self._runtime.services.inbox.add_message(user_id, message_id, payload)

    async def _enable_default_listeners(self) -> None:
        """Apply only on the first start: any selection in /settings, even an empty one, is kept."""
        server_settings = self._runtime.services.server_settings
        if LOCAL_ID not in (await server_settings.get_settings(LOCAL_ID)).listeners:
            await server_settings.update_settings(
                LOCAL_ID, lambda settings: replace(settings, listeners={LOCAL_ID: _DEFAULT_LISTENERS})
            )


def _format_bind_error(host: str, port: int, error: OSError) -> str:
    if error.errno == errno.EADDRINUSE:
        return (
            f"Port {port} is in use. Is Pizzabot running already? If not, set PIZZABOT_PORT to a free port."
        )
    return f"Cannot listen on {host}:{port}: {error.strerror}. Check PIZZABOT_HOST and PIZZABOT_PORT."
