"""Sends, edits and deletes rendered messages, ordinary and ephemeral."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from aiogram import methods, types

from common.errors import UserError
from handlers.adapters.telegram.api import TelegramApi
from handlers.adapters.telegram.messages import Conversation
from handlers.adapters.telegram.render import RenderedMessage

_NO_PREVIEW = types.LinkPreviewOptions(is_disabled=True)


@dataclass(frozen=True)
class Destination:
    """Where a message goes. With `ephemeral`, only one member of the group sees it."""

    conversation: Conversation
    ephemeral: types.EphemeralMessageParameters | None = None
    reply_to: types.ReplyParameters | None = None
    is_silent: bool = False

    def to_arguments(self) -> dict[str, Any]:
        """Return the parameters that all sending methods share."""
        return {
            "chat_id": self.conversation.chat_id,
            "message_thread_id": self.conversation.topic_id,
            "ephemeral_message_parameters": self.ephemeral,
            "reply_parameters": self.reply_to,
            "disable_notification": self.is_silent or None,
        }


@dataclass(frozen=True)
class MessageHandle:
    """Addresses a message of the bot. With `receiver_id`, `message_id` is an ephemeral message id."""

    chat_id: int
    message_id: int
    receiver_id: int | None = None

    @classmethod
    def from_message(cls, message: types.Message, user_id: int) -> MessageHandle:
        """Return the handle of `message`, whose receiver is `user_id` if it is ephemeral."""
        if message.ephemeral_message_id is None:
            return cls(message.chat.id, message.message_id)
        return cls(message.chat.id, message.ephemeral_message_id, user_id)

    @property
    def is_private(self) -> bool:
        return self.chat_id > 0 or self.receiver_id is not None


class MessageSender:
    """Every method raises `UserError` on failure, except `delete_message`."""

    def __init__(self, api: TelegramApi) -> None:
        self._api = api
        self.supports_ephemeral = False

    async def send_message(self, destination: Destination, message: RenderedMessage) -> MessageHandle:
        """Send the files and then the text of `message`."""
        await self.send_files(destination, message)
        return await self.send_text(destination, message)

    async def send_text(self, destination: Destination, message: RenderedMessage) -> MessageHandle:
        """Send the text and keyboard of `message`."""
        return await self._send_method(
            destination, methods.SendMessage(**destination.to_arguments(), **_get_text_arguments(message))
        )

    async def send_files(self, destination: Destination, message: RenderedMessage) -> None:
        """Send the charts of `message` as photos, and its downloads as documents."""
        for file in message.charts:
            photo = types.BufferedInputFile(file.content, file.name)
            await self._send_method(destination, methods.SendPhoto(photo=photo, **destination.to_arguments()))
        for file in message.downloads:
            document = types.BufferedInputFile(file.content, file.name)
            await self._send_method(
                destination, methods.SendDocument(document=document, **destination.to_arguments())
            )

    async def edit_text(self, handle: MessageHandle, message: RenderedMessage) -> None:
        """Replace the text and keyboard. An edit that changes nothing succeeds."""
        arguments: dict[str, Any] = _get_text_arguments(message) | {"chat_id": handle.chat_id}
        try:
            if handle.receiver_id is None:
                await self._api.call_method(
                    methods.EditMessageText(message_id=handle.message_id, **arguments)
                )
            else:
                await self._api.call_method(
                    methods.EditEphemeralMessageText(
                        receiver_user_id=handle.receiver_id,
                        ephemeral_message_id=handle.message_id,
                        **arguments,
                    )
                )
        except UserError as error:
            if "not modified" not in str(error):
                raise

    async def delete_message(self, handle: MessageHandle) -> None:
        """Delete the message if that is still possible."""
        with suppress(UserError):
            await self._api.call_method(
                methods.DeleteMessage(chat_id=handle.chat_id, message_id=handle.message_id)
                if handle.receiver_id is None
                else methods.DeleteEphemeralMessage(
                    chat_id=handle.chat_id,
                    receiver_user_id=handle.receiver_id,
                    ephemeral_message_id=handle.message_id,
                )
            )

    async def _send_method(
        self, destination: Destination, method: methods.TelegramMethod[types.Message]
    ) -> MessageHandle:
        receiver_id = destination.ephemeral.receiver_user_id if destination.ephemeral else None
        handle = MessageHandle.from_message(await self._api.call_method(method), receiver_id or 0)
        if receiver_id and not handle.is_private:
            self.supports_ephemeral = False
            await self.delete_message(handle)
            raise UserError("The Bot API server ignored ephemeral_message_parameters.")
        return handle


def _get_text_arguments(message: RenderedMessage) -> dict[str, Any]:
    return {
        "text": message.text,
        "entities": message.entities or None,
        "link_preview_options": _NO_PREVIEW,
        "reply_markup": message.keyboard,
    }
