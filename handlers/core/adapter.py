"""The interface that each platform implements."""

from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Protocol

from common.errors import UnsupportedError
from handlers.core.cards import Card
from handlers.core.context import Context
from handlers.core.platform import Capability
from services.observability.results import DiagnosticResult

if TYPE_CHECKING:
    from handlers.core.runtime import Runtime


class Adapter(Protocol):
    """A connection to one platform. It translates events and replies, and contains no feature logic."""

    platform: str  # the prefix of its ids, and its key in /readyz
    capabilities: Capability

    @property
    def is_ready(self) -> bool:
        """Whether events are currently being received."""

    async def connect(self) -> None:
        """Authenticate and start up. A `TransientError` is retried; any other `UserError` is final."""

    async def listen_for_events(self) -> None:
        """Receive events until cancelled, reconnecting as needed. Raises `UserError` if access is revoked."""

    async def disconnect(self) -> None:
        """Release all resources. Called after in-flight requests have drained, even if `connect` failed."""

    async def build_context(
        self, server_id: str, channel_id: str | None = None, user_id: str | None = None
    ) -> Context | None:
        """Return a context for background work, or None if this process does not serve `server_id`.

        Permission checks apply to `user_id`. Without one, the channel is accessed as the bot.
        """

    async def send_direct_message(self, user_id: str, card: Card, idempotency_key: str) -> None:
        """Send `card` privately; repeating an `idempotency_key` must not deliver it twice.

        Raises `TransientError` if a retry may succeed, and `UserError` if the user is unreachable.
        """
        raise UnsupportedError("This platform does not support direct messages.")


class AdapterFactory(Protocol):
    """A platform's entry in the list of adapters. Importing it must not import the platform's SDK."""

    platform: str
    is_required: bool = False  # connected first, and a failure to connect stops the process
    setup_hint: str = ""  # printed at start-up when no optional adapter is configured

    def create_adapter(self, runtime: Runtime) -> Adapter | None:
        """Read the platform's settings and return its adapter, or None if it is not configured."""

    def run_diagnostics(self) -> AsyncIterator[DiagnosticResult]:
        """Yield the platform's results for `pizzabot doctor`."""

    async def build_invite(self, application_id: int | None) -> str:
        """Return the output of `pizzabot invite`: a link or manifest that installs the bot."""
        raise UnsupportedError(f"The {self.platform} adapter needs no invitation.")

    def parse_channel_link(self, link: str) -> tuple[str, str] | None:
        """Return the server id and channel id in `link`, or None if it is not this platform's."""
        return None
