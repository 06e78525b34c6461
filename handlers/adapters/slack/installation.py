"""The app's installation in its workspace, and its diagnostics."""

from contextlib import aclosing
from dataclasses import dataclass

from common.errors import UserError
from handlers.adapters.slack.api import SlackApi
from handlers.adapters.slack.manifest import BOT_SCOPES
from handlers.adapters.slack.settings import SlackSettings
from services.observability.results import DiagnosticResult


@dataclass(frozen=True)
class Installation:
    """The workspace and the bot user that the bot token belongs to."""

    team_id: str
    team_name: str
    team_url: str
    bot_user_id: str
    missing_scopes: list[str]


async def fetch_installation(api: SlackApi) -> Installation:
    """Authenticate with the bot token. Raises `UserError` if Slack rejects it."""
    response = await api.call_method("auth.test")
    granted_scopes = response.headers.get("x-oauth-scopes", "").replace(",", " ").split()
    return Installation(
        response["team_id"],
        response["team"] or "Slack",
        (response["url"] or "https://slack.com").rstrip("/"),
        response["user_id"],
        [scope for scope in BOT_SCOPES if scope not in granted_scopes],
    )


async def diagnose_installation(settings: SlackSettings) -> list[DiagnosticResult]:
    """Check both tokens and the scopes. No socket is opened, which would take a running bot's events."""
    try:
        async with aclosing(SlackApi(settings)) as api:
            installation = await fetch_installation(api)
            await api.call_method("apps.connections.open")
    except UserError as error:
        return [DiagnosticResult("Slack tokens", "problem", str(error))]
    scopes = DiagnosticResult("Slack scopes", "ok", "Complete.")
    if installation.missing_scopes:
        advice = "Paste the output of `pizzabot invite slack` into the app's manifest, and reinstall the app."
        scopes = DiagnosticResult(
            "Slack scopes", "problem", f"Missing {', '.join(installation.missing_scopes)}. {advice}"
        )
    return [DiagnosticResult("Slack tokens", "ok", f"Installed in {installation.team_name}."), scopes]
