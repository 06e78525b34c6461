"""One thing that a person did, and what the bot sent back."""

import asyncio
import time
from dataclasses import dataclass, field

from tests.fakes.discord.fixtures import EPHEMERAL, get_message_text, list_controls

DEADLINE_SECONDS = 3.0
TOKEN_LIFETIME_SECONDS = 900.0


@dataclass
class Reply:
    kind: str  # message, update, defer, modal, choices, edit or followup
    data: dict
    latency: float  # seconds since the person acted
    files: dict = field(default_factory=dict)


@dataclass
class Exchange:
    channel_id: str
    message: dict | None = None  # the original response as it stands, or the card that was clicked
    started: float = field(default_factory=time.monotonic)
    replies: list = field(default_factory=list)
    _changed: asyncio.Event = field(default_factory=asyncio.Event)

    def add_reply(self, kind, data, files):
        self.replies.append(Reply(kind, data, time.monotonic() - self.started, files))
        self._changed.set()

    @property
    def last(self):
        return self.replies[-1]

    @property
    def text(self):
        return get_message_text(self.last.data)

    @property
    def private(self):
        return bool((self.last.data if self.last.kind == "followup" else self.message)["flags"] & EPHEMERAL)

    @property
    def labels(self):
        return [
            control.get("label") or control.get("placeholder") for control in list_controls(self.last.data)
        ]

    async def wait_until(self, predicate, timeout_seconds=60):
        async with asyncio.timeout(timeout_seconds):
            while not (self.replies and predicate()):
                self._changed.clear()
                await self._changed.wait()
        return self

    async def wait_for_response(self):
        return await self.wait_until(lambda: self.last.kind != "defer")

    async def wait_for_text(self, text, timeout_seconds=120):
        """Wait through progress cards for the one that has these words."""
        return await self.wait_until(lambda: text in self.text, timeout_seconds)
