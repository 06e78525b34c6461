"""The /settings panel. A control applies only what the user changed in it, and redraws the panel."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from common.errors import UserError
from handlers.commands.general.watched_channels import describe_watched_channels
from handlers.core.cards import Button, Card, Choice, CommandInvocation, Field, Form, Input, Menu, RoleMenu
from handlers.core.command import Access, define_command
from handlers.core.context import Context
from handlers.core.dispatch import list_supported_listeners
from handlers.core.platform import Capability
from services.servers.settings import ServerSettings
from services.servers.time_zones import find_time_zones

_ALWAYS_ENABLED = frozenset({"help", "privacy"})
_ABBREVIATION_LENGTH = 4
_GROUP_LABELS = {"message": "Analyse"}  # not a typed command


@define_command("settings", "Choose what I do in this server", example="/settings", access=Access.MANAGER)
async def show_settings(context: Context) -> Card:
    """Show the panel."""
    return await _build_panel(context, await context.get_server_settings())


@define_command("settings.commands", access=Access.MANAGER)
async def set_commands(context: Context, chosen: list[str], shown_disabled: str | None = None) -> Card:
    """Enable the command groups in `chosen` and disable the rest. See `_apply_selection`.

    `shown_disabled` holds abbreviated group names, so that the menu's action id survives a restart.
    """
    groups = _list_optional_groups(context)
    disabled = frozenset(groups) - set(chosen)
    shown = None
    if shown_disabled is not None:
        shown = [name for name in groups if name[:_ABBREVIATION_LENGTH] in shown_disabled.split()]
    return await _update_settings(
        context,
        lambda old: replace(old, disabled_commands=_apply_selection(old.disabled_commands, shown, disabled)),
    )


@define_command("settings.listeners", access=Access.MANAGER)
async def set_listeners(context: Context, chosen: list[str], shown: list[str] | None = None) -> Card:
    """Enable the listeners in `chosen` in this channel and disable the rest. See `_apply_selection`."""
    channel_id = context.channel.parent_channel_id
    names = frozenset(chosen) & {listener.name for listener in list_supported_listeners(context)}
    if names - (await context.get_server_settings()).get_listeners(channel_id):
        context.channel.require_message_content()
    return await _update_settings(
        context,
        lambda old: old.set_listeners(
            channel_id, _apply_selection(old.get_listeners(channel_id), shown, names)
        ),
    )


@define_command("settings.ask_zone", access=Access.MANAGER, requires=Capability.FORMS)
async def request_time_zone(context: Context) -> Form:
    """Open the time zone form."""
    current = (await context.get_server_settings()).time_zone or ""
    zone_input = Input(
        "zone", "Time zone, or a nearby city", current, "Europe/London, Boston or CST", True, max_length=64
    )
    return Form("Time zone", CommandInvocation("settings.zone"), [zone_input])


@define_command("settings.zone", access=Access.MANAGER)
async def set_time_zone(context: Context, zone: str) -> Card:
    """Set the time zone that `zone` names, or offer the candidates if that is uncertain."""
    candidates, is_certain = find_time_zones(zone[:64])
    if is_certain:
        return await _update_settings(context, lambda old: replace(old, time_zone=candidates[0]))
    if not candidates:
        raise UserError("Unknown time zone. Enter a name such as America/Chicago, US Central, CST or Boston.")
    buttons = [
        Button(
            f"{name.replace('_', ' ')} ({datetime.now(ZoneInfo(name)):%H:%M})",
            CommandInvocation("settings.zone", {"zone": name}),
            True,
        )
        for name in candidates
    ]
    return Card("Which time zone do you mean?", "Each shows its current time.", "warning", controls=buttons)


@define_command("settings.dates", access=Access.MANAGER)
async def set_date_order(context: Context, day_first: bool) -> Card:
    """Choose whether 3/8 means 3 August."""
    return await _update_settings(context, lambda old: replace(old, day_first=day_first))


@define_command("settings.role", access=Access.MANAGER, requires=Capability.ROLES)
async def set_food_role(context: Context, chosen: list[str]) -> Card:
    """Choose the role that is mentioned for new free food, or none."""
    if chosen and context.server and context.server.role_notifier:
        context.server.role_notifier.require_mentionable(chosen[0])
    return await _update_settings(context, lambda old: replace(old, food_role_id=next(iter(chosen), None)))


def _apply_selection(
    current: frozenset[str], shown: Iterable[str] | None, selected: frozenset[str]
) -> frozenset[str]:
    """Apply the difference between `shown` and `selected`, so that an old panel keeps newer choices.

    A caller without a panel omits `shown`, and `selected` replaces `current`.
    """
    baseline = current if shown is None else frozenset(shown)
    return (current - (baseline - selected)) | (selected - baseline)


async def _update_settings(context: Context, edit: Callable[[ServerSettings], ServerSettings]) -> Card:
    assert context.server, "only a server has managers"
    return await _build_panel(
        context, await context.services.server_settings.update_settings(context.server.id, edit)
    )


async def _build_panel(context: Context, settings: ServerSettings) -> Card:
    enabled_listeners = settings.get_listeners(context.channel.parent_channel_id)
    commands = [
        Choice(_GROUP_LABELS.get(name, f"/{name}"), name, name not in settings.disabled_commands)
        for name in _list_optional_groups(context)
    ]
    listeners = [
        Choice(listener.label, listener.name, listener.name in enabled_listeners)
        for listener in list_supported_listeners(context)
    ]
    shown_disabled = [choice for choice in commands if not choice.selected]
    abbreviations = " ".join(choice.value[:_ABBREVIATION_LENGTH] for choice in shown_disabled)
    shown_listeners = [choice.value for choice in listeners if choice.selected]
    date_example, other_date_example = (
        ("3 August", "8 March") if settings.day_first else ("8 March", "3 August")
    )
    return Card(
        "Settings for this server",
        fields=[
            Field("Commands switched off", ", ".join(choice.label for choice in shown_disabled) or "None"),
            Field("Watched channels", await describe_watched_channels(context, settings)),
            Field("Time zone", settings.time_zone or "Not set. I need it to read times such as 5pm."),
            Field("Dates", f"3/8 means {date_example}"),
        ],
        controls=[
            Menu(
                "Commands that are on",
                CommandInvocation(
                    "settings.commands",
                    {"shown_disabled": abbreviations},
                ),
                commands,
            ),
            Menu(
                f"Passive features in {context.channel.name}",
                CommandInvocation("settings.listeners", {"shown": shown_listeners}),
                listeners,
            ),
            RoleMenu("Role to ping for free food", CommandInvocation("settings.role"), settings.food_role_id),
            Button("Edit watched channels", CommandInvocation("settings.channels"), replaces=True),
            Button("Set time zone", CommandInvocation("settings.ask_zone"), replaces=True),
            Button(
                f"Read 3/8 as {other_date_example}",
                CommandInvocation("settings.dates", {"day_first": not settings.day_first}),
                replaces=True,
            ),
        ],
        footer="Threads follow their channel.",
    )


def _list_optional_groups(context: Context) -> list[str]:
    commands = context.registry.commands.values()
    names = {
        command.group_name
        for command in commands
        if command.access is Access.EVERYONE and context.supports_capability(command.requires)
    }
    return sorted(names - _ALWAYS_ENABLED)


COMMANDS = (
    show_settings,
    set_commands,
    set_listeners,
    request_time_zone,
    set_time_zone,
    set_date_order,
    set_food_role,
)
