"""The Socket Mode connection.

slack-sdk's client retries a revoked token or a used URL forever, and closes a connection before it opens
the replacement, so only its Web API client is used.
"""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress

import aiohttp

from common.errors import TransientError, UserError
from handlers.adapters.slack.api import Payload, SlackApi, translate_network_errors
from handlers.core.flow_control import EventDeduplicator
from services.background import BackgroundTasks, iter_retry_delays

HEARTBEAT_SECONDS = 20

log = logging.getLogger(__name__)


class SocketModeConnection:
    """Acknowledges each envelope at once, then passes it to `handle_envelope`, once and in order.

    `handle_gap` is called on connecting, unless the previous connection was still open.
    """

    def __init__(
        self, api: SlackApi, handle_envelope: Callable[[str, Payload], None], handle_gap: Callable[[], None]
    ) -> None:
        self._api, self._handle_envelope, self._handle_gap = api, handle_envelope, handle_gap
        self._deduplicator, self._readers = EventDeduplicator(), BackgroundTasks()
        self._open_sockets: set[aiohttp.ClientWebSocketResponse] = set()
        self._reconnect_event = asyncio.Event()
        self._fatal_error: UserError | None = None
        self._delays = iter_retry_delays(max_seconds=30)

    @property
    def is_connected(self) -> bool:
        return bool(self._open_sockets)

    async def run_connection(self) -> None:
        """Connect and reconnect until cancelled. Raises `UserError` if access is revoked."""
        try:
            while self._fatal_error is None:
                self._reconnect_event = asyncio.Event()
                try:
                    url = (await self._api.call_method("apps.connections.open"))["url"]
                    with translate_network_errors():
                        socket = await self._api.session.ws_connect(url, heartbeat=HEARTBEAT_SECONDS)
                    self._readers.start_task(self._read_socket(socket, self._reconnect_event))
                    await self._reconnect_event.wait()
                    delay = next(self._delays)
                except TransientError as error:
                    log.warning("%s Retrying in %g s.", error, delay := next(self._delays))
                await asyncio.sleep(delay)
            raise self._fatal_error
        finally:
            await self._readers.cancel_tasks()

    def stop_connection(self, error: UserError) -> None:
        """Make `run_connection` raise `error`."""
        self._fatal_error = error
        self._reconnect_event.set()

    async def _read_socket(
        self, socket: aiohttp.ClientWebSocketResponse, reconnect_event: asyncio.Event
    ) -> None:
        try:
            async with socket:
                async for frame in socket:
                    if frame.type is aiohttp.WSMsgType.TEXT:
                        await self._handle_frame(socket, frame.json(), reconnect_event)
        finally:
            self._open_sockets.discard(socket)
            reconnect_event.set()

    async def _handle_frame(
        self, socket: aiohttp.ClientWebSocketResponse, frame: Payload, reconnect_event: asyncio.Event
    ) -> None:
        if frame["type"] == "hello":
            has_gap, self._delays = not self.is_connected, iter_retry_delays(max_seconds=30)
            self._open_sockets.add(socket)
            if has_gap:
                self._handle_gap()
        elif frame["type"] == "disconnect" and frame.get("reason") == "link_disabled":
            self.stop_connection(UserError("Socket Mode is disabled in the Slack app's settings."))
        elif frame["type"] == "disconnect":
            reconnect_event.set()  # this socket is read until Slack closes it
        elif envelope_id := frame.get("envelope_id"):
            with suppress(ConnectionError):
                await socket.send_json({"envelope_id": envelope_id})
            try:
                if self._deduplicator.claim_event(frame["payload"].get("event_id", envelope_id)):
                    self._handle_envelope(frame["type"], frame["payload"])
            except Exception:
                log.exception("Handling a Slack envelope failed")
