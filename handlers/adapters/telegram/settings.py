"""The Telegram adapter's settings."""

from pydantic import Field, HttpUrl, SecretStr

from services.settings import EnvironmentSettings


class TelegramSettings(EnvironmentSettings):
    """The bot token, and the Bot API server that it is sent to."""

    token: SecretStr | None = Field(None, validation_alias="TELEGRAM_TOKEN")
    telegram_api_url: HttpUrl = HttpUrl("https://api.telegram.org")
    telegram_rate_factor: int = Field(1, ge=1)  # multiplies the sending limits
