"""Asks for the server's time zone before a local time is interpreted."""

from dataclasses import replace

from common.dates import DateOrder
from common.errors import UserError
from handlers.core import dispatch
from handlers.core.cards import Button, Card, CommandInvocation, Form
from handlers.core.context import Context
from services.servers.settings import ServerSettings


def get_locale(settings: ServerSettings) -> tuple[str, DateOrder]:
    """Return the time zone and date order. UTC replaces a missing zone, so check `needs_time_zone`."""
    return settings.time_zone or "UTC", DateOrder.DAY_FIRST if settings.day_first else DateOrder.MONTH_FIRST


def build_zone_card(continuation: CommandInvocation) -> Card:
    """Return a card whose button invokes `continuation`, a command that calls `ensure_time_zone`."""
    return Card(
        "Which time zone is this?",
        "I need this server's time zone to list that at the right hour. A manager has to set it, once.",
        "warning",
        controls=[Button("Set time zone", continuation, replaces=True, tone="good")],
    )


async def ensure_time_zone(
    context: Context, zone: str, continuation: CommandInvocation
) -> Card | Form | None:
    """Set the server's missing time zone to `zone`, and return None once it has one.

    Otherwise return a form or a choice of candidates, which invokes `continuation` with a `zone` argument.
    """
    if (await context.get_server_settings()).time_zone:
        return None
    invocation = (
        CommandInvocation("settings.zone", {"zone": zone}) if zone else CommandInvocation("settings.ask_zone")
    )
    output = await dispatch.invoke_command(context, invocation)
    if isinstance(output, Form):
        return replace(output, call=continuation)
    if (await context.get_server_settings()).time_zone:
        return None
    assert isinstance(output, Card)
    buttons = [
        replace(button, call=continuation.add_arguments(button.call.arguments)) for button in output.controls
    ]
    return replace(output, controls=buttons)


async def require_time_zone(context: Context) -> str:
    """Return the server's time zone. Raises `UserError` if it has none."""
    if time_zone := (await context.get_server_settings()).time_zone:
        return time_zone
    raise UserError("A time of day needs this server's time zone, which a manager sets in /settings.")
