"""The message records of Telegram Desktop's result.json."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime, timezone
from typing import Any

from common.files.chat.message import ChatMessage, join_sections

_DELIMITERS = {"code": "`", "pre": "```", "strikethrough": "~~"}
_BOT_NAME = re.compile(r"(?:[a-z ]Bot|[ _]bot)$")  # The export has no bot flag.


def is_message(record: Mapping[str, Any]) -> bool:
    """Return whether `record` is an element of an export's `messages`."""
    if "date_unixtime" in record and "text" in record:
        return True
    has_sender = "from_id" in record or "actor_id" in record  # Older exports have only `date`.
    return has_sender and "date" in record and record.get("type") in ("message", "service")


def parse_message(record: Mapping[str, Any]) -> ChatMessage | None:
    """Return the message with its formatted text flattened, or None for a service message."""
    if record.get("type") == "service":
        return None
    text = record.get("text") or []
    entities = [{"text": part} if isinstance(part, str) else part for part in _ensure_list(text)]
    name = record.get("from") or "Deleted Account"
    reply_to = None if "reply_to_peer_id" in record else record.get("reply_to_message_id")
    has_bot_buttons = "inline_bot_buttons" in record and "via_bot" not in record
    return ChatMessage(
        str(record["id"]),
        join_sections(["".join(map(_format_entity, entities)), (record.get("poll") or {}).get("question")]),
        str(record.get("from_id") or name),
        name,
        _parse_time(record),
        reply_to=None if reply_to is None else str(reply_to),
        reaction_count=sum(int(reaction.get("count", 1)) for reaction in record.get("reactions") or ()),
        mentions=[f"user{entity['user_id']}" for entity in entities if "user_id" in entity],
        is_bot=bool(_BOT_NAME.search(name)) or (has_bot_buttons and "forwarded_from" not in record),
    )


def _ensure_list(text: Any) -> list[Any]:
    return text if isinstance(text, list) else [text]


def _format_entity(entity: Mapping[str, Any]) -> str:
    delimiter = _DELIMITERS.get(entity.get("type", ""), "")
    return f"{delimiter}{entity['text']}{delimiter}"


def _parse_time(record: Mapping[str, Any]) -> datetime:
    """`date` is the exporting computer's local time; its difference from `date_unixtime` is the offset."""
    local_time = datetime.fromisoformat(record["date"])
    if "date_unixtime" not in record:
        return local_time
    instant = datetime.fromtimestamp(int(record["date_unixtime"]), UTC)
    offset = local_time.replace(tzinfo=UTC) - instant
    is_valid_offset = abs(offset.total_seconds()) <= 14 * 3600 and offset.total_seconds() % 900 == 0
    return instant.astimezone(timezone(offset)) if is_valid_offset else instant
