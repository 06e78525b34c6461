"""Answers autocomplete interactions, of which Discord sends one per keystroke."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

import discord
from discord.app_commands import Choice

from handlers.adapters.discord.contexts import ContextFactory
from handlers.core import dispatch
from handlers.core.flow_control import KeystrokeCoalescer
from handlers.core.utf16 import count_utf16_units

MAX_CHOICES, MAX_CHOICE_LENGTH = 25, 100
TIMEOUT_SECONDS = 2.0  # an autocomplete response cannot be deferred

type AutocompleteCallback = Callable[[discord.Interaction, str], Coroutine[Any, Any, list[Choice[str]]]]


class AutocompleteHandler:
    """Processes one keystroke per user at a time, and skips those that a newer keystroke supersedes."""

    def __init__(self, contexts: ContextFactory) -> None:
        self._contexts = contexts
        self._keystrokes = KeystrokeCoalescer()

    def create_callback(self, command_name: str, option_name: str) -> AutocompleteCallback:
        """Return the discord.py autocomplete callback of one option."""

        async def list_choices(interaction: discord.Interaction, typed_text: str) -> list[Choice[str]]:
            try:
                async with (
                    asyncio.timeout(TIMEOUT_SECONDS),
                    self._keystrokes.acquire_lock(interaction.user.id) as is_latest,
                ):
                    if not is_latest:
                        return []
                    context = self._contexts.from_interaction(interaction)
                    values = await dispatch.suggest_values(context, command_name, option_name, typed_text)
            except TimeoutError:
                return []
            # The name equals the value, because a client may submit either.
            choices = [
                Choice(name=value, value=value)
                for value in dict.fromkeys(values)
                if value.strip() and count_utf16_units(value) <= MAX_CHOICE_LENGTH
            ]
            return choices[:MAX_CHOICES]

        return list_choices
