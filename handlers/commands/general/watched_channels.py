"""The /settings page that edits the listeners of every channel. Its menus add or remove, never replace."""

from collections.abc import Mapping

from common.errors import UserError
from common.ids import get_raw_id
from handlers.core.cards import Button, Card, Choice, CommandInvocation, Control, Field, Menu
from handlers.core.command import Access, define_command
from handlers.core.context import Context
from handlers.core.dispatch import list_supported_listeners
from services.servers.settings import ServerSettings

PAGE_SIZE = 25  # the option limit of a Discord menu


@define_command("settings.channels", access=Access.MANAGER)
async def show_channels(context: Context, page: int = 0) -> Card:
    """Show one page of the server's channels, watched ones first."""
    settings, channel_names = await context.get_server_settings(), await _get_channel_names(context)
    listeners = list_supported_listeners(context)
    watched = _get_listener_labels(context, settings, channel_names)
    channel_ids = list(dict.fromkeys([*watched, *channel_names]))
    page = page if 0 <= page * PAGE_SIZE < len(channel_ids) else 0
    page_ids = channel_ids[page * PAGE_SIZE : (page + 1) * PAGE_SIZE]
    controls: list[Control] = []
    fields = []
    for listener in listeners:
        choices = []
        for channel_id in page_ids:
            name = _format_channel_name(channel_id, channel_names)
            if listener.name in settings.get_listeners(channel_id):
                choices.append(Choice(f"Stop in {name}", f"-{channel_id}"))
            elif channel_id in channel_names:
                choices.append(Choice(f"Start in {name}", f"+{channel_id}"))
        controls.append(
            Menu(
                listener.label,
                CommandInvocation("settings.watch", {"listener": listener.name, "page": page}),
                choices,
            )
        )
        names = [
            _format_channel_name(channel_id, channel_names)
            for channel_id in watched
            if listener.name in settings.get_listeners(channel_id)
        ]
        fields.append(Field(listener.label, ", ".join(names) or "In no channel"))
    if len(channel_ids) > PAGE_SIZE:
        controls.append(
            Button("More channels", CommandInvocation("settings.channels", {"page": page + 1}), True)
        )
    controls.append(Button("Back to settings", CommandInvocation("settings"), replaces=True))
    return Card("Watched channels", fields=fields, controls=controls, footer="Threads follow their channel.")


@define_command("settings.watch", access=Access.MANAGER)
async def set_watched_channels(context: Context, listener: str, page: int, chosen: list[str]) -> Card:
    """Enable `listener` in the channel ids that `chosen` has with the prefix `+`, and disable it for `-`."""
    added_ids = {value[1:] for value in chosen if value.startswith("+")}
    is_supported = any(entry.name == listener for entry in list_supported_listeners(context))
    if not is_supported or added_ids - set(await _get_channel_names(context)):
        raise UserError("A listener can be enabled only in channels that both you and the bot can read.")
    if added_ids:
        context.channel.require_message_content()

    def apply_choices(settings: ServerSettings) -> ServerSettings:
        for channel_id in (value[1:] for value in chosen):
            names = settings.get_listeners(channel_id)
            if channel_id in added_ids or listener in names:
                settings = settings.set_listeners(
                    channel_id, names | {listener} if channel_id in added_ids else names - {listener}
                )
        return settings

    assert context.server, "only a server has managers"
    await context.services.server_settings.update_settings(context.server.id, apply_choices)
    card = await show_channels.handler(context, page)
    assert isinstance(card, Card)
    return card


async def describe_watched_channels(context: Context, settings: ServerSettings) -> str:
    """Return one line per watched channel, with its listeners."""
    channel_names = await _get_channel_names(context) if any(settings.listeners.values()) else {}
    watched = _get_listener_labels(context, settings, channel_names)
    lines = [
        f"{_format_channel_name(channel_id, channel_names)}: {labels}"
        for channel_id, labels in watched.items()
    ]
    return "\n".join(lines) or "None"


def _get_listener_labels(
    context: Context, settings: ServerSettings, channel_names: Mapping[str, str]
) -> dict[str, str]:
    """Return the labels of the enabled listeners by channel id, in order of channel name."""
    listeners = list_supported_listeners(context)
    labels = {
        channel_id: ", ".join(
            listener.label
            + (f" (off while /{listener.name} is)" if listener.name in settings.disabled_commands else "")
            for listener in listeners
            if listener.name in settings.listeners[channel_id]
        )
        for channel_id in sorted(
            settings.listeners, key=lambda channel_id: channel_names.get(channel_id, "~")
        )
    }
    return {channel_id: text for channel_id, text in labels.items() if text}


async def _get_channel_names(context: Context) -> dict[str, str]:
    """A thread has its parent's name, so a forum is included through its posts."""
    channels = await context.server.list_readable_channels() if context.server else []
    return {channel.parent_channel_id: channel.name for channel in (context.channel, *channels)}


def _format_channel_name(channel_id: str, channel_names: Mapping[str, str]) -> str:
    return channel_names.get(channel_id, f"hidden or deleted channel {get_raw_id(channel_id)}")


COMMANDS = (show_channels, set_watched_channels)
