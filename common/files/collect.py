"""Loads a whole file into memory, for callers that can proceed without its invalid rows."""

from collections.abc import Callable, Iterable

from common.errors import UserError
from common.files.rows import Row


def collect_rows[Item](
    rows: Iterable[Row], parse_row: Callable[[Row], Item], max_rows: int
) -> tuple[dict[int, Item], dict[int, str]]:
    """Return the parsed items and the error messages of the other rows, both by row number.

    Raises `UserError` if there are more than `max_rows` rows, or if no row is valid.
    """
    items: dict[int, Item] = {}
    errors: dict[int, str] = {}
    for row in rows:
        if len(items) + len(errors) == max_rows:
            raise UserError(f"The file has too many rows: the limit is {max_rows:,}. Use a sample.")
        try:
            items[row.number] = parse_row(row)
        except UserError as error:
            errors[row.number] = str(error)
    if not items:
        raise UserError(f"No row can be read. Row {min(errors)}: {errors[min(errors)]}")
    return items, errors
