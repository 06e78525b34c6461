"""The settings that a server's managers choose."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date


@dataclass(frozen=True)
class ServerSettings:
    """Stored as JSON under these field names, so renaming a field needs a migration."""

    disabled_commands: frozenset[str] = frozenset()  # command group names
    listeners: Mapping[str, frozenset[str]] = field(default_factory=dict)  # enabled names by channel id
    time_zone: str | None = None
    day_first: bool = False  # 3/8 is 3 August
    food_role_id: str | None = None
    missing_since: date | None = None  # when the bot first found that it is no longer in the server

    def get_listeners(self, channel_id: str) -> frozenset[str]:
        """Return the names of the listeners that are enabled in the channel."""
        return self.listeners.get(channel_id, frozenset())

    def set_listeners(self, channel_id: str, names: frozenset[str]) -> ServerSettings:
        """Return a copy in which exactly the listeners in `names` are enabled in the channel."""
        return replace(self, listeners={**self.listeners, channel_id: names})
