"""DiscordChatExporter's JSON, CSV and plain-text formats."""

import io
import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from common.dates import DateOrder
from common.errors import UserError
from common.files.chat.message import ChatMessage, join_sections
from common.files.chat.timestamps import DATE, TIME, infer_date_order, iter_entries, parse_timestamp
from common.files.rows import ReadOptions, Row
from common.files.source import reset_text_position
from common.files.values import AmbiguousDateError, parse_datetime

# The exporter writes the number of a type that it has no name for: 19 is a reply, 20 and 23 are commands.
_CONTENT_TYPES = ("Default", "Reply", "ChatInputCommand", "ContextMenuCommand", "19", "20", "23")
# CSV and text have no type. These are the texts that the exporter generates for system notices.
_SYSTEM_NOTICE = re.compile(
    r"Joined the server\.|Pinned a message\.|Started a thread\.|Left the group\.|Changed the channel icon\."
    r"|(?:Added|Removed) (?:a recipient|.+ (?:to|from) the group)\.|Changed the channel name(?:\.|: .+)"
    r"|Started a call that lasted [\d,]+ minutes\."
)
_PREAMBLE = re.compile(r"={20,}\s+Guild: .*\s+Channel: (?:.* / )?(?P<channel>.*?)\s*$", re.MULTILINE)
_POSTAMBLE = re.compile(r"^={20,}\s+Exported .* message\(s\)(?s:.*)", re.MULTILINE)
_HEADER = re.compile(rf"\[{DATE},? {TIME}\] (?P<author>\S.{{0,60}}?)(?: \(pinned\))?\s*$")
_SECTION = re.compile(
    r"^\{(Attachments|Embed|Stickers|Reactions|Components|Forwarded Message)\}[ \t]*$", re.MULTILINE
)
_METADATA_LINE = re.compile(r"^(?:https?://\S+|Originally sent: .*)$\n?", re.MULTILINE)
_REACTION = re.compile(r"[^\s,()]+(?: \((\d{1,9})\))?")
_DISCRIMINATOR = re.compile(r"#\d{4}$")
_UNIQUE_USERNAMES_YEAR = 2024


class BotDetector:
    """Identifies bots in CSV and text, which have no bot flag: since 2024, only they have a discriminator."""

    def __init__(self) -> None:
        self._has_unique_usernames = False

    def is_bot(self, author_name: str, sent_at: datetime | str | None) -> bool:
        """Return whether the author has a discriminator although an earlier author had none."""
        if not _DISCRIMINATOR.search(author_name) or author_name.endswith("#0000"):
            self._has_unique_usernames = True
            return False
        is_recent = not isinstance(sent_at, datetime) or sent_at.year >= _UNIQUE_USERNAMES_YEAR
        return self._has_unique_usernames and is_recent


def is_json_message(record: Mapping[str, Any]) -> bool:
    """Return whether `record` is an element of a JSON export's `messages`."""
    author = record.get("author")
    return isinstance(author, dict) and "isBot" in author and "content" in record


def parse_json_message(record: Mapping[str, Any]) -> ChatMessage | None:
    """Return the message with its embeds and forwarded content, or None for a system notice."""
    if str(record.get("type", "Default")) not in _CONTENT_TYPES:
        return None
    author, forwarded = record["author"], record.get("forwardedMessage") or {}
    reference = record.get("reference") or {}
    is_reply = reference.get("messageId") and not forwarded and reference.get("type") != "Forward"
    name = author.get("nickname") or author.get("name") or ""
    return ChatMessage(
        str(record.get("id", "")),
        join_sections([*_iter_sections(record), *_iter_sections(forwarded)]),
        str(author.get("id") or name),
        name,
        parse_datetime(record.get("timestamp"), "timestamp"),
        reply_to=str(reference["messageId"]) if is_reply else None,
        reaction_count=sum(int(reaction.get("count", 1)) for reaction in record.get("reactions") or ()),
        mentions=[str(user["id"]) for user in record.get("mentions") or ()],
        is_bot=author["isBot"] is True,
        original_sent_at=parse_datetime(forwarded.get("timestamp"), "timestamp"),
    )


