"""Converts Telegram chats and messages to the core's ids and `Message`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from aiogram import types

from common.ids import get_raw_id, qualify_id
from handlers.adapters.telegram import PLATFORM
from handlers.adapters.telegram.api import TelegramApi
from handlers.adapters.telegram.factory import SUPERGROUP_ID_OFFSET
from handlers.core.messages import Attachment, Message

_DELIMITERS = {"code": "`", "pre": "```", "strikethrough": "~~"}


@dataclass(frozen=True)
class Conversation:
    """A private chat, a group, or one topic of a forum group. A group is a server with one channel."""

    chat_id: int
    topic_id: int | None = None
    title: str = ""

    @classmethod
    def from_message(cls, message: types.MaybeInaccessibleMessageUnion) -> Conversation:
        """Return the conversation that contains `message`."""
        is_topic = isinstance(message, types.Message) and message.is_topic_message
        topic_id = getattr(message, "message_thread_id", None) if is_topic else None
        return cls(message.chat.id, topic_id, message.chat.title or "")

    @classmethod
    def from_channel_id(cls, channel_id: str, title: str = "") -> Conversation:
        """Reverse `channel_id`."""
        chat_id, _, topic_id = get_raw_id(channel_id).partition("/")
        return cls(int(chat_id), int(topic_id) if topic_id else None, title)

    @property
    def is_group(self) -> bool:
        return self.chat_id < 0

    @property
    def server_id(self) -> str:
        return qualify_id(PLATFORM, self.chat_id)

    @property
    def channel_id(self) -> str:
        return f"{self.server_id}/{self.topic_id}" if self.topic_id else self.server_id


def get_replied_message(message: types.Message) -> types.Message | None:
    """Return the message that `message` answers. Any other message in a topic refers to the topic's start."""
    replied = message.reply_to_message
    return replied if replied and replied.message_id and not replied.forum_topic_created else None


def convert_message(api: TelegramApi, message: types.Message) -> Message:
    """Convert `message`, without downloading its attachments."""
    author, replied = message.sender_chat or message.from_user, get_replied_message(message)
    entities = message.entities or message.caption_entities or []
    mentioned_users = [entity.user for entity in entities if entity.user]
    return Message(
        id=str(message.message_id),
        author_id=qualify_id(PLATFORM, author.id) if author else "",
        text=convert_text(message),
        sent_at=message.date,
        link=_build_message_link(message),
        reply_to=str(replied.message_id) if replied else None,
        from_bot=isinstance(author, types.User) and author.is_bot,
        author_name=author.full_name if author else "",
        mentioned_user_ids=frozenset(qualify_id(PLATFORM, user.id) for user in mentioned_users),
        attachments=list(_iter_attachments(api, message)),
    )


def convert_text(message: types.Message) -> str:
    """Return the text or caption in the neutral markup."""
    text, entities = message.text or message.caption or "", message.entities or message.caption_entities
    return _apply_entities(text, entities) if entities else text


def _apply_entities(text: str, entities: Sequence[types.MessageEntity]) -> str:
    encoded = text.encode("utf-16-le", "replace")  # entity offsets count UTF-16 code units
    insertions, replacements = defaultdict[int, str](str), dict[int, tuple[int, str]]()
    for entity in entities:
        start, end = 2 * entity.offset, 2 * (entity.offset + entity.length)
        if delimiter := _DELIMITERS.get(entity.type):
            insertions[start] += delimiter
            insertions[end] = delimiter + insertions[end]
        elif entity.type == "text_link":
            insertions[end] = f" {entity.url}{insertions[end]}"
        elif entity.type == "mention":
            replacements[start] = end, f"<{encoded[start:end].decode('utf-16-le', 'ignore')}>"
        elif entity.type == "text_mention" and entity.user:
            replacements[start] = end, f"<@{entity.user.id}>"
        elif entity.type == "date_time" and entity.unix_time is not None:
            replacements[start] = end, f"<t:{entity.unix_time}>"
    parts, offset = [], 0
    for index in sorted({*insertions, *replacements, len(encoded)}):
        parts += [encoded[offset:index].decode("utf-16-le", "ignore"), insertions[index]]
        end, replacement = replacements.get(index, (index, ""))
        parts.append(replacement)
        offset = max(offset, end)
    return "".join(parts)


def _build_message_link(message: types.Message) -> str:
    if message.chat.type != "supergroup" or not message.message_id:
        return ""  # only a supergroup's messages have links
    topic = f"{message.message_thread_id}/" if message.is_topic_message else ""
    return f"https://t.me/c/{SUPERGROUP_ID_OFFSET - message.chat.id}/{topic}{message.message_id}"


def _iter_attachments(api: TelegramApi, message: types.Message) -> Iterator[Attachment]:
    if message.photo:
        photo = message.photo[-1]  # the largest size
        yield Attachment(
            "photo.jpg", "image/jpeg", photo.file_size or 0, partial(api.download_file, photo.file_id)
        )
    if file := message.document:
        download = partial(api.download_file, file.file_id)
        yield Attachment(file.file_name or "file", file.mime_type or "", file.file_size or 0, download)
