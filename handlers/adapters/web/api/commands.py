"""Runs a command, and streams its progress to a client that accepts JSON Lines."""

from contextlib import suppress
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import Any

from aiohttp import hdrs, web
from pydantic import Base64Bytes, Field

from common.errors import JobCancelledError
from handlers.adapters.web.conversation import ConversationBody, build_context
from handlers.adapters.web.errors import HttpError, get_status
from handlers.adapters.web.identity import IDENTITY
from handlers.adapters.web.routing import RUNTIME, SERVICES, run_to_completion
from handlers.adapters.web.serialization import (
    MAX_BODY_BYTES,
    Body,
    build_json_response,
    read_body,
    serialize_json,
)
from handlers.core import dispatch
from handlers.core.cards import Card, CommandInvocation, Reply
from handlers.core.charts import renders_light_charts
from handlers.core.command import MAX_TEXT
from handlers.core.context import Context
from handlers.core.messages import MAX_UPLOAD_BYTES, Upload
from handlers.core.parser import parse_command_line

_MAX_REQUEST_BYTES = MAX_UPLOAD_BYTES * 4 // 3 + MAX_BODY_BYTES  # base64 encodes three bytes in four
_JSON_LINES = "application/x-ndjson"
# These groups change no state, so their work is dropped when the client disconnects.
_READ_ONLY_GROUPS = {"pizza", "sentiment", "topics", "next", "mood", "trending", "catchup", "message"}

routes = web.RouteTableDef()


class _UploadBody(Body):
    name: str = Field(max_length=255)
    content: Base64Bytes


class _CommandBody(ConversationBody):
    arguments: dict[str, Any] = Field({})
    uploads: dict[str, _UploadBody] = Field({})
    light_charts: bool = False


class _CommandLineBody(_CommandBody):
    line: str = Field(max_length=2 * MAX_TEXT)


class _ProgressStream:
    """Sends the headers with the first line, so that an earlier failure keeps its HTTP status."""

    def __init__(self, request: web.Request) -> None:
        self._request = request
        self.response = web.StreamResponse(headers={"Content-Type": _JSON_LINES, "X-Accel-Buffering": "no"})

    async def show_progress(self, card: Card) -> None:
        await self.send_line({"progress": card})

    async def send_line(self, value: object) -> None:
        with suppress(ConnectionError):  # a disconnect must not stop a retrain
            await self.response.prepare(self._request)
            await self.response.write(f"{serialize_json(value)}\n".encode())


@routes.post("/api/commands")
async def run_command_line(request: web.Request) -> web.StreamResponse:
    """Parse and run the typed `line`. `arguments` and `uploads` add to its options."""
    body = await read_body(request, _CommandLineBody, _MAX_REQUEST_BYTES)
    return await _run_invocation(request, parse_command_line(request.app[RUNTIME].registry, body.line), body)


@routes.post("/api/commands/{name}")
async def run_named_command(request: web.Request) -> web.StreamResponse:
    """Run the command or control action called `name`."""
    name = request.match_info["name"]
    if name not in request.app[RUNTIME].registry.commands:
        raise HttpError(404, "Unknown command. GET /api/commands lists the available ones.")
    body = await read_body(request, _CommandBody, _MAX_REQUEST_BYTES)
    return await _run_invocation(request, CommandInvocation(name), body)


async def _run_invocation(
    request: web.Request, invocation: CommandInvocation, body: _CommandBody
) -> web.StreamResponse:
    uploads = {name: _convert_upload(upload) for name, upload in body.uploads.items()}
    invocation = invocation.add_arguments(body.arguments | uploads)
    context, conversation = build_context(request, body)
    stream = _ProgressStream(request)
    if _JSON_LINES in request.headers.get(hdrs.ACCEPT, ""):
        context = replace(context, show_progress=stream.show_progress)
    is_read_only = context.registry.get_command(invocation.command).group_name in _READ_ONLY_GROUPS
    try:
        with renders_light_charts.set(body.light_charts):
            coroutine = _execute_command(request, context, invocation)
            reply = await (coroutine if is_read_only else run_to_completion(coroutine))
        result = _serialize_reply(reply) | {"events": conversation.events}
    except Exception as error:
        if not stream.response.prepared:
            raise
        result = {"error": dispatch.format_error(error), "status": get_status(error)}
        if isinstance(error, JobCancelledError):
            result["cancelled"] = True
    if not stream.response.prepared:
        return build_json_response(result)
    await stream.send_line(result)
    return stream.response


async def _execute_command(request: web.Request, context: Context, invocation: CommandInvocation) -> Reply:
    reply = await dispatch.execute_command(context, invocation)
    if invocation.command == "privacy.delete":  # also covers what this browser stored before signing in
        for user_id in request[IDENTITY].user_ids - {context.user.id}:
            await request.app[SERVICES].delete_user_data(user_id)
    return reply


def _convert_upload(upload: _UploadBody) -> Upload:
    if len(upload.content) > MAX_UPLOAD_BYTES:
        raise HttpError(413, f"The file is too large: the limit is {MAX_UPLOAD_BYTES >> 20} MB.")
    return Upload(PureWindowsPath(upload.name).name, upload.content)  # splits on both path separators


def _serialize_reply(reply: Reply) -> dict[str, object]:
    return {"form": reply.form} if reply.form else {"cards": list(reply.cards), "private": reply.is_private}
