import asyncio

import pytest
from pydantic import SecretStr
from sqlalchemy import text

from common.errors import UserError
from services.database.engine import open_database
from tests.support.process import run_pizzabot


def set_database_url(settings, url):
    return settings.model_copy(update={"database_url": SecretStr(url)})


async def test_libpq_url_connects_over_tls(settings, postgres_server, tmp_path):
    certificate = postgres_server.enable_tls()
    for query in (
        "sslmode=require",
        "sslmode=require&channel_binding=require&connect_timeout=10&application_name=bot",
        f"sslmode=verify-full&sslrootcert={certificate}",
    ):
        url = f"{postgres_server.url}?{query}".replace("postgresql:", "postgres:")
        async with open_database(set_database_url(settings, url)) as engine, engine.connect() as connection:
            assert await connection.scalar(text("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"))
    result = await asyncio.to_thread(run_pizzabot, tmp_path, "doctor", DATABASE_URL=url)
    assert "At DATABASE_URL, up to date" in result.stdout


async def test_required_tls_is_not_downgraded(settings, postgres_server):
    with pytest.raises(UserError, match="Check DATABASE_URL"):
        async with open_database(set_database_url(settings, f"{postgres_server.url}?sslmode=require")):
            pass


@pytest.mark.parametrize(
    "url", ["mysql://a:hunter2@127.0.0.1/b", "hunter2", "postgresql://a:hunter2@127.0.0.1:1/b?sslmode=nope"]
)
async def test_invalid_url_is_reported_without_its_password(settings, url):
    with pytest.raises(UserError, match="DATABASE_URL") as raised:
        async with open_database(set_database_url(settings, url)):
            pass
    assert "hunter2" not in str(raised.value)


async def test_deleted_user_data_leaves_no_trace_in_the_data_directory(services, settings):
    def has_trace():
        return any(b"test:traceable" in path.read_bytes() for path in settings.data_dir.glob("*.sqlite3*"))

    await services.opt_outs.add_opt_out("test:traceable", "next")
    assert has_trace()
    await services.delete_user_data("test:traceable")
    assert not has_trace()
