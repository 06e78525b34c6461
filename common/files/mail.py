"""Reads .eml and .mbox files: one row per message, without signatures and quoted replies."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email import message_from_bytes, policy
from email.errors import MessageError
from email.message import EmailMessage
from typing import IO, cast

from common.errors import UserError
from common.files.pages import extract_visible_text
from common.files.rows import Row, normalize_text
from common.files.source import MAX_DOCUMENT_BYTES
from common.files.values import parse_datetime

MAX_FORWARD_DEPTH = 5  # Deeper forwards are kept with their headers.

_FORWARD_SUBJECT = re.compile(r"\s*(?:\[[^\]]*\]\s*)*(?:fwd?|wg|tr|rv|enc)\s*:", re.IGNORECASE)
_REPLY_SUBJECT = re.compile(r"\s*(?:\[[^\]]*\]\s*)*(?:re|aw|sv)\s*:", re.IGNORECASE)
_FORWARD_MARKER = r"(?:Begin forwarded message:|-{2,} ?Forwarded [Mm]essage ?-{2,})"
_FORWARD_LINE = re.compile(rf"^(?:> ?)?{_FORWARD_MARKER}[ \t]*$", re.MULTILINE)
_HEADER_LINE = r"\*?(?:Sent|Date|To|Cc|Subject|Reply-To|Importance):.*"
# The header block that precedes an included message. Outlook uses it for both replies and forwards.
_HEADER_BLOCK = re.compile(
    r"^(?:(?:-{2,} ?Original Message ?-{2,}|_{10,})[ \t]*\n{1,3})?"
    rf"\*?From:(?! *\d).*(?P<gap>\n\n?){_HEADER_LINE}(?:(?P=gap){_HEADER_LINE})+",
    re.MULTILINE,
)
_HEADER_DATE = re.compile(r"^\*?(?:Sent|Date):\*?(.*?)(?: (?![AP]M)[A-Z]{2,5})?[ \t]*$", re.MULTILINE)
_HEADER_SUBJECT = re.compile(r"^\*?Subject:\*?(.*)$", re.MULTILINE)
_QUOTE_PREFIX = re.compile(r"^> ?", re.MULTILINE)
_QUOTES_AND_SIGNATURE = re.compile(
    r"^>(?!From ).*\n?|^On .{1,200}(?:\n.{0,200})?\bwrote:[ \t]*$|^-- \n(?s:.*)", re.MULTILINE
)
_QUOTE_XPATH = "//blockquote[@type or contains(@class, 'gmail_quote')]"
# Apple Mail wraps a forwarded message in the same element as a quoted reply.
_NESTED_QUOTE_XPATH = "//blockquote//blockquote[@type] | //blockquote[contains(@class, 'gmail_quote')]"


def read_message(file: IO[bytes]) -> Iterator[Row]:
    """Read an .eml file as one row."""
    if content := file.read(MAX_DOCUMENT_BYTES + 1):
        yield _parse_message(1, content)


def read_mailbox(file: IO[bytes]) -> Iterator[Row]:
    """Stream an mbox file. The standard `mailbox` module requires a path, so it cannot read gzip."""
    number, content = 0, bytearray()
    while line := file.readline(MAX_DOCUMENT_BYTES):
        if line.startswith(b"From "):
            if number:
                yield _parse_message(number, bytes(content))
            number, content = number + 1, bytearray()
        elif not number and line.strip():
            raise UserError('This is not an mbox file: it should start with a "From " line.')
        elif len(content) <= MAX_DOCUMENT_BYTES:
            content += line[1:] if line.startswith(b">From ") else line
    if number:
        yield _parse_message(number, bytes(content))


def _parse_message(number: int, content: bytes) -> Row:
    if len(content) > MAX_DOCUMENT_BYTES:
        return Row(number, problem=f"The message is too large: the limit is {MAX_DOCUMENT_BYTES >> 20} MB.")
    try:
        message = message_from_bytes(content, policy=policy.default)
        text, original_sent_at = _extract_text(message)
        sender = next(iter(message["from"].addresses), None) if message["from"] else None
        values = {
            "text": text,
            "id": str(message["message-id"] or "").strip() or None,
            "reply_to": str(message["in-reply-to"] or "").strip() or None,
            "author": sender and sender.addr_spec,
            "author_name": sender and (sender.display_name or sender.addr_spec),
            "source": sender and sender.addr_spec,
            "sent_at": _get_date(message),
            "original_sent_at": original_sent_at,
        }
    except MessageError, LookupError, ValueError, AttributeError, RecursionError:
        return Row(number, problem="The message is damaged, or has an unknown encoding.")
    return Row(number, values, kind="mail")


def _get_date(message: EmailMessage) -> datetime | str | None:
    """Return the Date header. An invalid one is returned as text, and fails only where it is used."""
    raw_date = next((value for name, value in message.raw_items() if name.lower() == "date"), None)
    if raw_date is None or (sent_at := message["date"].datetime) is None:
        return raw_date
    # RFC 5322 defines -0000 as UTC with an unknown local zone; `email` parses it as a naive time.
    return cast("datetime", sent_at.replace(tzinfo=UTC) if "-0000" in raw_date else sent_at)


def _extract_text(message: EmailMessage) -> tuple[str, datetime | None]:
    """Return the subject and body, and the time at which a forwarded message was first sent."""
    subject = str(message["subject"] or "")
    is_forward = bool(_FORWARD_SUBJECT.match(subject))
    body, original_sent_at = _remove_quotes(_extract_body(message, is_forward), subject, is_forward)
    sections = [subject, body]
    for part in message.iter_attachments():
        if part.get_content_type() == "message/rfc822":  # forwarded as an attachment
            original = part.get_content()
            sections.append(_extract_text(original)[0])
            original_sent_at = date if isinstance(date := _get_date(original), datetime) else None
    return normalize_text("\n\n".join(filter(None, map(str.strip, sections)))), original_sent_at


def _extract_body(part: EmailMessage, is_forward: bool) -> str:
    """Concatenate the inline text parts: an inline image splits a body into several."""
    if part.get_content_maintype() == "multipart":
        subparts = cast("list[EmailMessage]", list(part.iter_parts()))
        if part.get_content_subtype() != "alternative":
            return "\n".join(filter(None, (_extract_body(subpart, is_forward) for subpart in subparts)))
        return next(filter(str.strip, (_extract_body(subpart, is_forward) for subpart in subparts)), "")
    if part.is_attachment() or part.get_content_type() not in ("text/plain", "text/html"):
        return ""
    if part.get_content_charset() is None:
        part.set_param("charset", "utf-8")
    content: str = part.get_content().replace("\r\n", "\n").replace("\r", "\n")
    if part.get_content_subtype() == "plain":
        return content
    is_forward = is_forward or "Begin forwarded message:" in content
    return extract_visible_text(content, _NESTED_QUOTE_XPATH if is_forward else _QUOTE_XPATH)


def _remove_quotes(body: str, subject: str, is_forward: bool, depth: int = 0) -> tuple[str, datetime | None]:
    """Remove what a reply quotes, so that it does not announce an event again. A forward is kept."""
    marker, header = _FORWARD_LINE.search(body), _HEADER_BLOCK.search(body)
    is_quoted_marker = marker and marker[0].startswith(">") and _REPLY_SUBJECT.match(subject)
    if marker and not is_quoted_marker and not (header and header.start() < marker.start()):
        comment, forwarded = body[: marker.start()], body[marker.end() :].lstrip("\n")
        if forwarded.startswith(">"):
            forwarded = _QUOTE_PREFIX.sub("", forwarded)
    elif header and (is_forward or _REPLY_SUBJECT.match(subject) or "Sent:" in header[0]):  # not a memo
        comment, forwarded = body[: header.start()], body[header.start() :] if is_forward else ""
    else:
        comment, forwarded = body, ""
    sections, sent_at = [_QUOTES_AND_SIGNATURE.sub("", comment)], None
    original_subject = ""
    if header := _HEADER_BLOCK.match(forwarded := forwarded.lstrip()):
        forwarded = forwarded[header.end() :]
        original_subject = "".join(_HEADER_SUBJECT.findall(header[0])).strip()
        if original_subject not in subject:
            sections.append(original_subject)
        with suppress(UserError):
            sent_at = parse_datetime("".join(_HEADER_DATE.findall(header[0])), "date")
    if forwarded and depth == MAX_FORWARD_DEPTH:
        sections.append(forwarded)
    elif forwarded:
        is_nested_forward = bool(_FORWARD_SUBJECT.match(original_subject))
        original, nested_sent_at = _remove_quotes(forwarded, original_subject, is_nested_forward, depth + 1)
        sections.append(original)
        sent_at = nested_sent_at or sent_at
    return "\n\n".join(filter(None, map(str.strip, sections))), sent_at
