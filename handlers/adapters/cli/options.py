"""Options that several CLI commands share."""

from pathlib import Path
from typing import Annotated

import typer

from common.dates import DateOrder
from models.features import FeatureName

ANALYSIS_PANEL, MODELS_PANEL, HOSTING_PANEL = "Analyse", "Models", "Hosting"  # the panels of --help
_FILES_PANEL = "Files"

TextArgument = Annotated[
    str | None, typer.Argument(help="The text. Without it or --input, standard input is read as one text.")
]
_INPUT_OPTION = typer.Option(
    "--input",
    "-i",
    help="A table, JSON, text (one row per line), chat export, calendar or mail; - is standard input.",
    rich_help_panel=_FILES_PANEL,
)
InputFile = Annotated[Path | None, _INPUT_OPTION]
RequiredInputFile = Annotated[Path, _INPUT_OPTION]
TextColumn = Annotated[
    str | None, typer.Option(help="The column that holds the text.", rich_help_panel=_FILES_PANEL)
]
LabelColumn = Annotated[
    str | None, typer.Option(help="The column that holds the label.", rich_help_panel=_FILES_PANEL)
]
Encoding = Annotated[
    str | None, typer.Option(help="Overrides the detected encoding.", rich_help_panel=_FILES_PANEL)
]
DateOrderOption = Annotated[
    DateOrder | None,
    typer.Option(help="The field order of a date such as 3/8/27.", rich_help_panel=_FILES_PANEL),
]
OutputFile = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        dir_okay=False,
        help="Write each row's id, time, text and result to a .csv or .jsonl file.",
        rich_help_panel=_FILES_PANEL,
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, one line per row.")]
AsJsonObject = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]

FeatureArgument = Annotated[FeatureName, typer.Argument(show_default=False)]
