"""The Slack adapter's settings."""

from pydantic import Field, HttpUrl, SecretStr

from services.settings import EnvironmentSettings


class SlackSettings(EnvironmentSettings):
    """The two tokens of one workspace's app, and the Web API that they are sent to."""

    bot_token: SecretStr | None = Field(None, validation_alias="SLACK_BOT_TOKEN")
    app_token: SecretStr | None = Field(None, validation_alias="SLACK_APP_TOKEN")
    slack_api_url: HttpUrl = HttpUrl("https://slack.com/api/")
    slack_rate_factor: int = Field(1, ge=1)  # multiplies the Web API's rate limits

    @property
    def is_configured(self) -> bool:
        """Whether either token is set. A missing second token is reported on connecting."""
        return bool(self.bot_token or self.app_token)
