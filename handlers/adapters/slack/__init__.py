"""The Slack adapter. Only `factory`, `manifest` and `settings` may be imported without loading slack-sdk."""

PLATFORM = "slack"
SLASH_COMMAND = "/pizzabot"
