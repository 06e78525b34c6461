"""Runs a typed command line, taking missing options from a target message, an attachment or a form."""

from collections.abc import Sequence

from common.errors import UserError
from handlers.core import dispatch
from handlers.core.cards import CommandInvocation, Form, Input, Reply
from handlers.core.command import MAX_TEXT, Command, Parameter
from handlers.core.context import Context
from handlers.core.messages import MAX_UPLOAD_BYTES, Attachment, Message, Upload
from handlers.core.parser import parse_command_line
from handlers.core.registry import Registry

ANALYSE_COMMAND = "message.analyse"
_ANALYSE_NAMES = ("analyse", "analyze")


def parse_typed_command(registry: Registry, line: str, target: Message | None = None) -> CommandInvocation:
    """Parse `line`. `target`, the message that it replies to, supplies an omitted `text` option.

    An empty line is `help`, and `analyse` is the message menu. Raises `UserError`.
    """
    name, *remainder = line.split(maxsplit=1) or ["help"]
    if name.lower() in _ANALYSE_NAMES:
        if not (remainder or target):
            raise UserError("/analyse needs a text, or must be sent as a reply to a message.")
        invocation = CommandInvocation(ANALYSE_COMMAND, {"text": remainder[0]} if remainder else {})
    else:
        invocation = parse_command_line(registry, line.strip() or name)
    if target is None or "text" in invocation.arguments:
        return invocation
    parameter_names = {parameter.name for parameter in registry.get_command(invocation.command).parameters}
    values = {"text": target.text, "message_id": target.id} if "text" in parameter_names else {}
    return invocation.add_arguments({key: value for key, value in values.items() if key in parameter_names})


async def execute_typed_command(
    context: Context, invocation: CommandInvocation, attachments: Sequence[Attachment] = ()
) -> Reply:
    """Like `execute_command`, but return a form for missing required options, and pass an attachment."""
    command = context.registry.get_command(invocation.command)
    await dispatch.require_access(context, command)
    options = [parameter for parameter in command.parameters if parameter.option]
    missing = [option for option in options if option.required and option.name not in invocation.arguments]
    if missing and all(option.type is not Upload for option in missing):
        return Reply(form=build_option_form(command, invocation, missing))
    if attachments and (file_option := next((option for option in options if option.type is Upload), None)):
        invocation = invocation.add_arguments({file_option.name: await _download_upload(attachments[0])})
    return await dispatch.execute_command(context, invocation)


def build_option_form(command: Command, invocation: CommandInvocation, options: Sequence[Parameter]) -> Form:
    """Return a form with one required input for each of `options`."""
    inputs = [
        Input(
            option.name,
            option.option.description if option.option else option.name,
            hint=", ".join(map(str, option.choices)),
            required=True,
            long=option.name == "text",
            max_length=MAX_TEXT,
        )
        for option in options
    ]
    return Form(command.name.capitalize(), invocation, inputs)


async def _download_upload(attachment: Attachment) -> Upload:
    if attachment.size_bytes > MAX_UPLOAD_BYTES:
        raise UserError(
            f"The file has {attachment.size_bytes:,} bytes: the limit is {MAX_UPLOAD_BYTES >> 20} MB."
        )
    return Upload(attachment.name, await attachment.download())
