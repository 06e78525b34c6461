import pytest

from common.errors import UserError
from handlers.adapters.discord.settings import DiscordSettings
from services.settings import read_settings


@pytest.fixture(autouse=True)
def _use_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_env_file_is_read_and_blank_values_are_unset(tmp_path, encoding):
    lines = ["PIZZABOT_OPERATOR_IDS=1, 2", "DISCORD_TOKEN=", "PIZZABOT_SHARD_COUNT=8", "PIZZABOT_SHARDS=4-7"]
    (tmp_path / ".env").write_text("\r\n".join(lines), encoding)
    assert read_settings().operator_ids == {"1", "2"}
    discord_settings = DiscordSettings.from_environment()
    assert (discord_settings.token, discord_settings.shards) == (None, [4, 5, 6, 7])


def test_undecodable_env_file_is_named(tmp_path):
    (tmp_path / ".env").write_text("# café", "cp1252")
    with pytest.raises(UserError, match=r"\.env"):
        read_settings()


@pytest.mark.parametrize(
    ("read", "name", "value"),
    [
        (read_settings, "PIZZABOT_PORT", "pizza"),
        (read_settings, "PIZZABOT_USE_WORKERS", "true"),
        (DiscordSettings.from_environment, "PIZZABOT_SHARDS", "0-1"),
        (DiscordSettings.from_environment, "PIZZABOT_SHARDS", "first"),
    ],
)
def test_invalid_setting_is_named(monkeypatch, read, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(UserError, match=name):
        read()
