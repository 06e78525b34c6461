"""Parses a typed command line, for platforms that deliver a command as one string."""

import re
from collections.abc import Sequence

from common.errors import UserError
from handlers.core.cards import CommandInvocation
from handlers.core.command import Command, Parameter
from handlers.core.messages import Upload
from handlers.core.registry import Registry

_COMMAND_NAME = re.compile(r"\s*/?\s*(\w*)(?:\s+(\w+)(?=\s|$))?")
_OPTION_MARKER = re.compile(r"(?<!\S)([A-Za-z][\w-]*):(?!//)")
_FIRST_TOKEN = re.compile(r"\s*(\S*)")
_NUMBER = re.compile(r"[-+]?\d[\d,]*(?:\.\d+)?")
_BOOLEANS = frozenset({"true", "false", "yes", "no", "on", "off"})


def parse_command_line(registry: Registry, line: str) -> CommandInvocation:
    """Parse `/name positional option: value`. Positional and named options mix freely.

    The leading slash is optional. Raises `UserError` for an unknown command or an unexpected argument.
    """
    match = _COMMAND_NAME.match(line)
    assert match
    group_name = match[1].lower()
    for name, end in ((f"{group_name} {(match[2] or '').lower()}", match.end()), (group_name, match.end(1))):
        command = registry.commands.get(name)
        if command and not line[end : end + 1].strip():
            return CommandInvocation(name, parse_arguments(command, line[end:]))
    if subcommands := [f"/{name}" for name in registry.commands if name.startswith(f"{group_name} ")]:
        raise UserError(f"/{group_name} needs a subcommand: {', '.join(subcommands)}.")
    raise UserError("Unknown command. /help lists the available ones.")


def parse_arguments(command: Command, text: str) -> dict[str, str]:
    """Assign the parts of `text` to the options of `command`.

    `name:` starts a named option unless that option already has a value, so a colon in prose stays text.
    A choice, number or boolean takes one token; a string takes everything up to the next named option.
    """
    options = {
        parameter.name: parameter
        for parameter in command.parameters
        if parameter.option and parameter.type is not Upload
    }
    segments: list[tuple[Parameter | None, str]] = []
    current, start, positional_names = None, 0, set[str]()
    for marker in _OPTION_MARKER.finditer(text):
        option = options.get(marker[1].lower().replace("-", "_"))
        if option is None or option is current or any(option is named for named, _ in segments):
            continue
        if not segments and not positional_names:
            prefix = _bind_positional(list(options.values()), text[: marker.start()])[0]
            positional_names = set(prefix)
        if option.name not in positional_names:
            segments.append((current, text[start : marker.start()]))
            current, start = option, marker.end()
    segments.append((current, text[start:]))

    arguments, positional_parts = {}, []
    for option, value in segments:
        if option and _is_free_text(option):
            arguments[option.name], value = value.strip(), ""
        elif option:
            token, value = _split_token(value)
            arguments[option.name] = _normalize_token(option, token)
        positional_parts.append(value.strip())
    unassigned = [option for name, option in options.items() if name not in arguments]
    positional, remainder = _bind_positional(
        unassigned, " ".join(filter(None, positional_parts)), strict=True
    )
    if remainder:
        example = f" Example: {command.example}" if command.example else ""
        raise UserError(f"/{command.name} got more arguments than it has options.{example}")
    return {name: value for name, value in (arguments | positional).items() if value}


def _bind_positional(
    options: Sequence[Parameter], text: str, *, strict: bool = False
) -> tuple[dict[str, str], str]:
    """Return the bound values and the unbound remainder.

    With `strict`, a required option takes a token of the wrong type, so that validation names the option.
    """
    arguments = {}
    for option in options:
        token, remainder = _split_token(text)
        if not token:
            break
        if _is_free_text(option):
            arguments[option.name], text = text.strip(), ""
        elif _matches_type(option, token) or (strict and option.required):
            arguments[option.name], text = _normalize_token(option, token), remainder
    return arguments, text.strip()


def _is_free_text(option: Parameter) -> bool:
    return option.type is str


def _matches_type(option: Parameter, token: str) -> bool:
    if option.choices:
        return token.lower() in map(str, option.choices)
    return token.lower() in _BOOLEANS if option.type is bool else bool(_NUMBER.fullmatch(token))


def _normalize_token(option: Parameter, token: str) -> str:
    return token.lower() if option.choices else token


def _split_token(text: str) -> tuple[str, str]:
    match = _FIRST_TOKEN.match(text)
    assert match
    return match[1], text[match.end() :]
