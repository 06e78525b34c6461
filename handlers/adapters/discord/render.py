"""Renders cards as a Discord message, and forms as modals."""

import io
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import discord
from discord import ui

from handlers.adapters.discord.custom_ids import CustomIdCodec, ShareAction
from handlers.adapters.discord.embeds import MAX_EMBEDS, build_embeds, list_card_files
from handlers.core.action_ids import Action
from handlers.core.cards import Button, Card, Control, File, Form, Input, Menu, RoleMenu
from handlers.core.utf16 import truncate_utf16

_MAX_FILES, _MAX_OPTIONS, _MAX_INPUT = 10, 25, 4000
_STYLES = {"good": discord.ButtonStyle.success, "bad": discord.ButtonStyle.danger}


@dataclass(frozen=True)
class RenderedMessage:
    """The parts of one Discord message."""

    embeds: list[discord.Embed]
    files: Sequence[File] = ()
    view: ui.View | None = None

    def to_send_arguments(self) -> dict[str, Any]:
        """Return keyword arguments for discord.py's `send` methods."""
        view = {"view": self.view} if self.view else {}
        return {"embeds": self.embeds, "files": self._build_uploads(), **view}

    def to_edit_arguments(self) -> dict[str, Any]:
        """Return keyword arguments for discord.py's `edit` methods."""
        return {"embeds": self.embeds, "attachments": self._build_uploads(), "view": self.view}

    def _build_uploads(self) -> list[discord.File]:
        return [
            discord.File(
                io.BytesIO(file.content),
                file.name,
                description=truncate_utf16(file.description, 1024) or None,
            )
            for file in self.files[:_MAX_FILES]
        ]


def render_cards(
    cards: Sequence[Card], codec: CustomIdCodec, *, offer_share: bool = False
) -> RenderedMessage:
    """Render `cards` as one message. With `offer_share`, shareable cards get a Share button."""
    cards = cards[:MAX_EMBEDS]
    files = [list_card_files(card, index) for index, card in enumerate(cards)]
    items = [
        _build_item(control, codec) for card in cards for control in card.controls if _has_choices(control)
    ]
    shareable = [index for index, card in enumerate(cards) if card.shareable]
    if offer_share and shareable:
        share = ShareAction(shareable, [file for index in shareable for file in files[index]])
        items.append(
            ui.Button(
                label="Share", style=discord.ButtonStyle.primary, custom_id=codec.encode_embed_share(share)
            )
        )
    return RenderedMessage(
        build_embeds(cards), [file for group in files for file in group], _build_view(items)
    )


def render_modal(form: Form, codec: CustomIdCodec, *, replaces: bool) -> ui.Modal:
    """Render `form`. With `replaces`, the reply to its submission replaces the originating card."""
    dialog = ui.Modal(
        title=truncate_utf16(form.title, 45), custom_id=codec.encode_action(Action(form.call, replaces))
    )
    for entry in form.inputs:
        dialog.add_item(ui.Label(text=truncate_utf16(entry.label, 45), component=_build_text_input(entry)))
    dialog.stop()
    return dialog


def _build_view(items: Sequence[ui.Button[Any] | ui.Select[Any] | ui.RoleSelect[Any]]) -> ui.View | None:
    if not items:
        return None
    view = ui.View(timeout=None)
    for item in {item.custom_id: item for item in items}.values():  # Discord rejects duplicate ids
        with suppress(ValueError):  # all five rows are full
            view.add_item(item)
    view.stop()  # discord.py does not store a stopped view; clicks are decoded from their custom ids
    return view


def _has_choices(control: Control) -> bool:
    return not isinstance(control, Menu) or bool(control.choices)


def _build_item(
    control: Control, codec: CustomIdCodec
) -> ui.Button[Any] | ui.Select[Any] | ui.RoleSelect[Any]:
    custom_id = codec.encode_action(Action.from_control(control))
    match control:
        case Button():
            style = _STYLES.get(control.tone, discord.ButtonStyle.secondary)
            return ui.Button(label=truncate_utf16(control.label, 80), style=style, custom_id=custom_id)
        case Menu():
            options = [
                discord.SelectOption(
                    label=truncate_utf16(choice.label, 100), value=choice.value, default=choice.selected
                )
                for choice in control.choices[:_MAX_OPTIONS]
            ]
            return ui.Select(
                custom_id=custom_id,
                placeholder=truncate_utf16(control.label, 150),
                options=options,
                min_values=0,
                max_values=len(options),
            )
        case RoleMenu():
            selected = [discord.Object(control.selected, type=discord.Role)] if control.selected else []
            return ui.RoleSelect(
                custom_id=custom_id,
                placeholder=truncate_utf16(control.label, 150),
                min_values=0,
                default_values=selected,
            )


def _build_text_input(entry: Input) -> ui.TextInput[Any]:
    limit = min(entry.max_length, _MAX_INPUT)
    return ui.TextInput(
        custom_id=entry.name,
        style=discord.TextStyle.long if entry.long else discord.TextStyle.short,
        default=truncate_utf16(entry.value, limit) or None,
        placeholder=truncate_utf16(entry.hint, 100) or None,
        required=entry.required,
        max_length=limit,
    )
