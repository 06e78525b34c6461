"""Describes the commands and their options, for the client's menu and autocomplete."""

from typing import Any

from aiohttp import web

from handlers.adapters.web.conversation import MAX_HISTORY, build_context
from handlers.adapters.web.serialization import Body, build_json_response, read_body
from handlers.core import dispatch
from handlers.core.command import MAX_TEXT, Command, Option, Parameter
from handlers.core.messages import MAX_UPLOAD_BYTES, Upload

_OPTION_KINDS = {bool: "boolean", int: "integer", float: "number", Upload: "file"}

routes = web.RouteTableDef()


class _SuggestionBody(Body):
    option: str
    typed: str = ""


@routes.get("/api/commands")
async def list_commands(request: web.Request) -> web.Response:
    """Respond with the available commands, the sender's role, the server's time zone and the limits."""
    context, _ = build_context(request)
    commands = await dispatch.list_available_commands(context)
    commands.sort(key=lambda command: (command.access.value, command.name))
    return build_json_response(
        {
            "commands": [_serialize_command(command) for command in commands],
            "operator": context.user.is_operator,
            "time_zone": (await context.get_server_settings()).time_zone,
            "limits": {"text": MAX_TEXT, "history": MAX_HISTORY, "upload": MAX_UPLOAD_BYTES},
        }
    )


@routes.post("/api/commands/{name}/suggestions")
async def suggest_values(request: web.Request) -> web.Response:
    """Respond with autocomplete values for one option."""
    body = await read_body(request, _SuggestionBody)
    context, _ = build_context(request)
    values = await dispatch.suggest_values(context, request.match_info["name"], body.option, body.typed)
    return build_json_response({"suggestions": values})


def _serialize_command(command: Command) -> dict[str, Any]:
    return {
        "name": command.name,
        "description": command.description,
        "example": command.example,
        "access": command.access.name.lower(),
        "options": [
            _serialize_option(parameter, parameter.option)
            for parameter in command.parameters
            if parameter.option
        ],
    }


def _serialize_option(parameter: Parameter, option: Option) -> dict[str, Any]:
    return {
        "name": parameter.name,
        "description": option.description,
        "kind": _OPTION_KINDS.get(parameter.type, "string"),
        "required": parameter.required,
        "choices": parameter.choices,
        "minimum": option.minimum,
        "maximum": option.maximum,
        "suggests": option.suggest is not None,
    }
