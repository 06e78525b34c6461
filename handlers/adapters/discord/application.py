"""The bot's Discord application: its flags, owners and permissions, fetched without a gateway session."""

from collections.abc import AsyncIterator
from dataclasses import dataclass

import discord

from common.errors import UserError
from handlers.adapters.discord.errors import translate_login_errors
from services.observability.results import DiagnosticResult

PERMISSIONS = discord.Permissions(
    view_channel=True,
    read_message_history=True,  # for history commands and for adding reactions
    send_messages=True,
    send_messages_in_threads=True,
    embed_links=True,
    add_reactions=True,
    create_events=True,
)
_MAX_GUILDS_CHECKED, _MAX_GUILDS_NAMED = 200, 5

discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False  # voice is not used


@dataclass(frozen=True)
class Application:
    """The application's state at start-up."""

    id: int
    name: str
    has_message_content: bool
    owner_ids: frozenset[int]
    remaining_identifies: int
    identify_reset_seconds: float


async def fetch_application(token: str) -> Application:
    """Log in with `token` and return its application. Raises `UserError` if Discord rejects it."""
    async with discord.AutoShardedClient(intents=discord.Intents(guilds=True)) as client:
        with translate_login_errors():
            await client.login(token)
            limits = await client.fetch_session_start_limits()
        info = client.application
        assert info
        has_content = info.flags.gateway_message_content or info.flags.gateway_message_content_limited
        return Application(
            info.id, info.name, has_content, _get_owner_ids(info), limits.remaining, limits.reset_after / 1000
        )


def build_invite_link(application_id: int) -> str:
    """Return the OAuth URL that adds the bot to a server with `PERMISSIONS`."""
    return discord.utils.oauth_url(application_id, permissions=PERMISSIONS)


async def diagnose_application(token: str) -> AsyncIterator[DiagnosticResult]:
    """Check the token, the message-content intent and the bot's permissions in each server."""
    try:
        application = await fetch_application(token)
        guilds = await _fetch_missing_permissions(token)
    except UserError as error:
        yield DiagnosticResult("Discord token", "problem", str(error))
        return
    yield DiagnosticResult("Discord token", "ok", f"Belongs to {application.name}.")
    if application.has_message_content:
        yield DiagnosticResult("Intent", "ok", "Message Content Intent is on.")
    else:
        yield DiagnosticResult(
            "Intent",
            "note",
            "Listeners and commands that read history need Message Content Intent. Enable it on the Bot "
            "page of the Developer Portal.",
        )
    yield _summarize_permissions(guilds, build_invite_link(application.id))


async def _fetch_missing_permissions(token: str) -> list[tuple[str, list[str]]]:
    """Return each guild's name with the permissions that the bot's roles lack there."""
    async with discord.Client(intents=discord.Intents(guilds=True)) as client:
        with translate_login_errors():
            await client.login(token)
            guilds = await client.http.get_guilds(_MAX_GUILDS_CHECKED)  # `Guild` would drop the permissions
    return [(guild["name"], _list_missing_permissions(int(guild["permissions"]))) for guild in guilds]


def _list_missing_permissions(bits: int) -> list[str]:
    granted = discord.Permissions(bits)
    missing = discord.Permissions.none() if granted.administrator else PERMISSIONS & ~granted
    return [name.replace("_", " ").title() for name, is_missing in missing if is_missing]


def _summarize_permissions(guilds: list[tuple[str, list[str]]], link: str) -> DiagnosticResult:
    if not guilds:
        return DiagnosticResult("Permissions", "note", f"The bot is in no server yet. Add it with {link}")
    problems = [f"{name} lacks {', '.join(missing)}." for name, missing in guilds if missing]
    if not problems:
        return DiagnosticResult("Permissions", "ok", f"Complete in the {len(guilds):,} server(s) checked.")
    summary = " ".join(problems[:_MAX_GUILDS_NAMED])
    return DiagnosticResult("Permissions", "problem", f"{summary} A manager can grant them by opening {link}")


def _get_owner_ids(info: discord.AppInfo) -> frozenset[int]:
    if info.team is None:
        return frozenset({info.owner.id})
    return frozenset(
        member.id
        for member in info.team.members
        if member.membership_state is discord.TeamMembershipState.accepted
        and member.role is not discord.TeamMemberRole.read_only
    )
