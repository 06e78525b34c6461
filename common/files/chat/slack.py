"""The message and user records of a Slack workspace export."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from common.files.chat.message import ChatMessage
from common.slack_text import CONTENT_SUBTYPES, USER_MENTION, extract_text

_NEUTRAL_MENTION = re.compile(r"<@(\w+)>")


@dataclass(frozen=True, slots=True)
class SlackUser:
    """An entry of users.json."""

    id: str
    name: str
    is_bot: bool


def parse_slack_user(record: Any) -> SlackUser | None:
    """Return the user in an entry of users.json, or None if the entry is invalid."""
    if not isinstance(record, dict) or not isinstance(profile := record.get("profile") or {}, dict):
        return None
    user_id = str(record.get("id"))
    return SlackUser(user_id, _get_name(record | profile) or user_id, record.get("is_bot") is True)


def is_message(record: Mapping[str, Any]) -> bool:
    """Return whether `record` is an element of a day's file."""
    return "ts" in record and record.get("type") == "message"


def parse_message(record: Mapping[str, Any], users: Mapping[str, SlackUser]) -> ChatMessage | None:
    """Return the message, or None for a system notice. A thread reply refers to the thread's root."""
    if record.get("subtype") not in CONTENT_SUBTYPES:
        return None
    author = str(record.get("user") or record.get("bot_id") or "")
    user, timestamp = users.get(author), str(record["ts"])
    name = user.name if user else _get_name(record.get("user_profile") or {}) or record.get("username")
    text = _NEUTRAL_MENTION.sub(
        lambda mention: f"@{users[mention[1]].name}" if mention[1] in users else mention[0],
        extract_text(record),
    )
    thread_timestamp = str(record.get("thread_ts") or timestamp)
    return ChatMessage(
        timestamp,
        text,
        author,
        name or author,
        datetime.fromtimestamp(int(float(timestamp)), UTC),
        reply_to=thread_timestamp if thread_timestamp != timestamp else None,
        reaction_count=sum(int(reaction.get("count", 1)) for reaction in record.get("reactions") or ()),
        mentions=USER_MENTION.findall(record.get("text") or ""),
        is_bot=bool(
            record.get("bot_id")
            or record.get("subtype") == "bot_message"
            or author == "USLACKBOT"
            or (user and user.is_bot)
        ),
    )


def _get_name(profile: Mapping[str, Any]) -> str:
    return str(profile.get("display_name") or profile.get("real_name") or profile.get("name") or "")
