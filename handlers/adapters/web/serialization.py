"""Parses JSON request bodies and serializes responses."""

import base64
import dataclasses
import json
from collections.abc import Mapping
from datetime import datetime
from typing import Any

import pydantic
from aiohttp import web

from common.errors import UserError
from handlers.adapters.web.errors import HttpError
from handlers.core.cards import CommandInvocation, Highlight
from handlers.core.charts import Chart

MAX_BODY_BYTES = 2 << 20
_JSON_TYPE_NAMES = {Highlight: "Mark", CommandInvocation: "Call", Chart: "File"}


class Body(pydantic.BaseModel, extra="forbid", frozen=True):
    """Base class of request schemas."""


async def read_json(request: web.Request, max_bytes: int = MAX_BODY_BYTES) -> Any:
    """Return the parsed body. Raises `UserError` for a wrong content type, size or syntax."""
    # A cross-origin HTML form can send any bytes, but not this content type.
    if request.content_type != "application/json":
        raise HttpError(415, "Send JSON, with the header Content-Type: application/json.")
    size_error = HttpError(413, f"The request is too large: the limit is {max_bytes >> 20} MB.")
    if (request.content_length or 0) > max_bytes:
        raise size_error
    try:
        return json.loads(await request.clone(client_max_size=max_bytes).read())
    except web.HTTPRequestEntityTooLarge:  # chunked or compressed, so the length was unknown
        raise size_error from None
    except ValueError, RecursionError, web.RequestPayloadError, ConnectionError:
        raise UserError("The body is not valid JSON.") from None


async def read_body[Schema: Body](
    request: web.Request, schema: type[Schema], max_bytes: int = MAX_BODY_BYTES
) -> Schema:
    """Return the body validated against `schema`. Raises `UserError` naming the invalid field."""
    body = await read_json(request, max_bytes)
    if not isinstance(body, dict):
        raise UserError("The body must be a JSON object.")
    try:
        return schema.model_validate(body)
    except pydantic.ValidationError as error:
        detail = error.errors()[0]
        status = 413 if detail["type"].endswith("too_long") else 400
        raise HttpError(status, f"{'.'.join(map(str, detail['loc']))}: {detail['msg']}.") from None


def serialize_json(value: object) -> str:
    """Return compact JSON. A dataclass becomes an object with a `type` key, and bytes become base64."""
    return json.dumps(value, default=_convert_value, separators=(",", ":"))


def build_json_response(value: object) -> web.Response:
    """Return a 200 response with `serialize_json(value)`."""
    return web.json_response(value, dumps=serialize_json)


def _convert_value(value: Any) -> object:
    match value:
        case bytes():
            return base64.b64encode(value).decode()
        case datetime():
            return value.isoformat()
        case Mapping():
            return dict(value)
        case _:
            fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
            return {"type": _JSON_TYPE_NAMES.get(type(value), type(value).__name__), **fields}