def _iter_sections(record: Mapping[str, Any]) -> Iterator[str | None]:
    yield (content := record.get("content") or "")
    for embed in record.get("embeds") or ():
        if embed.get("url") and embed["url"] in content:
            continue  # A link preview is not the author's text.
        yield from (embed.get("title"), embed.get("description"))
        yield from (f"{field['name']}: {field['value']}" for field in embed.get("fields") or ())
        yield (embed.get("footer") or {}).get("text")


def is_csv_message(record: Mapping[str, Any]) -> bool:
    """Return whether `record`, with normalized column names, is a row of a CSV export."""
    return "authorid" in record and record.keys() >= {"author", "date", "content"}


def parse_csv_message(
    number: int, record: Mapping[str, Any], bot_detector: BotDetector, options: ReadOptions
) -> ChatMessage | None:
    """Return the message, or None for a system notice. Its id is its row `number`."""
    text, name = str(record["content"]), str(record["author"] or record["authorid"]).strip()
    if _SYSTEM_NOTICE.fullmatch(text.strip()):
        return None
    is_day_first = options.date_order is DateOrder.DAY_FIRST if options.date_order else None
    try:
        sent_at: datetime | str | None = parse_datetime(record["date"], "date", is_day_first)
    except AmbiguousDateError:
        sent_at = str(record["date"])
    # The name identifies the author, because a spreadsheet rounds an 18-digit AuthorID.
    return ChatMessage(
        str(number),
        text,
        name,
        name,
        sent_at,
        reaction_count=_count_reactions(str(record.get("reactions", ""))),
        is_bot=bot_detector.is_bot(name, sent_at),
    )


def is_discord_transcript(preview: str) -> bool:
    """Return whether the start of a file is the preamble of a plain-text export."""
    return bool(_PREAMBLE.search(preview[:1000]))


def read_discord_transcript(text: io.TextIOWrapper, options: ReadOptions) -> Iterator[Row]:
    """Yield each message of a plain-text export. Its id is its line number."""
    preamble = _PREAMBLE.search(reset_text_position(text).read(2000))
    inferred_order, bot_detector = infer_date_order(text, _HEADER), BotDetector()
    for entry in iter_entries(text, _HEADER):
        content, *parts = _SECTION.split(_POSTAMBLE.sub("", "\n".join(entry.lines)))
        if _SYSTEM_NOTICE.fullmatch(content := content.strip()):
            continue
        try:
            sent_at = parse_timestamp(entry.header, inferred_order or options.date_order)
        except UserError as error:
            yield Row(entry.line_number, problem=str(error))
            continue
        sections = list(zip(parts[::2], parts[1::2], strict=True))
        author = entry.header["author"]
        message = ChatMessage(
            str(entry.line_number),
            join_sections([content, *(_get_section_text(name, body, content) for name, body in sections)]),
            author,
            author,
            sent_at,
            channel=preamble["channel"] if preamble else None,
            reaction_count=sum(_count_reactions(body) for name, body in sections if name == "Reactions"),
            is_bot=bot_detector.is_bot(author, sent_at),
            date_order=options.date_order or inferred_order,
        )
        if row := message.to_row(entry.line_number, options):
            yield row


def _get_section_text(name: str, body: str, content: str) -> str:
    is_link_preview = name == "Embed" and any(url.strip() in content for url in _METADATA_LINE.findall(body))
    if is_link_preview or name in ("Attachments", "Stickers", "Reactions"):
        return ""
    return _METADATA_LINE.sub("", body).strip()


def _count_reactions(reactions: str) -> int:
    return sum(int(count or 1) for count in _REACTION.findall(reactions))
