"""Cards as embeds, within Discord's limits."""

from collections.abc import Iterator, Sequence

import discord

from handlers.adapters.discord.markdown import ZERO_WIDTH_SPACE, Gauge, Part, render_markdown
from handlers.core.cards import Bar, Card, Field, File, Highlight, Meter, Style, list_elements
from handlers.core.charts import COLORS
from handlers.core.gauges import format_bar_gauge, format_meter_gauge
from handlers.core.utf16 import count_utf16_units, truncate_utf16

MAX_EMBEDS, MAX_FIELDS, MAX_TOTAL = 10, 25, 6000
MAX_TITLE, MAX_VALUE = 256, 1024
_MAX_PARAGRAPH = 1500  # two of them, a meter and a legend fit a description's 4,096
_METER_CELLS, _BAR_CELLS = 20, 10


def build_embeds(cards: Sequence[Card]) -> list[discord.Embed]:
    """Return one embed per card, truncating the longest texts until the total fits `MAX_TOTAL`."""
    max_length = _MAX_PARAGRAPH
    while True:
        embeds = [_build_embed(card, index, max_length) for index, card in enumerate(cards[:MAX_EMBEDS])]
        if sum(map(_count_characters, embeds)) <= MAX_TOTAL:
            return embeds
        max_length = max_length * 2 // 3


def list_card_files(card: Card, index: int) -> list[File]:
    """Return the attachments of the card at `index` in its message."""
    files = [File(_get_chart_name(index), card.chart.content, card.chart.description)] if card.chart else []
    if card.download:
        files.append(card.download)
    if card.copy and not _can_use_code_block(card.copy, _MAX_PARAGRAPH):
        files.append(File("text.txt", card.copy.encode()))
    return files


def _build_embed(card: Card, index: int, max_length: int) -> discord.Embed:
    def render_parts(parts: Sequence[Part], limit: int, quoted: bool = False) -> str:
        return render_markdown(parts, min(limit, max_length), quoted=quoted)

    paragraphs = (
        render_parts(_build_meter_parts(card.meter), MAX_TITLE) if card.meter else "",
        render_parts(list_elements(card.text), _MAX_PARAGRAPH),
        render_parts(list_elements(card.quote), _MAX_PARAGRAPH, quoted=True),
        "-# " + render_parts(list_elements(card.legend), MAX_TITLE) if card.legend else "",
    )
    embed = discord.Embed(
        title=render_parts([card.title], MAX_TITLE),
        description="\n".join(paragraph for paragraph in paragraphs if paragraph) or None,
        colour=_get_color(card.tone),
    )
    for field in card.fields[: MAX_FIELDS - bool(card.copy)]:
        name, value = (
            render_parts([field.name], MAX_TITLE),
            render_parts(list(_iter_field_parts(field)), MAX_VALUE),
        )
        embed.add_field(name=name or ZERO_WIDTH_SPACE, value=value or ZERO_WIDTH_SPACE, inline=False)
    if card.copy and _can_use_code_block(card.copy, max_length):
        embed.add_field(name="To copy", value=f"```\n{card.copy}\n```", inline=False)
    if card.chart:
        embed.set_image(url=f"attachment://{_get_chart_name(index)}")
    if card.footer:
        embed.set_footer(text=truncate_utf16(card.footer, max_length))
    return embed


def _build_meter_parts(meter: Meter) -> list[Part]:
    reference = f"  ┃ {meter.reference_label}" if meter.reference_label else ""
    return [Gauge(format_meter_gauge(meter, _METER_CELLS)), " ", Highlight(meter.label), reference]


def _iter_field_parts(field: Field) -> Iterator[Part]:
    yield from list_elements(field.text)
    for bar in field.bars:
        yield from _build_bar_parts(bar)


def _build_bar_parts(bar: Bar) -> list[Part]:
    gauge = Gauge(f"{format_bar_gauge(bar.share, _BAR_CELLS)} {bar.share:>4.0%}")
    return ["\n", gauge, " ", bar.label, *([" · ", *list_elements(bar.detail)] if bar.detail else [])]


def _can_use_code_block(text: str, max_length: int) -> bool:
    return "```" not in text and count_utf16_units(text) + 8 <= min(MAX_VALUE, max_length)


def _get_chart_name(index: int) -> str:
    return f"chart{index}.png"


def _get_color(tone: Style) -> int:
    return int(COLORS[tone][1:], 16)


def _count_characters(embed: discord.Embed) -> int:
    fields = (text for field in embed.fields for text in (field.name, field.value))
    return count_utf16_units(
        "".join(text or "" for text in (embed.title, embed.description, embed.footer.text, *fields))
    )
