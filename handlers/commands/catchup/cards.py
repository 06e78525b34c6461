"""Renders a catch-up summary as pages of one card each."""

import math
import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, tzinfo

from handlers.core.cards import (
    Card,
    Field,
    Highlight,
    InlineElement,
    Link,
    Text,
    Time,
    join_lines,
    truncate_text,
)
from nlp.catchup.types import Catchup, ConversationSummary, FoodNotice
from nlp.text.document import Document
from nlp.text.markup import MARKUP

CONVERSATIONS_PER_PAGE = 4
NOTICES_PER_PAGE = 3
MAX_QUOTE_CHARACTERS = 120
MAX_NAME_CHARACTERS = 24

_SPOILER = re.compile(r"\|\|.+?\|\|", re.DOTALL)


def count_pages(catchup: Catchup) -> int:
    """Return the number of pages that show every conversation, question and free-food notice."""
    notice_count = max(len(catchup.unanswered_questions), len(catchup.food_notices), 1)
    return max(
        math.ceil(len(catchup.conversations) / CONVERSATIONS_PER_PAGE),
        math.ceil(notice_count / NOTICES_PER_PAGE),
    )


def build_catchup_card(
    title: str, catchup: Catchup, zone: tzinfo, pages: range, *, show_channels: bool = False
) -> Card:
    """Return one card with the entries of `pages`, which are numbered from 0."""
    conversations = catchup.conversations[
        pages.start * CONVERSATIONS_PER_PAGE : pages.stop * CONVERSATIONS_PER_PAGE
    ]
    notices = slice(pages.start * NOTICES_PER_PAGE, pages.stop * NOTICES_PER_PAGE)
    fields = [_build_conversation_field(summary, zone, show_channels) for summary in conversations]
    if food_notices := catchup.food_notices[notices]:
        fields.append(Field("🍕 Free food", join_lines(map(_format_food_notice, food_notices))))
    if questions := catchup.unanswered_questions[notices]:
        fields.append(Field("❓ Unanswered", join_lines(map(format_quote, questions))))
    conversation_count = format_count(catchup.conversation_count, "conversation")
    footer = f"{conversation_count} in {format_count(catchup.message_count, 'message')}."
    return Card(
        title, "" if fields else "No conversations, mentions or questions.", fields=fields, footer=footer
    )


def format_quote(message: Document) -> list[InlineElement]:
    """Return the author's name, linked to the message where there is a link, and the quoted text."""
    name = truncate_text(message.display_name, MAX_NAME_CHARACTERS)
    quote = (
        f"“{format_excerpt(message.text, MAX_QUOTE_CHARACTERS)}”" if message.text.strip() else "(attachment)"
    )
    if message.link:
        return [Link(name or "Message", message.link), f": {quote}"]
    return [Highlight(name), f": {quote}"] if name else [quote]


def format_excerpt(text: str, max_characters: int) -> str:
    """Return `text` on one line, with spoilers hidden and platform markup replaced by readable text."""
    return truncate_text(
        " ".join(MARKUP.sub(_format_markup, _SPOILER.sub("[spoiler]", text)).split()), max_characters
    )


def format_count(count: int, noun: str, plural: str = "") -> str:
    """Return `count` followed by `noun` or its plural."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def format_row_errors(row_errors: Mapping[int, str]) -> list[str]:
    """Return one sentence about a file's unreadable rows, or none if there are no errors."""
    if not row_errors:
        return []
    return [f"Left out {len(row_errors):,} of the rows. Row {min(row_errors)}: {row_errors[min(row_errors)]}"]


def _format_markup(match: re.Match[str]) -> str:
    markup = match[0]
    match match.lastgroup:
        case "custom_emoji":
            return f":{markup.split(':')[1]}:"
        case "time_stamp":
            seconds = int(markup.strip("<>").split(":")[1])
            return (
                f"{datetime.fromtimestamp(seconds, UTC):%d %b %H:%M} UTC" if 0 <= seconds < 1e11 else markup
            )
        case "mention":
            prefixes = {"<#": "#channel", "<@&": "@role", "<@": "@someone"}
            return next(
                (name for prefix, name in prefixes.items() if markup.startswith(prefix)),
                markup[1:].split(":")[0],
            )
        case _:
            return markup


def _build_conversation_field(summary: ConversationSummary, zone: tzinfo, show_channel: bool) -> Field:
    labels = ["mentions you"] * summary.mentions_member + ["announcement"] * summary.is_announcement
    details: Sequence[str] = [
        *labels,
        summary.quotes[0].channel * show_channel,
        format_count(summary.size, "message"),
        format_count(summary.participant_count, "person", "people") * (summary.participant_count > 1),
        format_count(summary.reaction_count, "reaction") * (summary.reaction_count > 0),
    ]
    heading: list[InlineElement] = [" · ".join(filter(None, details))]
    if summary.started_at is not None:
        heading += [" · ", Time(datetime.fromtimestamp(summary.started_at, zone))]
    icon = "🔔 " if summary.mentions_member else "📣 " if summary.is_announcement else ""
    return Field(icon + summary.title, join_lines([heading, *map(format_quote, summary.quotes)]))


def _format_food_notice(notice: FoodNotice) -> Text:
    start: list[InlineElement] = [Time(notice.start), " · "] if notice.start else []
    return [*start, *format_quote(notice.message)]
