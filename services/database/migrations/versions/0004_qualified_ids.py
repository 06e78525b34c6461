"""Qualify server, channel and user ids by platform, and rename stored fields."""

from collections.abc import Callable
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_RENAMED_LISTING_COLUMNS = {
    "home_id": "parent_channel_id",
    "poster_id": "author_id",
    "adder_id": "added_by_id",
    "reading": "source_fingerprint",
}
_ID_COLUMNS = {
    "food_listings": ("channel_id", "parent_channel_id", "author_id", "added_by_id", "server_id"),
    "food_reminders": ("user_id",),
    "food_notices": ("server_id",),
    "food_links": ("server_id",),
    "opt_outs": ("user_id",),
    "server_settings": ("server_id",),
}


def upgrade() -> None:
    # Renamed in place: rebuilding the table on SQLite would cascade-delete its reminders.
    for old_name, new_name in _RENAMED_LISTING_COLUMNS.items():
        op.execute(f"ALTER TABLE food_listings RENAME COLUMN {old_name} TO {new_name}")
    for table_name, column_names in _ID_COLUMNS.items():
        for column_name in column_names:
            _qualify_column(table_name, column_name)
    _rewrite_json("server_settings", "server_id", "settings", _convert_settings)
    _rewrite_json("food_listings", "id", "details", _convert_details)
    table = op.create_table("server_settings_revision", sa.Column("revision", sa.Integer, nullable=False))
    op.bulk_insert(table, [{"revision": 0}])
    op.bulk_insert(
        op.create_table("write_probe", sa.Column("written_at", sa.DateTime)), [{"written_at": None}]
    )


def _qualify_column(table_name: str, column_name: str) -> None:
    """Format 0003 has the web chat's id `web`, Discord ids, and the author names that web clients sent."""
    table = sa.table(table_name, *(sa.column(name, sa.String) for name in {column_name, "server_id"}))
    column = table.c[column_name]
    cases = [(column == "", ""), (column == "web", "web:local")]
    if table_name == "food_listings":  # `server_id` is converted last, so it is still unqualified here
        cases.append((table.c.server_id == "web", sa.literal("web:") + column))  # type: ignore[arg-type]
    op.execute(table.update().values({column: sa.case(*cases, else_=sa.literal("discord:") + column)}))


def _rewrite_json(
    table_name: str, key_name: str, column_name: str, convert: Callable[[dict[str, Any]], dict[str, Any]]
) -> None:
    table = sa.table(table_name, sa.column(key_name, sa.String), sa.column(column_name, sa.JSON))
    for key, value in op.get_bind().execute(table.select()).all():
        op.execute(table.update().where(table.c[key_name] == key).values({column_name: convert(value)}))


def _convert_settings(settings: dict[str, Any]) -> dict[str, Any]:
    settings["disabled_commands"] = settings.pop("switched_off", [])
    settings["listeners"] = {
        "web:local" if channel_id == "web" else f"discord:{channel_id}": names
        for channel_id, names in settings.get("listeners", {}).items()
    }
    return settings


def _convert_details(details: dict[str, Any]) -> dict[str, Any]:
    details["location"] = details.pop("place", "")
    return details
