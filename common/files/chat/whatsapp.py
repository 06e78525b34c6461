"""WhatsApp's text export, from Android and iOS, and messages copied from WhatsApp Web."""

import io
import re
from collections.abc import Iterator

from common.errors import UserError
from common.files.chat.message import ChatMessage
from common.files.chat.timestamps import DATE, TIME, infer_date_order, iter_entries, parse_timestamp
from common.files.rows import ReadOptions, Row
from common.files.source import reset_text_position

_LINE_START = r"[\u200e\u200f\ufeff]*"
_HEADER_PATTERNS = (
    re.compile(rf"{_LINE_START}{DATE},?\s(?:[^\W\d]{{1,5}}\s)?{TIME}\s[-–]\s(?P<rest>.*)"),  # Android
    re.compile(rf"{_LINE_START}\[{DATE},?\s(?:[^\W\d]{{1,5}}\s)?{TIME}\]\s(?P<rest>.*)"),  # iOS
    re.compile(rf"{_LINE_START}\[{TIME},\s{DATE}\]\s(?P<rest>.*)"),  # Web
)
_AUTHOR_AND_TEXT = re.compile(r"(?P<author>.{1,80}?):(?:\s|$)(?P<text>.*)")
# A system notice has no author, but the group name that it quotes may contain a colon.
_NOTICE_PREFIX = re.compile(r'\b(?:changed|created) (?:the |this )?(?:group|subject)|^[^"]*"[^"]*$|“[^”]*$')
# iOS marks generated text with U+200E in every language. The English forms cover Android.
_GENERATED_TEXT = re.compile(
    r"""
    \u200e<[^<>]*> | \u200e\w+\ omitted$ | ^.*document\ omitted$
    | <(?:attached:[^<>]{1,200} | This\ message\ was\ edited)>
    | ^(?: <[^\W\d][^<>]{4,60}>  # "<Media omitted>" in any language
        | .{1,200}\.\w{2,4}\ \((?:file\ attached | Datei\ angehängt | archivo\ adjunto | fichier\ joint)\)
        | (?:image | video | audio | sticker | GIF | Contact\ card)\ omitted
        | This\ message\ was\ deleted\.? | You\ deleted\ this\ message\.? | Waiting\ for\ this\ message
        | Missed\ (?:voice | video)\ call | live\ location\ shared | location:\ https://\S+ | null
        | POLL: | OPTION:\ .*\ \(\d+\ votes?\)
        | Messages\ and\ calls\ are\ end-to-end\ encrypted\..*
    )$
    """,
    re.VERBOSE,
)
_DIRECTION_MARKS = re.compile(r"[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_MENTION = re.compile(r"@\u2068([^\u2069]+)\u2069")


def is_whatsapp_transcript(preview: str) -> bool:
    """Return whether the start of a file consists of WhatsApp messages."""
    return _find_header_pattern(preview) is not None


def read_whatsapp_transcript(text: io.TextIOWrapper, options: ReadOptions) -> Iterator[Row]:
    """Yield each message, without system notices and media placeholders. Its id is its line number."""
    pattern = _find_header_pattern(reset_text_position(text).read(1 << 16)) or _HEADER_PATTERNS[0]
    inferred_order = infer_date_order(text, pattern)
    for entry in iter_entries(text, pattern):
        parts = _AUTHOR_AND_TEXT.fullmatch(entry.header["rest"])
        if parts is None or _NOTICE_PREFIX.search(parts["author"]):
            continue
        author = _remove_direction_marks(parts["author"]).lstrip("~").strip()
        content = "\n".join([parts["text"].rstrip(), *entry.lines]).rstrip()
        if parts["text"].startswith("\u200e") and not parts["text"].startswith("\u200e<"):
            continue  # The following lines also belong to the notice, poll or location.
        try:
            sent_at = parse_timestamp(entry.header, inferred_order or options.date_order)
        except UserError as error:
            yield Row(entry.line_number, problem=str(error))
            continue
        message = ChatMessage(
            str(entry.line_number),
            _remove_direction_marks("\n".join(_GENERATED_TEXT.sub("", line) for line in content.split("\n"))),
            author,
            author,
            sent_at,
            mentions=[name.lstrip("~").strip() for name in _MENTION.findall(content)],
            is_bot=author == "Meta AI",
            date_order=options.date_order or inferred_order,
        )
        if row := message.to_row(entry.line_number, options):
            yield row


def _find_header_pattern(preview: str) -> re.Pattern[str] | None:
    lines = [line for line in preview.splitlines() if line.strip()]
    for pattern in _HEADER_PATTERNS:
        headers = [pattern.match(line) for line in lines]
        has_author = any(header and _AUTHOR_AND_TEXT.fullmatch(header["rest"]) for header in headers)
        # A title may precede the first message.
        if has_author and (headers[0] or (any(headers[:4]) and sum(map(bool, headers)) > 2)):
            return pattern
    return None


def _remove_direction_marks(text: str) -> str:
    return _DIRECTION_MARKS.sub("", text).replace("\u202f", " ")
