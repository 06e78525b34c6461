"""Registers the core's commands as Discord application commands."""

import inspect
import logging
from collections.abc import Mapping
from typing import Any

import discord
from discord import app_commands

from handlers.adapters.discord.autocomplete import AutocompleteHandler
from handlers.adapters.discord.contexts import ContextFactory
from handlers.adapters.discord.interactions import handle_interaction
from handlers.adapters.discord.messages import convert_message
from handlers.core.cards import CommandInvocation
from handlers.core.command import MAX_TEXT, Access, Command, Parameter
from handlers.core.messages import Upload

CONTEXT_MENU_NAME = "Analyse with Pizzabot"
_COMPARED_KEYS = (
    *("name", "type", "description", "default_member_permissions", "contexts", "integration_types"),
    *("options", "required", "autocomplete", "choices", "value"),
    *("min_value", "max_value", "min_length", "max_length"),
)

log = logging.getLogger(__name__)


def build_command_tree(contexts: ContextFactory) -> app_commands.CommandTree:
    """Return a tree with every listed command and the message context menu."""
    tree = app_commands.CommandTree(
        contexts.client,
        allowed_contexts=app_commands.AppCommandContext(guild=True, dm_channel=True, private_channel=True),
        allowed_installs=app_commands.AppInstallationType(guild=True, user=True),
    )
    autocomplete, groups = AutocompleteHandler(contexts), dict[str, app_commands.Group]()
    for command in contexts.runtime.registry.commands.values():
        if not command.is_listed:
            continue
        slash_command, group_name = _build_slash_command(command, contexts, autocomplete), command.group_name
        if command.name == group_name:
            tree.add_command(slash_command)
            continue
        if group_name not in groups:
            groups[group_name] = app_commands.Group(name=group_name, description=f"The {group_name} commands")
            tree.add_command(groups[group_name])
        groups[group_name].add_command(slash_command)

    @tree.context_menu(name=CONTEXT_MENU_NAME)
    async def analyze_message(interaction: discord.Interaction, message: discord.Message) -> None:
        target = convert_message(message)
        invocation = CommandInvocation("message.analyse", {"text": target.text, "message_id": target.id})
        await handle_interaction(contexts, interaction, invocation, target)

    return tree


async def sync_command_tree(tree: app_commands.CommandTree) -> None:
    """Upload the commands only if they changed, because Discord limits command creations per day."""
    local = [command.to_dict(tree) for command in tree.get_commands()]
    # Fetched as raw payloads, because discord.py 2.7 misparses a command's `contexts`.
    remote = await tree.client.http.get_global_commands(tree.client.application_id or 0)
    if {repr(_normalize_payload(entry)) for entry in local} != {
        repr(_normalize_payload(entry)) for entry in remote
    }:
        await tree.sync()
        log.info("Registered %d commands with Discord", len(local))


def _build_slash_command(
    command: Command, contexts: ContextFactory, autocomplete: AutocompleteHandler
) -> app_commands.Command[Any, ..., None]:
    async def callback(interaction: discord.Interaction, **arguments: object) -> None:
        await handle_interaction(contexts, interaction, CommandInvocation(command.name, arguments))

    # discord.py derives a command's options from its callback's signature.
    options = [(parameter, parameter.option) for parameter in command.parameters if parameter.option]
    first_parameter = inspect.Parameter("interaction", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    signature = inspect.Signature(
        [first_parameter, *(_convert_parameter(parameter) for parameter, _ in options)]
    )
    setattr(callback, "__signature__", signature)  # noqa: B010
    app_commands.describe(**{parameter.name: option.description for parameter, option in options})(callback)
    for parameter, option in options:
        if option.suggest:
            list_choices = autocomplete.create_callback(command.name, parameter.name)
            app_commands.autocomplete(**{parameter.name: list_choices})(callback)
    if command.access is Access.MANAGER:
        app_commands.default_permissions(manage_guild=True)(callback)
        # An omitted flag would be inherited from the tree.
        app_commands.allowed_contexts(guilds=True, dms=False, private_channels=False)(callback)
        app_commands.allowed_installs(guilds=True, users=False)(callback)
    return app_commands.Command(
        name=command.name.split()[-1], description=command.description, callback=callback
    )


def _convert_parameter(parameter: Parameter) -> inspect.Parameter:
    assert parameter.option
    annotation, bounds = parameter.type, (parameter.option.minimum, parameter.option.maximum)
    range_type: Any = app_commands.Range
    if annotation is str:
        annotation = range_type[str, None, MAX_TEXT]
    elif annotation is Upload:
        annotation = discord.Attachment
    elif bounds != (None, None):
        annotation = range_type[annotation, *bounds]
    default = inspect.Parameter.empty if parameter.required else None  # the handler applies its own default
    return inspect.Parameter(
        parameter.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )


def _normalize_payload(value: object) -> object:
    """Drop the keys that Discord adds to a command, and the defaults that it omits."""
    if isinstance(value, Mapping):
        return {key: _normalize_payload(value[key]) for key in _COMPARED_KEYS if value.get(key)}
    if isinstance(value, list):
        return sorted(value) if isinstance(value[0], int) else [_normalize_payload(item) for item in value]
    return str(value)  # permissions are sent as a number and returned as a string
