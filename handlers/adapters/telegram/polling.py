"""Long polling. aiogram's own loop retries a rejected token forever, and abandons updates at shutdown."""

import asyncio
import json
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

from aiogram import exceptions, methods, types
from pydantic import ValidationError

from common.errors import TransientError, UserError
from handlers.adapters.telegram.api import REQUEST_TIMEOUT_SECONDS, TelegramApi, translate_telegram_errors
from handlers.core.flow_control import EventDeduplicator
from handlers.core.runtime import RequestTracker
from services.background import iter_retry_delays

POLL_TIMEOUT_SECONDS = 30
MAX_CONSECUTIVE_CONFLICTS = 6  # about 15 s, which lets a previous process finish shutting down
UPDATE_TYPES = ["message", "edited_message", "callback_query", "inline_query", "my_chat_member"]

log = logging.getLogger(__name__)


class UpdatePoller:
    """Passes each update to `handle_update` once, in order."""

    def __init__(
        self,
        api: TelegramApi,
        requests: RequestTracker,
        handle_update: Callable[[types.Update], Awaitable[None]],
    ) -> None:
        self._api, self._requests, self._handle_update = api, requests, handle_update
        self._deduplicator = EventDeduplicator()
        self._offset: int | None = None
        self._conflict_count = 0
        self.is_connected = False

    async def poll_updates(self) -> None:
        """Poll until cancelled. Raises `UserError` if the token is revoked or in use elsewhere."""
        delays = iter_retry_delays(max_seconds=30)
        try:
            while not self._requests.is_draining:
                try:
                    # The first request returns at once, so that readiness does not wait for an update.
                    updates = await self._fetch_updates(POLL_TIMEOUT_SECONDS if self.is_connected else 0)
                except TransientError as error:
                    self.is_connected = False
                    log.warning("%s Retrying in %g s.", error, delay := next(delays))
                    await asyncio.sleep(delay)
                    continue
                self.is_connected, self._conflict_count, delays = True, 0, iter_retry_delays(max_seconds=30)
                await self._handle_updates(updates)
            await asyncio.Event().wait()  # Telegram keeps further updates for the next start
        finally:
            self.is_connected = False

    async def confirm_updates(self) -> None:
        """Tell Telegram which updates were handled, so that the next start does not receive them."""
        if self._offset is not None:
            with suppress(UserError), translate_telegram_errors():
                await self._api.bot(methods.GetUpdates(offset=self._offset, limit=1), request_timeout=1)

    async def _handle_updates(self, updates: list[types.Update]) -> None:
        for update in updates:
            if self._requests.is_draining:
                return
            self._offset = update.update_id + 1
            try:
                if self._deduplicator.claim_event(update.update_id):
                    await self._handle_update(update)
            except Exception:
                log.exception("Handling a Telegram update failed")

    async def _fetch_updates(self, timeout_seconds: int) -> list[types.Update]:
        method = methods.GetUpdates(
            offset=self._offset, timeout=timeout_seconds, allowed_updates=UPDATE_TYPES
        )
        with translate_telegram_errors():
            try:
                return await self._api.bot(method, request_timeout=timeout_seconds + REQUEST_TIMEOUT_SECONDS)
            except exceptions.TelegramRetryAfter as error:
                await asyncio.sleep(error.retry_after)
                return []
            except exceptions.TelegramConflictError:
                self._conflict_count += 1
                error_type = TransientError if self._conflict_count < MAX_CONSECUTIVE_CONFLICTS else UserError
                raise error_type("Another process or a webhook receives TELEGRAM_TOKEN's updates.") from None
            except exceptions.ClientDecodeError as error:
                # One update in a newer format must not block the queue.
                with suppress(ValueError, KeyError, TypeError):
                    return [_parse_update(payload) for payload in json.loads(error.data)["result"]]
                raise


def _parse_update(payload: dict[str, object]) -> types.Update:
    try:
        return types.Update.model_validate(payload)
    except ValidationError:
        log.warning("Skipped a Telegram update that aiogram cannot parse")
        return types.Update.model_validate({"update_id": payload["update_id"]})
