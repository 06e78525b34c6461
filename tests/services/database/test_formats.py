"""A database of each format opens whole. `formats/` has a SQLite dump of each, named by its revision."""

import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from pydantic import SecretStr
from sqlalchemy import MetaData, create_engine, select, text

import services.database
from common.errors import UserError
from services.container import open_services
from services.database import connection as database_connection
from services.database.tables import metadata
from tests.support.process import PIZZABOT, build_environment
from tests.support.servers import find_program

DUMPS = sorted(Path(__file__).with_name("formats").glob("*.sql"))
MIGRATIONS_DIRECTORY = Path(services.database.__file__).with_name("migrations")


def restore_dump(settings, script):
    settings.data_dir.mkdir()
    with closing(sqlite3.connect(settings.sqlite_path)) as database:
        database.executescript(script)


def copy_rows(connection, sqlite_path, revision):
    """Create format `revision` on `connection`, with the rows of the SQLite database."""
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS_DIRECTORY))
    command.upgrade(config, revision)
    tables, source_engine = MetaData(), create_engine(f"sqlite:///{sqlite_path}")
    tables.reflect(connection)
    with source_engine.connect() as source:
        for table in reversed(tables.sorted_tables):
            connection.execute(table.delete())
        for table in tables.sorted_tables:
            for row in source.execute(select(table)).mappings():
                connection.execute(table.insert().values(dict(row)))
    source_engine.dispose()


async def assert_rows_preserved(settings):
    async with open_services(settings) as opened:
        stored = await opened.server_settings.get_settings("discord:100")
        assert (stored.time_zone, stored.disabled_commands, stored.food_role_id) == (
            "Europe/Oslo",
            {"next"},
            "77",
        )
        assert stored.listeners == {"discord:10": {"food"}}
        (listing,) = await opened.board.list_active_listings("discord:100")
        origin, details = listing.origin, listing.details
        assert (origin.channel_id, origin.parent_channel_id) == ("discord:10", "discord:10")
        assert (origin.message_id, origin.author_id, origin.added_by_id) == ("1000", "discord:1", "")
        assert (details.foods, details.location) == (("waffles",), "Room 18")
        assert details.start.isoformat() == "2099-03-08T17:00:00+01:00"
        assert await opened.opt_outs.has_opt_out("discord:1", "next")
        async with opened.database.connect() as connection:
            for query, expected in {
                "SELECT subject, user_id FROM food_deliveries": (listing.id, "discord:1"),
                "SELECT server_id, token FROM food_links": (
                    "discord:100",
                    "2_QqIVC3et0aSG8QSX1hOWMv2SmydI9s",
                ),
                "SELECT feature, number FROM model_versions": ("topics", 1),
            }.items():
                assert (await connection.execute(text(query))).all() == [expected]


@pytest.mark.parametrize("dump", DUMPS, ids=lambda dump: dump.stem)
async def test_sqlite_migration_preserves_all_rows(settings, dump):
    restore_dump(settings, dump.read_text("utf-8"))
    await assert_rows_preserved(settings)


async def test_postgres_migration_preserves_all_rows(settings, postgres_server):
    restore_dump(settings, DUMPS[0].read_text("utf-8"))
    settings = settings.model_copy(update={"database_url": SecretStr(postgres_server.url)})
    engine = database_connection.create_engine(settings)
    async with engine.begin() as connection:
        await connection.run_sync(copy_rows, settings.sqlite_path, DUMPS[0].stem)
    await engine.dispose()
    await assert_rows_preserved(settings)


async def test_web_chat_rows_are_migrated_to_the_local_server(settings):
    updates = (
        "UPDATE food_listings SET server_id = 'web', channel_id = 'web', "
        "home_id = 'web', poster_id = 'guest';"
        "UPDATE server_settings SET server_id = 'web', "
        'settings = \'{"listeners": {"web": []}}\';'
    )
    restore_dump(settings, DUMPS[0].read_text("utf-8") + updates)
    async with open_services(settings) as opened:
        (listing,) = await opened.board.list_active_listings("web:local")
        assert (listing.origin.channel_id, listing.origin.author_id) == ("web:local", "web:guest")
        assert (await opened.server_settings.get_settings("web:local")).listeners == {"web:local": set()}


async def test_migrations_match_the_declared_tables_and_the_newest_has_a_dump(services):
    def inspect_schema(connection):
        context = MigrationContext.configure(connection)
        return compare_metadata(context, metadata), context.get_current_revision()

    async with services.database.connect() as connection:
        assert await connection.run_sync(inspect_schema) == ([], DUMPS[-1].stem)


async def test_database_of_a_newer_release_is_rejected(settings):
    restore_dump(settings, DUMPS[-1].read_text("utf-8") + "UPDATE alembic_version SET version_num = '9999';")
    with pytest.raises(UserError, match="newer Pizzabot"):
        async with open_services(settings):
            pass


def test_cli_reads_versions_from_a_read_only_data_directory(settings):
    restore_dump(settings, DUMPS[0].read_text("utf-8") + "PRAGMA journal_mode=WAL;")
    settings.sqlite_path.chmod(0o400)
    settings.data_dir.chmod(0o500)
    prefix = [find_program("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    command, environment = [*prefix, PIZZABOT, "topics", "a fine goal"], build_environment(settings.data_dir)
    result = subprocess.run(command, env=environment, cwd=settings.data_dir, capture_output=True, text=True)
    settings.data_dir.chmod(0o700)
    assert result.returncode == 0
    assert "Version 1 of topics" in result.stderr  # the dump's version is found, and reported as unusable
