"""Renders cards as Block Kit. Text goes only into `rich_text` and `plain_text`, which Slack never parses."""

import html
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched

from handlers.adapters.slack import SLASH_COMMAND
from handlers.adapters.slack.api import Payload
from handlers.core.action_ids import Action, ActionCodec
from handlers.core.cards import Button, Card, File, Menu
from handlers.core.layout import LayoutBuilder, Paragraph, Run
from handlers.core.registry import Registry
from handlers.core.utf16 import truncate_utf16

MAX_TEXT_UNITS = 8000  # with the controls, below the 13,000 characters at which a message reportedly fails
MAX_BLOCKS, MAX_ACTION_ID_BYTES, MAX_LABEL_UNITS = 50, 255, 75
_MAX_ROW_BUTTONS, _MAX_OPTIONS, _MAX_HEADER_UNITS, _MAX_ALT_TEXT_UNITS = 25, 100, 150, 2000
_BUTTON_STYLES = {"good": "primary", "bad": "danger"}
_TEXT_STYLES = {"bold": "bold", "underline": "italic", "code": "code"}
_DATE_FORMATS = {"full": "{date_short_pretty} {time}", "time": "{time}", "relative": "{ago}"}
_CONTAINER_TYPES = {"quote": "rich_text_quote", "copy": "rich_text_preformatted"}


@dataclass(frozen=True)
class RenderedMessage:
    """The blocks of one message, between which its charts are inserted once they are uploaded."""

    fallback_text: str
    content_blocks: list[Payload]
    control_blocks: list[Payload]
    charts: Sequence[File]
    downloads: Sequence[File]

    def to_payload(self, chart_file_ids: Sequence[str] = ()) -> Payload:
        """Return the `text` and `blocks` arguments of a message."""
        images = [
            {
                "type": "image",
                "slack_file": {"id": file_id},
                "alt_text": truncate_utf16(chart.description or "Chart", _MAX_ALT_TEXT_UNITS),
            }
            for chart, file_id in zip(self.charts, chart_file_ids, strict=False)
        ]
        blocks = [*self.content_blocks, *images, *self.control_blocks]
        return {"text": self.fallback_text, "blocks": blocks[:MAX_BLOCKS]}


class Renderer:
    """Renders any cards within Slack's limits."""

    def __init__(self, registry: Registry) -> None:
        self.codec = ActionCodec(registry, MAX_ACTION_ID_BYTES)
        self._layout_builder = LayoutBuilder(registry, lambda name: f"{SLASH_COMMAND} {name}", MAX_TEXT_UNITS)

    def render_cards(
        self, cards: Sequence[Card], extra_buttons: Sequence[Payload] = (), thread_ts: str | None = None
    ) -> RenderedMessage:
        """Render `cards` as one message. Each control's `block_id` carries `thread_ts`."""
        layout = self._layout_builder.build_layout(cards)
        control_blocks = [
            block | {"block_id": f"controls{index}:{thread_ts or ''}"}
            for index, block in enumerate(self._iter_control_blocks(cards, extra_buttons))
        ]
        title = truncate_utf16(layout.paragraphs[0].text, _MAX_HEADER_UNITS) if layout.paragraphs else "…"
        content_blocks = _build_content_blocks(layout.paragraphs)
        return RenderedMessage(
            html.escape(title, quote=False), content_blocks, control_blocks, layout.charts, layout.downloads
        )

    def _iter_control_blocks(
        self, cards: Sequence[Card], extra_buttons: Sequence[Payload]
    ) -> Iterator[Payload]:
        buttons = {}  # by action id, because Slack rejects duplicates
        for control in (control for card in cards for control in card.controls):
            action_id = self.codec.encode_action(Action.from_control(control))
            if isinstance(control, Button):
                buttons[action_id] = build_button(control.label, action_id, _BUTTON_STYLES.get(control.tone))
            elif isinstance(control, Menu) and control.choices:
                yield _build_menu_block(control, action_id)
        for row in batched([*buttons.values(), *extra_buttons], _MAX_ROW_BUTTONS, strict=False):
            yield {"type": "actions", "elements": list(row)}


def build_plain_text(text: str, limit: int) -> Payload:
    """Return a text object of 1 to `limit` UTF-16 code units."""
    return {"type": "plain_text", "text": truncate_utf16(text.strip() or "…", limit), "emoji": False}


def build_button(label: str, action_id: str, style: str | None = None) -> Payload:
    """Return a button whose press delivers `action_id`."""
    button = {"type": "button", "text": build_plain_text(label, MAX_LABEL_UNITS), "action_id": action_id}
    return button | {"style": style} if style else button


def get_thread_ts(block_id: str) -> str | None:
    """Return the thread that `render_cards` stored in `block_id`."""
    return block_id.partition(":")[2] or None


def _build_menu_block(menu: Menu, action_id: str) -> Payload:
    choices = menu.choices[:_MAX_OPTIONS]
    options = [
        {"text": build_plain_text(choice.label, MAX_LABEL_UNITS), "value": choice.value} for choice in choices
    ]
    select = {"type": "multi_static_select", "action_id": action_id, "options": options}
    if selected_options := [
        option for option, choice in zip(options, choices, strict=True) if choice.selected
    ]:
        select["initial_options"] = selected_options
    return {"type": "section", "text": build_plain_text(menu.label, _MAX_HEADER_UNITS), "accessory": select}


def _build_content_blocks(paragraphs: Sequence[Paragraph]) -> list[Payload]:
    """Consecutive paragraphs share a `rich_text` block, so that the block count stays small."""
    blocks: list[Payload] = []
    for paragraph in paragraphs:
        if paragraph.kind == "title":
            blocks.append({"type": "header", "text": build_plain_text(paragraph.text, _MAX_HEADER_UNITS)})
        elif paragraph.kind == "note" and all(run == Run(run.text) for run in paragraph.runs):
            blocks.append(
                {"type": "context", "elements": [build_plain_text(paragraph.text, _MAX_ALT_TEXT_UNITS)]}
            )
        else:
            if not blocks or blocks[-1]["type"] != "rich_text":
                blocks.append({"type": "rich_text", "elements": []})
            container_type, siblings = (
                _CONTAINER_TYPES.get(paragraph.kind, "rich_text_section"),
                blocks[-1]["elements"],
            )
            needs_gap = siblings and siblings[-1]["type"] == container_type == "rich_text_section"
            runs = [Run("\n"), *paragraph.runs] if needs_gap else paragraph.runs
            siblings.append({"type": container_type, "elements": list(map(_build_element, runs))})
    return blocks


def _build_element(run: Run) -> Payload:
    if run.time:
        timestamp, date_format = int(run.time.at.timestamp()), _DATE_FORMATS[run.time.style]
        return {"type": "date", "timestamp": timestamp, "format": date_format, "fallback": run.text}
    if run.url:
        return {"type": "link", "url": run.url, "text": run.text}
    style = {"style": {_TEXT_STYLES[run.style]: True}} if run.style in _TEXT_STYLES else {}
    return {"type": "text", "text": run.text, **style}
