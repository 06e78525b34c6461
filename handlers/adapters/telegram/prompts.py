"""Presents a form as a sequence of prompts, one per input."""

import secrets
from dataclasses import dataclass, field, replace

from aiogram.types import InlineKeyboardButton
from cachetools import TTLCache

from common.errors import UserError
from handlers.adapters.telegram.messages import Conversation
from handlers.adapters.telegram.render import build_button
from handlers.adapters.telegram.sender import MessageHandle
from handlers.core.cards import Card, CommandInvocation, Form, Highlight, Input, Text, join_lines
from handlers.core.messages import Message

PROMPT_PREFIX = "pf:"
MAX_PROMPTS, PROMPT_TTL_SECONDS = 2000, 900


@dataclass(frozen=True)
class Prompt:
    """A form whose inputs before `index` hold the user's answers."""

    form: Form
    origin: Conversation
    target_message: Message | None
    index: int = 0
    handle: MessageHandle | None = None  # of the message that shows this prompt
    token: str = field(default_factory=lambda: secrets.token_hex(8))  # identifies that message's buttons

    @property
    def is_complete(self) -> bool:
        return self.index >= len(self.form.inputs)

    @property
    def current_input(self) -> Input:
        return self.form.inputs[self.index]

    def build_card(self) -> Card:
        """Return the question for the current input."""
        entry, input_count = self.current_input, len(self.form.inputs)
        lines: list[Text] = [[Highlight(entry.label)], *([entry.hint] if entry.hint else [])]
        step = f"Step {self.index + 1} of {input_count}. " if input_count > 1 else ""
        footer = f"{step}Reply to this message with {'a new value' if entry.value else 'your answer'}."
        return Card(self.form.title, join_lines(lines), copy=entry.value, footer=footer)

    def build_buttons(self) -> list[InlineKeyboardButton]:
        """Return the buttons that `apply_button` accepts for the current input."""
        return [build_button(label, f"{PROMPT_PREFIX}{self.token}:{label}") for label in self._list_labels()]

    def apply_answer(self, text: str) -> Prompt:
        """Return the next prompt. Raises `UserError` if `text` is not valid for the current input."""
        entry = self.current_input
        if len(text) > entry.max_length:
            raise UserError(f"The answer has {len(text):,} characters: the limit is {entry.max_length:,}.")
        if entry.required and not text.strip():
            raise UserError("This answer must be text, and cannot be blank.")
        inputs = [replace(entry, value=text) if other is entry else other for other in self.form.inputs]
        return Prompt(replace(self.form, inputs=inputs), self.origin, self.target_message, self.index + 1)

    def apply_button(self, label: str) -> Prompt | None:
        """Return the next prompt, or None if the form is cancelled."""
        if label == "Cancel" or label not in self._list_labels():
            return None
        if label == "Submit":
            return replace(self, index=len(self.form.inputs))
        return self.apply_answer(self.current_input.value if label == "Keep" else "")

    def build_invocation(self) -> CommandInvocation:
        """Return the form's call with the non-blank answers."""
        values = {entry.name: entry.value for entry in self.form.inputs if entry.value.strip()}
        return self.form.call.add_arguments(values)

    def _list_labels(self) -> list[str]:
        entry, inputs = self.current_input, self.form.inputs
        can_submit = any(other.value for other in inputs) and all(
            other.value or not other.required for other in inputs
        )
        options = {
            "Keep": bool(entry.value),
            "Clear" if entry.value else "Skip": not entry.required,
            "Submit": can_submit and self.index < len(inputs) - 1,
            "Cancel": True,
        }
        return [label for label, is_offered in options.items() if is_offered]


def create_prompt_store() -> TTLCache[tuple[int, int], Prompt]:
    """Return the store of open prompts, by chat id and user id."""
    return TTLCache(MAX_PROMPTS, PROMPT_TTL_SECONDS)
