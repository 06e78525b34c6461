"""The directory of files that an operator can retrain on from chat."""

from contextlib import suppress
from pathlib import Path

from common.errors import UserError

_IGNORED_PREFIXES = (".", "~$")  # hidden files, and Excel's lock files


def list_datasets(directory: Path) -> list[str]:
    """Return the sorted file names in `directory`, excluding symbolic links that point outside it."""
    with suppress(OSError):
        resolved_directory = directory.resolve()
        return sorted(
            path.name
            for path in directory.iterdir()
            if not path.name.startswith(_IGNORED_PREFIXES)
            and path.is_file()
            and path.resolve().is_relative_to(resolved_directory)
        )
    return []


def find_dataset(directory: Path, name: str) -> Path:
    """Return the path of dataset `name`, which must be in the listing, so it cannot traverse directories."""
    if name not in list_datasets(directory):
        raise UserError("The datasets directory has no file of that name. Pick one from the list.")
    return directory.absolute() / name
