"""Renders a card in the terminal."""

import re
from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text as RichText

from handlers.core.cards import (
    Bar,
    Card,
    Highlight,
    InlineElement,
    Link,
    Meter,
    Style,
    Text,
    Time,
    list_elements,
)
from handlers.core.gauges import format_bar_gauge, format_meter_gauge

_COLORS: dict[Style, str] = {"plain": "dark_orange", "good": "green", "bad": "red", "warning": "yellow"}
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def strip_control_characters(text: str) -> str:
    """Remove control characters, so that `text` cannot contain terminal escape sequences."""
    return _CONTROL_CHARACTERS.sub("", text)


def render_card(card: Card) -> Panel:
    """Return `card` as a Rich panel. Its controls and files are omitted."""
    title = RichText(strip_control_characters(card.title), style="bold")
    return Panel(
        Group(*_render_sections(card)),
        title=title,
        title_align="left",
        border_style=_COLORS[card.tone],
        width=100,
    )


def _render_sections(card: Card) -> Iterator[RenderableType]:
    if card.text:
        yield _render_text(card.text)
    if card.meter:
        yield _render_meter(card.meter, card.tone)
    if card.quote:
        yield _render_text(["\n“", *list_elements(card.quote), "”"])
    if card.legend:
        yield _render_text(card.legend, "dim")
    for field in card.fields:
        yield _render_text(f"\n{field.name}", "bold")
        if field.text:
            yield _render_text(field.text)
        if field.bars:
            yield _render_bars(field.bars)
    if card.copy:
        yield _render_text(f"\n{card.copy}")
    if card.footer:
        yield _render_text(f"\n{card.footer}", "dim")


def _render_meter(meter: Meter, tone: Style) -> RichText:
    reference = f"   ┃ {meter.reference_label}" if meter.reference_label else ""
    return RichText.assemble(
        (format_meter_gauge(meter, 30), _COLORS[tone]), (f" {meter.label}", "bold"), (reference, "dim")
    )


def _render_bars(bars: Sequence[Bar]) -> Table:
    table = Table.grid(padding=(0, 2))
    for bar in bars:
        gauge = RichText(format_bar_gauge(bar.share, 16), _COLORS[bar.tone])
        table.add_row(_render_text(bar.label), gauge, f"{bar.share:4.0%}", _render_text(bar.detail, "dim"))
    return table


def _render_text(text: Text, style: str = "") -> RichText:
    return RichText.assemble(
        *(
            (strip_control_characters(content), element_style)
            for content, element_style in map(_format_element, list_elements(text))
        ),
        style=style,
    )


def _format_element(element: InlineElement) -> tuple[str, str]:
    match element:
        case Highlight(text, "plain"):
            return text, "bold"
        case Highlight(text, tone):
            return text, f"underline {_COLORS[tone]}"
        case Link(text, url):
            return f"{text} ({url})", ""
        case Time(at, style):
            # Not converted: `at` is in the zone that the user requested, not necessarily the system's.
            return at.strftime("%H:%M" if style == "time" else "%a %d %b %Y, %H:%M"), ""
        case _:
            return element, ""
