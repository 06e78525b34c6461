"""The single path from an adapter to a command: access checks, validation and error formatting."""

import logging
from dataclasses import replace

from common.errors import JobCancelledError, PermissionDeniedError, UnsupportedError, UserError
from handlers.core.cards import Card, CommandInvocation, CommandOutput, Form, Reply, RoleMenu
from handlers.core.command import MAX_TEXT, Access, Command, Listener
from handlers.core.context import Context
from handlers.core.platform import Capability
from services.inference.requester import attribute_work

log = logging.getLogger(__name__)


async def execute_command(context: Context, invocation: CommandInvocation) -> Reply:
    """Run a command for an adapter, under admission control and graceful shutdown.

    The reply has only the controls that work on the adapter. Exceptions propagate; pass them to
    `build_error_card` or `format_error`.
    """
    command = context.registry.get_command(invocation.command)
    context.services.metrics.record_adapter_command(context.adapter.platform)
    async with context.runtime.requests.track_request():
        with context.services.track_command(command.name, context.user.id, context.server_id):
            output = await invoke_command(context, invocation)
    match output:
        case Form():
            return Reply(form=output)
        case Reply():
            reply = output
        case _:
            reply = Reply([output] if isinstance(output, Card) else output)
    return replace(reply, cards=[remove_unsupported_controls(context, card) for card in reply.cards])


async def invoke_command(context: Context, invocation: CommandInvocation) -> CommandOutput:
    """Check access, validate the arguments and call the handler. Commands use this to call each other."""
    command = context.registry.get_command(invocation.command)
    await require_access(context, command)
    return await command.handler(context, **command.validate_arguments(invocation.arguments))


async def suggest_values(context: Context, command_name: str, option_name: str, typed_text: str) -> list[str]:
    """Return autocomplete values for an option, or none on any failure."""
    try:
        command = context.registry.get_command(command_name)
        await require_access(context, command)
        option = next((entry.option for entry in command.parameters if entry.name == option_name), None)
        if option and option.suggest and len(typed_text) <= MAX_TEXT:
            with attribute_work(context.user.id, context.server_id):
                return await option.suggest(context, typed_text)
    except Exception as error:
        format_error(error)
    return []


async def list_available_commands(context: Context) -> list[Command]:
    """Return the listed commands that are enabled in this server and supported by the adapter."""
    disabled_commands = (await context.get_server_settings()).disabled_commands
    return [
        command
        for command in context.registry.commands.values()
        if command.is_listed
        and command.group_name not in disabled_commands
        and context.supports_capability(command.requires)
    ]


def list_supported_listeners(context: Context) -> list[Listener]:
    """Return the listeners whose required capabilities the adapter provides."""
    listeners = context.registry.listeners.values()
    return [listener for listener in listeners if context.supports_capability(listener.requires)]


def remove_unsupported_controls(context: Context, card: Card) -> Card:
    """Return `card` without the controls that require a capability the adapter lacks."""
    controls = [
        control
        for control in card.controls
        if context.supports_capability(context.registry.get_command(control.call.command).requires)
        and (not isinstance(control, RoleMenu) or context.supports_capability(Capability.ROLES))
    ]
    return card if len(controls) == len(card.controls) else replace(card, controls=controls)


def format_error(error: BaseException) -> str:
    """Return the message to show for `error`. An unexpected exception is logged and not disclosed."""
    if isinstance(error, UserError):
        return str(error)
    log.error("Unexpected failure", exc_info=error)
    return "Something went wrong on my side. Try again; if it keeps happening, tell whoever hosts this bot."


def build_error_card(error: BaseException) -> Card:
    """Return `format_error(error)` as a card. A cancellation is not shown as a failure."""
    if isinstance(error, JobCancelledError):
        return Card("Cancelled", str(error))
    return Card("That didn't work", format_error(error), tone="warning")


async def require_access(context: Context, command: Command) -> None:
    """Raise `UserError` unless the invoking user may run `command` in this server, on this platform."""
    if command.access is Access.OPERATOR and not context.user.is_operator:
        log.warning("Rejected /%s for user %s", command.name, context.user.id)
        raise PermissionDeniedError(
            f"/{command.group_name} is restricted to the bot's operators: all servers share its models."
        )
    if command.access is Access.MANAGER and not context.user.is_manager:
        raise PermissionDeniedError("This is restricted to the managers of a server that has added the bot.")
    if not context.supports_capability(command.requires):
        missing = ", ".join(str(flag.name) for flag in command.requires & ~context.adapter.capabilities)
        raise UnsupportedError(f"This needs {missing.lower().replace('_', ' ')}, which this platform lacks.")
    if command.group_name in (await context.get_server_settings()).disabled_commands:
        raise PermissionDeniedError(
            f"/{command.group_name} is disabled in this server. A manager can enable it in /settings."
        )
