"""Lays out cards as paragraphs of styled runs, for platforms whose formatting is data instead of markup."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC
from typing import Literal

from handlers.core.cards import Card, Field, File, Highlight, Link, Text, Time, list_elements
from handlers.core.gauges import format_bar_gauge, format_meter_gauge
from handlers.core.registry import Registry
from handlers.core.utf16 import count_utf16_units, truncate_utf16

MAX_CARDS, MAX_FIELDS = 6, 40
_METER_CELLS, _BAR_CELLS = 14, 8  # a line must fit a phone's screen
_SEPARATOR_UNITS = 2
_NEUTRAL_MARKUP = re.compile(r"<([@#])[!&]?(\w{1,32})>|<a?(:\w{1,32}:)\d{1,20}>")

type RunStyle = Literal["plain", "bold", "underline", "code"]


@dataclass(frozen=True)
class Run:
    """Text in one style. With `time`, the text is the fallback for clients that cannot localize it."""

    text: str
    style: RunStyle = "plain"
    url: str = ""
    time: Time | None = None


@dataclass(frozen=True)
class Paragraph:
    """A block of text. Each card starts with a `title`; a `copy` paragraph is never truncated."""

    kind: Literal["title", "text", "quote", "copy", "note"]
    runs: Sequence[Run]

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)


@dataclass(frozen=True)
class Layout:
    """The text of one message, and the files that accompany it."""

    paragraphs: Sequence[Paragraph]
    charts: Sequence[File]
    downloads: Sequence[File]


class LayoutBuilder:
    """`format_command` maps a name such as `food list` to what a user types on the platform.

    `escape_text` is applied to every run outside a `copy` paragraph, before lengths are measured.
    """

    def __init__(
        self,
        registry: Registry,
        format_command: Callable[[str], str],
        max_units: int,
        escape_text: Callable[[str], str] = str,
    ) -> None:
        names = {name for entry in registry.commands.values() for name in (entry.name, entry.group_name)}
        alternatives = "|".join(map(re.escape, sorted({*names, "analyse"}, key=len, reverse=True)))
        self._command_pattern = re.compile(rf"(?<![^\s(])/({alternatives})(?![\w/])")
        self._format_command, self._max_units = format_command, max_units
        self._escape_text = escape_text

    def build_layout(self, cards: Sequence[Card]) -> Layout:
        """Lay out `cards` within `max_units` UTF-16 code units, by truncating the longest paragraphs."""
        cards, paragraphs = cards[:MAX_CARDS], list[Paragraph]()
        downloads = [card.download for card in cards if card.download]
        for card in cards:
            if count_utf16_units(card.copy) > self._max_units // (2 * len(cards)):
                downloads.append(File("text.txt", card.copy.encode(errors="replace")))
                card = replace(card, copy="")
            paragraphs += [
                self._escape_paragraph(entry) for entry in self._iter_paragraphs(card) if entry.text.strip()
            ]
        charts = [card.chart for card in cards if card.chart]
        return Layout(_fit_paragraphs(paragraphs, self._max_units), charts, downloads)

    def format_commands(self, text: str) -> str:
        """Rewrite each `/command` in the bot's own `text` in the platform's syntax."""
        return self._command_pattern.sub(lambda match: self._format_command(match[1]), text)

    def _escape_paragraph(self, paragraph: Paragraph) -> Paragraph:
        if paragraph.kind == "copy":
            return paragraph
        return replace(
            paragraph, runs=[replace(run, text=self._escape_text(run.text)) for run in paragraph.runs]
        )

    def _iter_paragraphs(self, card: Card) -> Iterator[Paragraph]:
        yield Paragraph("title", self._convert_text([Highlight(card.title)]))
        if meter := card.meter:
            reference = f"  ┃ {meter.reference_label}" if meter.reference_label else ""
            label = self._convert_text([" ", Highlight(meter.label), reference])
            yield Paragraph("text", [Run(format_meter_gauge(meter, _METER_CELLS), "code"), *label])
        yield Paragraph("text", self._convert_text(card.text))
        yield Paragraph("quote", _convert_user_text(card.quote))
        yield Paragraph("note", self._convert_text(card.legend))
        for field in card.fields[:MAX_FIELDS]:
            yield Paragraph("text", list(self._iter_field_runs(field)))
        yield Paragraph("copy", _convert_user_text(card.copy))
        yield Paragraph("note", self._convert_text(card.footer))

    def _iter_field_runs(self, field: Field) -> Iterator[Run]:
        yield from self._convert_text([Highlight(field.name), "\n" if field.name and field.text else ""])
        yield from self._convert_text(field.text)
        for bar in field.bars:
            yield from (
                Run("\n"),
                Run(f"{format_bar_gauge(bar.share, _BAR_CELLS)} {bar.share:>4.0%}", "code"),
            )
            yield from _convert_user_text([" ", bar.label, " · " if bar.detail else ""])
            yield from _convert_user_text(bar.detail)

    def _convert_text(self, text: Text) -> list[Run]:
        return [replace(run, text=self.format_commands(run.text)) for run in _convert_user_text(text)]


def _convert_user_text(text: Text) -> list[Run]:
    runs = []
    for element in list_elements(text):
        match element:
            case str():
                runs.append(Run(_format_neutral_markup(element)))
            case Highlight(words, tone):
                style: RunStyle = "underline" if tone in ("bad", "warning") else "bold"
                runs.append(Run(_format_neutral_markup(words), style))
            case Link(label, url):
                runs.append(Run(_format_neutral_markup(label), url=url))
            case Time(at, time_style):
                pattern = "%H:%M UTC" if time_style == "time" else "%a %d %b %H:%M UTC"
                runs.append(Run(at.astimezone(UTC).strftime(pattern), time=element))
    return [run for run in runs if run.text]


def _format_neutral_markup(text: str) -> str:
    """Show `<@name>` as `@name`, and a custom emoji as `:name:`."""
    return _NEUTRAL_MARKUP.sub(r"\1\2\3", text)


def _fit_paragraphs(paragraphs: Sequence[Paragraph], max_units: int) -> list[Paragraph]:
    sizes = [count_utf16_units(paragraph.text) for paragraph in paragraphs]
    budget = max_units - _SEPARATOR_UNITS * len(paragraphs)

    def count_total_units(cap: int) -> int:
        entries = zip(paragraphs, sizes, strict=True)
        return sum(size if paragraph.kind == "copy" else min(size, cap) for paragraph, size in entries)

    if sum(sizes) <= budget:
        return list(paragraphs)
    cap = bisect_right(range(1, max_units), budget, key=count_total_units)
    return [
        paragraph
        if size <= cap or paragraph.kind == "copy"
        else replace(paragraph, runs=[*_slice_runs(paragraph.runs, cap - 1), Run("…")])
        for paragraph, size in zip(paragraphs, sizes, strict=True)
    ]


def _slice_runs(runs: Iterable[Run], unit_count: int) -> Iterator[Run]:
    for run in runs:
        if (size := count_utf16_units(run.text)) > unit_count:
            if not run.time and (prefix := truncate_utf16(run.text + "…", unit_count + 1)[:-1]):
                yield replace(run, text=prefix)
            return
        unit_count -= size
        yield run
