"""Renders cards as text with entities and an inline keyboard."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched

from aiogram.types import InlineKeyboardButton, InlineKeyboardMarkup, MessageEntity

from handlers.adapters.telegram.account import format_command_name
from handlers.core.action_ids import Action, ActionCodec
from handlers.core.cards import Button, Card, File, Menu
from handlers.core.layout import LayoutBuilder, Paragraph, Run
from handlers.core.registry import Registry
from handlers.core.utf16 import count_utf16_units, truncate_utf16

MAX_TEXT_UNITS, MAX_ENTITIES, MAX_BUTTONS = 4096, 100, 100
HEADING_ACTION_ID = "pn:"  # of a button that only labels a menu
_MAX_LABEL_UNITS, _ROW_WIDTH, _MAX_ROW_BUTTONS = 60, 36, 4
_BUTTON_STYLES = {"good": "success", "bad": "danger"}
_TIME_FORMATS = {"full": "wDt", "time": "t", "relative": "r"}
_BLOCK_TYPES = {"quote": "blockquote", "copy": "pre", "note": "italic"}
# Past `MAX_ENTITIES`, emphasis is dropped first.
_ENTITY_PRIORITY = ("pre", "blockquote", "date_time", "text_link", "code", "bold", "underline", "italic")
# Telegram detects a mention in any text outside code. A word joiner after the @ is invisible and stops that.
_MENTION_START = re.compile(r"@(?!\W)")  # also at the end of a run, since the next may start with the name
_WORD_JOINER = "\N{WORD JOINER}"
# An address is marked as code, which Telegram does not turn into a link.
_ADDRESS = re.compile(r"(?<![\w-])(?:\w{2,10}://|[\w-]+\.[^\W\d]{2})\S*")

type ButtonRow = list[InlineKeyboardButton]


@dataclass(frozen=True)
class RenderedMessage:
    """One text message, and the files that are sent before it."""

    text: str
    entities: list[MessageEntity]
    keyboard: InlineKeyboardMarkup | None
    charts: Sequence[File] = ()
    downloads: Sequence[File] = ()


class Renderer:
    """Renders any cards within Telegram's limits."""

    def __init__(self, registry: Registry) -> None:
        self.codec = ActionCodec(registry)
        self.layout_builder = LayoutBuilder(
            registry, lambda name: f"/{format_command_name(name)}", MAX_TEXT_UNITS, _escape_mentions
        )

    def render_cards(
        self,
        cards: Sequence[Card],
        extra_buttons: Sequence[InlineKeyboardButton] = (),
        *,
        is_prompt: bool = False,
    ) -> RenderedMessage:
        """Render `cards` as one message. With `is_prompt`, the client opens its reply interface."""
        layout = self.layout_builder.build_layout(cards)
        text, entities = _render_paragraphs(layout.paragraphs)
        rows = list(self._iter_rows(cards))
        while sum(map(len, rows)) + len(extra_buttons) > MAX_BUTTONS:
            rows.pop()
        rows += _pack_buttons(extra_buttons)
        keyboard = InlineKeyboardMarkup(inline_keyboard=rows, force_reply=is_prompt or None) if rows else None
        return RenderedMessage(text or "…", entities, keyboard, layout.charts, layout.downloads)

    def _iter_rows(self, cards: Sequence[Card]) -> Iterator[ButtonRow]:
        controls = [control for card in cards for control in card.controls]
        for menu in controls:
            if isinstance(menu, Menu) and menu.choices:
                yield [build_button(f"▾ {menu.label}", HEADING_ACTION_ID)]
                yield from _pack_buttons(list(self._iter_toggles(menu)))
        yield from _pack_buttons(
            [
                build_button(
                    control.label,
                    self.codec.encode_action(Action.from_control(control)),
                    _BUTTON_STYLES.get(control.tone),
                )
                for control in controls
                if isinstance(control, Button)
            ]
        )

    def _iter_toggles(self, menu: Menu) -> Iterator[InlineKeyboardButton]:
        """Telegram has no select menu, so each choice is a button that submits the selection, toggled."""
        for choice in menu.choices:
            chosen = [other.value for other in menu.choices if other.selected != (other is choice)]
            action_id = self.codec.encode_action(Action(menu.call.add_arguments({"chosen": chosen}), True))
            yield build_button(f"{'✅' if choice.selected else '⬜'} {choice.label}", action_id)


def build_button(label: str, action_id: str, style: str | None = None) -> InlineKeyboardButton:
    """Return a button whose press delivers `action_id`."""
    text = truncate_utf16(label.strip() or "…", _MAX_LABEL_UNITS)
    return InlineKeyboardButton(text=text, callback_data=action_id, style=style)


def _pack_buttons(buttons: Sequence[InlineKeyboardButton]) -> list[ButtonRow]:
    """A row's buttons share its width equally, so the longest label determines how many fit."""
    longest_length = max((len(button.text) for button in buttons), default=1)
    row_size = max(1, min(_MAX_ROW_BUTTONS, _ROW_WIDTH // longest_length))
    return [list(row) for row in batched(buttons, row_size, strict=False)]


def _escape_mentions(text: str) -> str:
    return _MENTION_START.sub("@" + _WORD_JOINER, text)


def _render_paragraphs(paragraphs: Sequence[Paragraph]) -> tuple[str, list[MessageEntity]]:
    parts, entities, offset = list[str](), list[MessageEntity](), 0
    for index, paragraph in enumerate(paragraphs):
        separator = "" if not index else "\n" if paragraphs[index - 1].kind == "title" else "\n\n"
        parts += [separator, paragraph.text]
        start = offset = offset + len(separator)
        for run in paragraph.runs:
            length = count_utf16_units(run.text)
            if entity := _build_entity(run, offset, length):
                entities.append(entity)
            if paragraph.kind != "copy" and not run.url:
                entities += _build_address_entities(run.text, offset)
            offset += length
        if block_type := _BLOCK_TYPES.get(paragraph.kind):
            entities.append(MessageEntity(type=block_type, offset=start, length=offset - start))
    retained = sorted(entities, key=lambda entity: _ENTITY_PRIORITY.index(entity.type))[:MAX_ENTITIES]
    return "".join(parts), sorted(retained, key=lambda entity: (entity.offset, -entity.length))


def _build_address_entities(text: str, offset: int) -> list[MessageEntity]:
    return [
        MessageEntity(
            type="code",
            offset=offset + count_utf16_units(text[: match.start()]),
            length=count_utf16_units(match[0]),
        )
        for match in _ADDRESS.finditer(text)
    ]


def _build_entity(run: Run, offset: int, length: int) -> MessageEntity | None:
    if run.time:
        return MessageEntity(
            type="date_time",
            offset=offset,
            length=length,
            unix_time=max(0, int(run.time.at.timestamp())),
            date_time_format=_TIME_FORMATS[run.time.style],
        )
    if run.url:
        return MessageEntity(type="text_link", offset=offset, length=length, url=run.url)
    return None if run.style == "plain" else MessageEntity(type=run.style, offset=offset, length=length)
