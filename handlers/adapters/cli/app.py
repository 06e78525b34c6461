"""The list of CLI commands, and the process-level error handling around them."""

import io
import sys
from collections.abc import Callable, Sequence
from importlib import metadata
from typing import Annotated

import typer

from common.errors import UserError
from handlers.adapters.cli import (
    catchup,
    discover,
    evaluate,
    food,
    hosting,
    mood,
    odds,
    report,
    retrain,
    sentiment,
    sentiment_evaluate,
    topics,
    train,
)
from handlers.adapters.cli import next as next_words
from handlers.adapters.cli.console import print_warning
from handlers.core.adapter import AdapterFactory
from services.observability.logs import configure_logging

_COMMAND_GROUPS = (
    odds.app,
    sentiment.app,
    mood.app,
    topics.app,
    discover.app,
    catchup.app,
    next_words.app,
    food.app,
    report.app,
    retrain.app,
    train.app,
    evaluate.evaluations,
    hosting.app,
)
evaluate.evaluations.command("sentiment")(sentiment_evaluate.evaluate_sentiment)


def run_cli(adapter_factories: Sequence[AdapterFactory], serve: Callable[[], None]) -> None:
    """Run the command in `sys.argv`, or else `serve`. Commands get the factories as `context.obj`."""
    app = typer.Typer(pretty_exceptions_enable=False, add_completion=False)

    @app.callback(invoke_without_command=True)
    def run_default_command(
        context: typer.Context,
        version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
    ) -> None:
        """With no command, serve the web chat, and connect to each chat platform whose token is set."""
        if version:
            print(metadata.version("pizzabot"))
            raise typer.Exit
        if context.invoked_subcommand is None:
            serve()

    for group in _COMMAND_GROUPS:
        app.add_typer(group, rich_help_panel=group.rich_help_panel)
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")  # a pipe on Windows has a legacy code page
    configure_logging("WARNING")
    try:
        app(prog_name="pizzabot", obj=adapter_factories)
    except UserError as error:
        print_warning(str(error))
        sys.exit(1)
    except OSError as error:
        print_warning(f"{error.filename or 'I/O error'}: {error.strerror or error}.")
        sys.exit(1)
