"""Terminal output: results go to standard output, and everything else to standard error."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from handlers.adapters.cli.render import strip_control_characters

stdout_console = Console(markup=False, highlight=False, emoji=False)
stderr_console = Console(markup=False, highlight=False, emoji=False, stderr=True)


def print_json(value: Any) -> None:
    """Print `value` as one line of JSON."""
    print(json.dumps(value, allow_nan=False))


def print_warning(message: str) -> None:
    """Print `message` to standard error, without control characters."""
    stderr_console.print(strip_control_characters(message), style="yellow", soft_wrap=True)


def print_row_errors(errors: Mapping[int, str]) -> None:
    """Print each message in `errors` with its row number."""
    for row_number, message in errors.items():
        print_warning(f"Row {row_number}: {message}")


@contextmanager
def show_progress_bar(*, hidden: bool = False) -> Iterator[Callable[[float | None, str], None]]:
    """Yield a callback that takes the completed fraction (None if unknown) and a step label."""
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
    )
    hidden = hidden or not stderr_console.is_terminal
    with Progress(
        *columns, console=stderr_console, transient=True, redirect_stdout=False, disable=hidden
    ) as progress:
        task = progress.add_task("", total=None)
        yield lambda fraction, step: progress.update(
            task, completed=fraction, total=None if fraction is None else 1, description=step
        )
