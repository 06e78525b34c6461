"""Presents forms as modals, with suggestions and a preview that follow the user's typing."""

import asyncio
import json
import secrets
from contextlib import suppress
from dataclasses import asdict, dataclass, replace

from cachetools import TTLCache

from common.errors import UserError
from handlers.adapters.slack.api import Payload
from handlers.adapters.slack.blocks import build_button, build_plain_text
from handlers.adapters.slack.contexts import ContextFactory, Request
from handlers.core import dispatch
from handlers.core.action_ids import STORE_TTL_SECONDS, Action
from handlers.core.cards import Card, CommandInvocation, Form, Input
from handlers.core.context import Context
from handlers.core.flow_control import KeystrokeCoalescer
from handlers.core.utf16 import count_utf16_units, truncate_utf16

MAX_OPEN_MODALS, MAX_SUGGESTIONS = 2000, 5
MAX_INPUT_UNITS, MAX_TITLE_UNITS, MAX_VALUE_UNITS, MAX_PLACEHOLDER_UNITS = 3000, 24, 2000, 150
UPDATE_INTERVAL_SECONDS = 0.6  # views.update allows 100 calls a minute
_SUGGESTION_PREFIX = "suggestion:"


@dataclass
class _ModalState:
    form: Form
    metadata: str
    revision: int = 0  # part of each block id: Slack keeps what was typed unless the id changes


@dataclass(frozen=True)
class Submission:
    """A submitted modal. `form` holds the entered values, or is None after a restart."""

    request: Request
    action_id: str
    values: dict[str, str]
    form: Form | None


class ModalHandler:
    """A submission needs only the modal's metadata; live updates need the state in memory."""

    def __init__(self, contexts: ContextFactory) -> None:
        self._contexts, self._keystrokes = contexts, KeystrokeCoalescer()
        self._states: TTLCache[str, _ModalState] = TTLCache(MAX_OPEN_MODALS, STORE_TTL_SECONDS)

    async def open_modal(self, request: Request, form: Form) -> None:
        """Open `form`. Raises `UserError` if the request's trigger has expired."""
        key, action_id = secrets.token_hex(8), self._contexts.renderer.codec.encode_action(Action(form.call))
        metadata = {"key": key, "action_id": action_id, "request": asdict(request)}
        state = self._states[key] = _ModalState(form, json.dumps(metadata))
        await self._contexts.api.call_method(
            "views.open", trigger_id=request.trigger_id, view=self._build_view(state, [])
        )

    def parse_submission(self, payload: Payload) -> Submission:
        """Return the non-blank values of a `view_submission`, and the request that opened the modal."""
        metadata, values = json.loads(payload["view"]["private_metadata"]), _get_values(payload["view"])
        request = replace(
            Request(**metadata["request"]),
            user_id=payload["user"]["id"],
            trigger_id=payload.get("trigger_id"),
        )
        state = self._states.pop(metadata["key"], None)
        return Submission(
            request, metadata["action_id"], values, _fill_form(state.form, values) if state else None
        )

    async def update_modal(self, payload: Payload) -> None:
        """Refresh the suggestions and the preview after a keystroke, or apply a pressed suggestion."""
        view, action = payload["view"], payload["actions"][0]
        metadata, values = json.loads(view["private_metadata"]), _get_values(view)
        if (state := self._states.get(metadata["key"])) is None:
            return
        if action["action_id"].startswith(_SUGGESTION_PREFIX):
            values[action["action_id"].split(":")[1]] = action["value"]
            state.form, state.revision = _fill_form(state.form, values), state.revision + 1
        async with self._keystrokes.acquire_lock(view["id"]) as is_latest:
            if is_latest:
                context = await self._contexts.from_request(Request(**metadata["request"]))
                blocks = await self._build_live_blocks(context, state.form, values)
                with suppress(UserError):  # the modal is closed, or the rate limit is reached
                    await self._contexts.api.call_method(
                        "views.update", view_id=view["id"], view=self._build_view(state, blocks)
                    )
                await asyncio.sleep(UPDATE_INTERVAL_SECONDS)

    def _build_view(self, state: _ModalState, live_blocks: list[Payload]) -> Payload:
        form, suggesting_names = state.form, self._list_suggesting_names(state.form.call)
        inputs = [
            _build_input_block(entry, state.revision, form.live or entry.name in suggesting_names)
            for entry in form.inputs
        ]
        return {
            "type": "modal",
            "title": build_plain_text(form.title, MAX_TITLE_UNITS),
            "submit": build_plain_text("Submit", MAX_TITLE_UNITS),
            "private_metadata": state.metadata,
            "blocks": [*inputs, *live_blocks],
        }

    def _list_suggesting_names(self, call: CommandInvocation) -> list[str]:
        parameters = self._contexts.runtime.registry.get_command(call.command).parameters
        return [parameter.name for parameter in parameters if parameter.option and parameter.option.suggest]

    async def _build_live_blocks(self, context: Context, form: Form, values: dict[str, str]) -> list[Payload]:
        blocks: list[Payload] = []
        for name in self._list_suggesting_names(form.call):
            draft = values.get(name, "")
            suggestions = dict.fromkeys(
                await dispatch.suggest_values(context, form.call.command, name, draft)
            )
            prefix = draft[: draft.rfind(" ") + 1]
            buttons = [
                build_button(value.removeprefix(prefix), f"{_SUGGESTION_PREFIX}{name}:{index}")
                | {"value": value}
                for index, value in enumerate(suggestions)
                if value.strip() and value != draft and count_utf16_units(value) <= MAX_VALUE_UNITS
            ]
            if buttons:
                blocks.append({"type": "actions", "elements": buttons[:MAX_SUGGESTIONS]})
        if form.live:
            with suppress(UserError):  # the input is incomplete
                card = (await dispatch.execute_command(context, form.call.add_arguments(values))).cards[0]
                blocks += self._contexts.renderer.render_cards(
                    [Card(card.title, meter=card.meter)]
                ).content_blocks
        return blocks


def _build_input_block(entry: Input, revision: int, is_live: bool) -> Payload:
    limit = min(entry.max_length, MAX_INPUT_UNITS)
    element: Payload = {
        "type": "plain_text_input",
        "action_id": entry.name,
        "multiline": entry.long,
        "max_length": limit,
    }
    if entry.value:
        element["initial_value"] = truncate_utf16(entry.value, limit)
    if entry.hint:
        element["placeholder"] = build_plain_text(entry.hint, MAX_PLACEHOLDER_UNITS)
    if is_live:
        element["dispatch_action_config"] = {"trigger_actions_on": ["on_character_entered"]}
    label = entry.label if count_utf16_units(entry.value) <= limit else f"{entry.label} (cut to fit)"
    return {
        "type": "input",
        "block_id": f"{entry.name}:{revision}",
        "label": build_plain_text(label, MAX_VALUE_UNITS),
        "optional": not entry.required,
        "dispatch_action": is_live,
        "element": element,
    }


def _get_values(view: Payload) -> dict[str, str]:
    entries = (entry for block in view["state"]["values"].values() for entry in block.items())
    return {name: state["value"] for name, state in entries if (state.get("value") or "").strip()}


def _fill_form(form: Form, values: dict[str, str]) -> Form:
    return replace(form, inputs=[replace(entry, value=values.get(entry.name, "")) for entry in form.inputs])
