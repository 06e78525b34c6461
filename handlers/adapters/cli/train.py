"""`pizzabot train`: rebuilds shipped weights from the public data."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from common.errors import UserError
from handlers.adapters.cli.console import stdout_console
from handlers.adapters.cli.options import MODELS_PANEL
from models.features import FEATURES
from services.observability.logs import configure_logging

# The reply-link model is not a `Feature`: it has no single-text query and cannot be retrained.
ModelName = StrEnum("ModelName", [*FEATURES, "catchup"])  # type: ignore[misc]  # mypy requires a literal list.

app = typer.Typer()


@app.command("train", rich_help_panel=MODELS_PANEL)
def train_model(
    name: Annotated[
        ModelName, typer.Argument(metavar="FEATURE", show_default=False, help=", ".join(ModelName))
    ],
    data_directory: Annotated[
        Path, typer.Option("--data", exists=True, file_okay=False, help="The directory of public data sets.")
    ],
    output_directory: Annotated[
        Path | None, typer.Option("--into", help="Write here instead of over the shipped weights.")
    ] = None,
) -> None:
    """Rebuild a shipped model in full from public data."""
    configure_logging("INFO")
    try:
        if name in FEATURES:
            weights_directory, train = FEATURES[name].weights_directory, FEATURES[name].train_model
        else:
            from models.catchup import load  # Imports PyTorch.
            from models.catchup import train as catchup_training

            weights_directory, train = load.WEIGHTS_DIRECTORY, catchup_training.train_model
        output_directory = output_directory or weights_directory
        output_directory.mkdir(parents=True, exist_ok=True)
        train(data_directory, output_directory)
    except ModuleNotFoundError as error:
        raise UserError(
            f'Training {name} needs {error.name}. Install it with: pip install ".[train]"'
        ) from error
    stdout_console.print(f"Wrote {output_directory}")
