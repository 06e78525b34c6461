"""The Discord adapter's settings."""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, SecretStr, model_validator
from pydantic_settings import NoDecode

from common.errors import UserError
from services.settings import EnvironmentSettings


def _parse_shard_range(value: object) -> object:
    if not isinstance(value, str):
        return value
    first, _, last = value.partition("-")
    if not (first.strip().isdecimal() and (last or first).strip().isdecimal()):
        raise ValueError("expected one shard such as 2, or a range such as 0-3")
    return list(range(int(first), int(last or first) + 1))


class DiscordSettings(EnvironmentSettings):
    """The bot token, and the shards that this process runs (all of them by default)."""

    token: SecretStr | None = Field(None, validation_alias="DISCORD_TOKEN")
    shard_count: int | None = Field(None, ge=1)
    shards: Annotated[list[int] | None, NoDecode, BeforeValidator(_parse_shard_range)] = None

    @model_validator(mode="after")
    def _validate_shards(self) -> Self:
        if self.shards is not None and not (self.shards and self.shards[-1] < (self.shard_count or 0)):
            raise UserError("PIZZABOT_SHARDS must lie from 0 to PIZZABOT_SHARD_COUNT - 1. Set both.")
        return self
