"""The format-independent message that every chat export is converted to."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from common.dates import DateOrder
from common.files.rows import ReadOptions, Row, normalize_text

_EVERYONE_MENTION = re.compile(r"(?<!\w)@(?:everyone|here|channel|all)\b")


@dataclass(slots=True)
class ChatMessage:
    """An exported message. The attribute names are the field names of its row."""

    id: str
    text: str
    author: str  # a stable id where the export has one, else the name
    author_name: str
    sent_at: datetime | str | None  # naive if the export has no zone; text if the date order is ambiguous
    reply_to: str | None = None
    channel: str | None = None
    reaction_count: int = 0
    mentions: Sequence[str] = ()  # `author` values
    is_bot: bool = False
    original_sent_at: datetime | None = None  # of a forwarded message
    date_order: DateOrder | None = None  # as inferred from the export's timestamps

    def to_row(self, number: int, options: ReadOptions) -> Row | None:
        """Return the row, or None for a message without text or an excluded bot message."""
        text = normalize_text(self.text).strip()
        if not text or (self.is_bot and not options.include_bots):
            return None
        values = {name: getattr(self, name) for name in self.__slots__}
        values |= {"text": text, "mentions_everyone": bool(_EVERYONE_MENTION.search(text))}
        return Row(number, values, kind="chat")


def join_sections(sections: Iterable[str | None]) -> str:
    """Join the non-empty `sections` of a message with line breaks."""
    return "\n".join(filter(None, sections))
