"""Converts Slack messages to the core's `Message`."""

import re
from datetime import UTC, datetime
from functools import partial

from common.ids import qualify_id
from common.slack_text import CONTENT_SUBTYPES, USER_MENTION, extract_text
from handlers.adapters.slack import PLATFORM
from handlers.adapters.slack.api import Payload, SlackApi
from handlers.core.messages import Attachment, Message

_BROADCAST = re.compile(r"<!(?:channel|everyone|here)\b")


def is_content_message(message: Payload) -> bool:
    """Return whether somebody wrote `message`, unlike a notice such as a join."""
    return message.get("subtype") in CONTENT_SUBTYPES


def convert_message(api: SlackApi, team_url: str, channel_id: str, message: Payload) -> Message:
    """Convert `message`. A thread is part of its channel, and its replies answer its first message."""
    message_id, raw_text = message["ts"], message.get("text") or ""
    thread_ts = message.get("thread_ts") if message.get("thread_ts") != message_id else None
    link = f"{team_url}/archives/{channel_id}/p{message_id.replace('.', '')}"
    profile = message.get("user_profile") or message.get("bot_profile") or {}
    return Message(
        id=message_id,
        author_id=qualify_id(PLATFORM, message.get("user") or message.get("bot_id") or ""),
        text=extract_text(message),
        sent_at=datetime.fromtimestamp(float(message_id), UTC),
        link=f"{link}?thread_ts={thread_ts}&cid={channel_id}" if thread_ts else link,
        reply_to=thread_ts,
        from_bot="bot_id" in message or message.get("user") == "USLACKBOT",
        from_webhook=message.get("subtype") == "bot_message",
        author_name=profile.get("display_name") or profile.get("name") or message.get("username") or "",
        mentioned_user_ids=frozenset(
            qualify_id(PLATFORM, user_id) for user_id in USER_MENTION.findall(raw_text)
        ),
        mentions_everyone=bool(_BROADCAST.search(raw_text)),
        reaction_count=sum(reaction["count"] for reaction in message.get("reactions", ())),
        attachments=[
            Attachment(
                file.get("name") or "file",
                file.get("mimetype", ""),
                file.get("size", 0),
                partial(api.download_file, url),
            )
            for file in message.get("files", ())
            if (url := file.get("url_private")) and api.is_own_url(url)
        ],
    )
