"""What Discord would reject: its OpenAPI specification, and the limits that the specification leaves out."""

import gzip
import json
import re
from functools import cache
from pathlib import Path

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from tests.fakes.discord.fixtures import list_controls, list_embed_texts


def is_within_limits(data):
    choices = data.get("choices", [])
    embeds = data.get("embeds") or []
    fields = [field for embed in embeds for field in embed.get("fields", [])]
    custom_ids = [control["custom_id"] for control in list_controls(data) if "custom_id" in control]
    return (
        all(choice["name"].strip() and len(str(choice["value"])) <= 100 for choice in choices)
        and sum(len(text) for embed in embeds for text in list_embed_texts(embed)) <= 6000
        and all(field["name"].strip() and field["value"].strip() for field in fields)
        and len(data.get("content") or "") <= 2000
        and len(data.get("components") or []) <= 5
        and len(set(custom_ids)) == len(custom_ids)
    )


def find_spec_violation(method, path, body):
    """Why the specification rejects this request, or None."""
    for pattern, operations in _list_routes():
        if pattern.fullmatch(path) and (operation := operations.get(method.lower())):
            if body is None or "requestBody" not in operation:
                return None
            schema = operation["requestBody"]["content"]["application/json"]["schema"]
            validator = Draft202012Validator(schema | {"components": _load_spec()["components"]})
            error = best_match(validator.iter_errors(_stringify_ids(body)))
            return error and f"{method} {path}: {error.json_path}: {error.message[:300]}"
    return f"{method} {path} is not in the specification"


@cache
def _load_spec():
    return json.loads(gzip.decompress(Path(__file__).with_name("openapi.json.gz").read_bytes()))


@cache
def _list_routes():
    paths = sorted(_load_spec()["paths"].items(), key=lambda item: item[0].count("{"))  # "@me" before "{id}"
    return [(re.compile(re.sub(r"\{\w+\}", "[^/]+", path)), operations) for path, operations in paths]


def _stringify_ids(value, key=""):
    """Discord takes an id as a number too, which the specification does not say."""
    match value:
        case dict():
            return {name: _stringify_ids(item, name) for name, item in value.items()}
        case list():
            return [_stringify_ids(item, key) for item in value]
        case int() if key in ("id", "roles", "users") or key.endswith("_id"):
            return str(value)
    return value
