"""Lookup of the commands, listeners, analyses and tasks that the bot offers."""

from collections.abc import Iterable
from typing import Any

from common.errors import UserError
from handlers.core.analysis import Analysis
from handlers.core.command import Command, Listener, ScheduledTask


class Registry:
    """Declarations indexed by name. `handlers.commands.registry` holds the list."""

    def __init__(
        self,
        commands: Iterable[Command] = (),
        listeners: Iterable[Listener] = (),
        analyses: Iterable[Analysis[Any, Any]] = (),
        tasks: Iterable[ScheduledTask] = (),
    ) -> None:
        self.commands = {command.name: command for command in commands}
        self.listeners = {listener.name: listener for listener in listeners}
        self.analyses = {analysis.feature.name: analysis for analysis in analyses}
        self.tasks = tuple(tasks)

    def get_command(self, name: str) -> Command:
        """Return the command called `name`. Raises `UserError` if there is none."""
        if name not in self.commands:
            raise UserError("Unknown command. /help lists the available ones.")
        return self.commands[name]
