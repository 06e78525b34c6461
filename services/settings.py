"""The operator's settings, from the environment or `.env`."""

import json
from pathlib import Path
from typing import Annotated, Literal, Self

import platformdirs
from pydantic import BeforeValidator, Field, SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from common.errors import UserError


def _split_list(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


class EnvironmentSettings(BaseSettings):
    """Base class of the bot's settings and of each adapter's."""

    model_config = SettingsConfigDict(
        env_prefix="PIZZABOT_", env_file=".env", env_ignore_empty=True, extra="ignore", validate_by_name=False
    )

    @classmethod
    def from_environment(cls) -> Self:
        """Read the environment and `.env`. Raises `UserError` naming the invalid variable."""
        try:
            return cls(_env_file_encoding=_detect_env_file_encoding())
        except UnicodeError:
            raise UserError("Cannot decode .env. Save it as UTF-8.") from None
        except ValidationError as error:
            detail = error.errors()[0]
            reason = detail["msg"].removeprefix("Value error, ")
            raise UserError(f"PIZZABOT_{str(detail['loc'][0]).upper()}: {reason}.") from None


class Settings(EnvironmentSettings):
    """The settings that do not belong to one chat platform."""

    redis_url: SecretStr | None = Field(None, validation_alias="REDIS_URL")
    database_url: SecretStr | None = Field(None, validation_alias="DATABASE_URL")

    host: str = "127.0.0.1"
    port: int = Field(8765, ge=0, le=65535)
    public_url: str | None = None
    admin_token: SecretStr | None = None
    operator_ids: Annotated[frozenset[str], NoDecode, BeforeValidator(_split_list)] = frozenset()

    data_dir: Path = Field(default_factory=lambda: platformdirs.user_data_path("pizzabot", appauthor=False))
    encoder_dir: Path | None = None
    word_lists_dir: Path | None = None
    svm_training_file: Path | None = None

    use_workers: bool = False

    cache_entries: int = Field(10_000, ge=1)
    cache_seconds: int = Field(3600, ge=1)
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = "INFO"

    @model_validator(mode="after")
    def _validate_workers(self) -> Self:
        if self.use_workers and self.redis_url is None:
            raise UserError("PIZZABOT_USE_WORKERS needs REDIS_URL, where the workers find their jobs.")
        return self

    @property
    def datasets_dir(self) -> Path:
        return self.data_dir / "datasets"

    @property
    def sqlite_path(self) -> Path:
        return self.data_dir / "pizzabot.sqlite3"


def read_settings() -> Settings:
    """Return the validated settings."""
    return Settings.from_environment()


def _detect_env_file_encoding() -> str:
    """Windows editors and PowerShell save `.env` with a byte-order mark, as UTF-8 or UTF-16."""
    path = Path(".env")
    return json.detect_encoding(path.read_bytes()) if path.is_file() else "utf-8"
