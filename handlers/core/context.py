"""The state that a command or listener runs with."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from handlers.core.cards import Button, Card, Meter
from handlers.core.messages import User
from handlers.core.platform import Capability, Channel, Server
from services.servers.settings import ServerSettings

if TYPE_CHECKING:
    from handlers.core.adapter import Adapter
    from handlers.core.registry import Registry
    from handlers.core.runtime import Runtime
    from services.container import Services

type ProgressRenderer = Callable[[Card], Awaitable[None]]


async def discard_progress(card: Card) -> None:
    """Ignore a progress card, for callers that cannot display one."""


@dataclass(frozen=True)
class Context:
    """The invoking user, the channel and server, and the services, identical on every platform."""

    runtime: Runtime
    adapter: Adapter
    user: User
    channel: Channel
    server: Server | None  # None in a direct message
    show_progress: ProgressRenderer = discard_progress  # the final reply replaces the progress card
    is_single_user: bool = False  # nobody but the invoking user can see the conversation

    @property
    def services(self) -> Services:
        return self.runtime.services

    @property
    def registry(self) -> Registry:
        return self.runtime.registry

    @property
    def server_id(self) -> str | None:
        return self.server.id if self.server else None

    def supports_capability(self, capability: Capability) -> bool:
        """Return whether the adapter provides every flag in `capability`."""
        return capability in self.adapter.capabilities

    async def get_server_settings(self) -> ServerSettings:
        """Return this server's settings, or the defaults in a direct message."""
        return await self.services.server_settings.get_settings(self.server_id)


def create_progress_callback(
    context: Context, title: str, controls: Sequence[Button] = ()
) -> Callable[[float, str], Awaitable[None]]:
    """Return a job's `on_progress` callback, which shows the completed fraction and step label on a card."""

    async def report_progress(fraction: float, step: str) -> None:
        meter = Meter(fraction, f"{fraction:.0%}")
        await context.show_progress(Card(title, step, meter=meter, controls=controls))

    return report_progress
