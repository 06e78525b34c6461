"""Calls the Bot API within its rate limits, and translates aiogram's exceptions into `UserError`s."""

from collections.abc import Awaitable, Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any

import aiohttp
from aiogram import Bot, exceptions, methods
from aiogram.client.session.aiohttp import AiohttpSession
from aiogram.client.telegram import TelegramAPIServer
from aiogram.utils.token import TokenValidationError

from common.errors import TransientError, UserError
from handlers.adapters.telegram.settings import TelegramSettings
from handlers.core.flow_control import RateLimiter, RateLimitError
from handlers.core.platform import MessageNotFoundError

REQUEST_TIMEOUT_SECONDS = 20
MAX_WAIT_SECONDS = 30.0  # for a rate-limit slot
MAX_ATTEMPTS = 3  # of a call that is answered with 429
_UNLIMITED_COUNT = 10_000
_SENDING_METHODS = (
    methods.SendMessage,
    methods.SendPhoto,
    methods.SendDocument,
    methods.EditMessageText,
    methods.EditEphemeralMessageText,
)
_TOKEN_ADVICE = "Send /token to @BotFather, and set the token that it returns."


class AccessRevokedError(UserError):
    """Telegram rejects the token, so no retry can succeed."""


class ChatUnavailableError(UserError):
    """The bot is not in the group, or the user has not started a private chat with it."""


class TelegramApi:
    """One bot's HTTP session. `on_migration` receives the old and the new id of an upgraded group."""

    def __init__(
        self, settings: TelegramSettings, on_migration: Callable[[int, int], Awaitable[None]] | None = None
    ) -> None:
        assert settings.token
        server = TelegramAPIServer.from_base(str(settings.telegram_api_url))
        try:
            session = AiohttpSession(api=server, timeout=REQUEST_TIMEOUT_SECONDS)
            self.bot = Bot(settings.token.get_secret_value().strip(), session)
        except TokenValidationError:
            raise AccessRevokedError(f"TELEGRAM_TOKEN is not of the form 123:abc. {_TOKEN_ADVICE}") from None
        self._on_migration = on_migration
        # Each window is slightly longer than Telegram's, to absorb network jitter.
        factor = settings.telegram_rate_factor
        self._overall_limiter = RateLimiter(30 * factor, 1.1)
        self._recipient_limiter = RateLimiter(3 * factor, 3.1)  # one a second, in bursts of one reply
        self._group_limiter = RateLimiter(20 * factor, 61)
        self._backoff_limiter = RateLimiter(_UNLIMITED_COUNT, 0)  # only paused, by a 429

    async def call_method[Result](self, method: methods.TelegramMethod[Result]) -> Result:
        """Call `method`, waiting for the rate limits and retrying a 429. Raises `UserError`."""
        chat_id = getattr(method, "chat_id", None)
        backoff_key: Hashable = chat_id if isinstance(method, _SENDING_METHODS) else (type(method), chat_id)
        with translate_telegram_errors():
            for _ in range(MAX_ATTEMPTS):
                await self._backoff_limiter.wait_for_slot(backoff_key, MAX_WAIT_SECONDS)
                if isinstance(method, _SENDING_METHODS):
                    await self._wait_for_sending_slot(method)
                try:
                    return await self.bot(method)
                except exceptions.TelegramRetryAfter as error:
                    retry_after = error.retry_after
                    self._backoff_limiter.pause_key(backoff_key, retry_after)
                except exceptions.TelegramMigrateToChat as error:
                    if self._on_migration and isinstance(chat_id, int):
                        await self._on_migration(chat_id, error.migrate_to_chat_id)
                    raise
        raise RateLimitError(retry_after)

    async def download_file(self, file_id: str) -> bytes:
        """Return the content of a file that a user sent. Raises `UserError`."""
        file = await self.call_method(methods.GetFile(file_id=file_id))
        url = self.bot.session.api.file_url(self.bot.token, file.file_path or "")
        with translate_telegram_errors():
            return b"".join([chunk async for chunk in self.bot.session.stream_content(url)])

    async def aclose(self) -> None:
        """Close the HTTP session."""
        await self.bot.session.close()

    async def _wait_for_sending_slot(self, method: Any) -> None:
        parameters = getattr(method, "ephemeral_message_parameters", None) or method
        receiver_id = getattr(parameters, "receiver_user_id", None)
        if method.chat_id < 0 and receiver_id is None:
            await self._group_limiter.wait_for_slot(method.chat_id, MAX_WAIT_SECONDS)
        await self._recipient_limiter.wait_for_slot((method.chat_id, receiver_id), MAX_WAIT_SECONDS)
        await self._overall_limiter.wait_for_slot(None, MAX_WAIT_SECONDS)


@contextmanager
def translate_telegram_errors() -> Iterator[None]:
    """Raise `TransientError` for an outage, and another `UserError` for a rejected request."""
    try:
        yield
    except (
        exceptions.TelegramNetworkError,
        exceptions.TelegramServerError,
        exceptions.ClientDecodeError,  # such as a proxy's error page
        aiohttp.ClientError,
        TimeoutError,
    ):
        raise TransientError("Telegram is not responding.") from None
    except exceptions.TelegramUnauthorizedError:
        raise AccessRevokedError(f"Telegram rejected TELEGRAM_TOKEN. {_TOKEN_ADVICE}") from None
    except exceptions.TelegramAPIError as error:
        description = error.message.removeprefix("Bad Request: ").removeprefix("Forbidden: ")
        message = f"Telegram rejected {error.method.__api_method__}: {description}."
        if isinstance(error, exceptions.TelegramForbiddenError) or "chat not found" in description:
            raise ChatUnavailableError(message) from None
        if description.startswith("message") and description.endswith("not found"):
            raise MessageNotFoundError(message) from None
        raise UserError(message) from None
