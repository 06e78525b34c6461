"""Renders a card's text as Discord Markdown, with user text escaped."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from discord.utils import TimestampStyle, format_dt

from handlers.core.cards import Highlight, InlineElement, Link, Time
from handlers.core.utf16 import count_utf16_units

_SPECIAL_SYNTAX = re.compile(
    r"""[\\*_~`|<\[\]]                        # emphasis, code, spoilers, mentions, masked links
    | :(?=//) | \.(?=gg/|com/invite)          # bare links and invites
    | @(?=everyone|here)
    | (?<!\S)[>#-] | (?<=\d)\.(?=[ ])         # quotes, headings and lists
    """,
    re.VERBOSE | re.IGNORECASE,
)
_TRIMMED_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_EMPHASIS = {"plain": "**", "good": "**", "bad": "__", "warning": "__"}
_TIME_STYLES: dict[str, TimestampStyle] = {"full": "f", "time": "t", "relative": "R"}
ZERO_WIDTH_SPACE = "\u200b"


@dataclass(frozen=True)
class Gauge:
    """Block characters, which line up only in a fixed-width font."""

    text: str


type Part = InlineElement | Gauge


def escape_markdown(text: str) -> str:
    """Escape everything that Discord would format, link or resolve as a mention."""
    return text if text.isalpha() or text.isspace() else _SPECIAL_SYNTAX.sub(r"\\\g<0>", text)


def render_markdown(parts: Sequence[Part], limit: int, *, quoted: bool = False) -> str:
    """Render `parts` within `limit` UTF-16 units. Truncation precedes escaping, so no markup is cut."""

    def render_parts(parts: Sequence[Part] | Iterator[Part]) -> str:
        text = "".join(map(_render_part, parts)).strip()
        return "> " + text.replace("\n", "\n> ") if quoted and text else text

    full_text = render_parts(parts)
    if count_utf16_units(full_text) <= limit:
        return full_text
    character_count = bisect_right(
        range(1, limit),
        limit - 1,
        key=lambda size: count_utf16_units(render_parts(_slice_parts(parts, size))),
    )
    return render_parts(_slice_parts(parts, character_count)) + "…"


def _render_part(part: Part) -> str:
    match part:
        case str():
            return escape_markdown(part)
        case Highlight(text, tone):
            # Emphasis can neither span lines nor touch a space, and two that touch each other would merge.
            delimiter = _EMPHASIS[tone]
            return (
                _TRIMMED_LINE.sub(lambda words: delimiter + words[0] + delimiter, escape_markdown(text))
                + ZERO_WIDTH_SPACE
            )
        case Link(text, url):
            # Discord shows a link's label as plain text when it holds brackets or another link.
            return f"[{escape_markdown(text.replace('[', '(').replace(']', ')'))}]({url})"
        case Time(at, style):
            return format_dt(at, _TIME_STYLES[style])
        case Gauge(text):
            return f"`{text}`"


def _slice_parts(parts: Sequence[Part], character_count: int) -> Iterator[Part]:
    for part in parts:
        if character_count <= 0:
            return
        if isinstance(part, str):
            yield part[:character_count]
            character_count -= len(part)
        elif isinstance(part, Highlight):
            yield replace(part, text=part.text[:character_count])
            character_count -= len(part.text)
        else:
            yield part
            character_count -= 1
