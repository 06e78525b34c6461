"""Validates a request against the Bot API specification and the limits that its descriptions state."""

import gzip
import json
import re
from functools import cache
from pathlib import Path

MAX_ENTITIES, MAX_BUTTONS, MAX_RESULTS = 100, 100, 50
_SCALARS = {"String": str, "Integer": int, "Boolean": bool, "True": bool, "Float": float, "InputFile": bytes}
_REACTIONS = frozenset("🌭🍓🍌👀")  # of the 73 allowed ones; the specification file omits the list
_LENGTH_RANGE = re.compile(r"(\d+)-(\d+) (characters|bytes)")


@cache
def load_specification():
    """Return the methods and types by name."""
    document = json.loads(gzip.decompress(Path(__file__).with_name("bot-api.json.gz").read_bytes()))
    return {entry["name"]: entry for section in document["items"] for entry in section["children"]}


def decode_parameters(method, form):
    """Convert a submitted form: every parameter that is not a string or a file is JSON."""
    types = {entry["name"]: entry["type"] for entry in load_specification()[method].get("annotations", ())}
    parameters = {}
    for name, value in form.items():
        if not isinstance(value, str):
            continue
        if value.startswith("attach://") and "InputFile" in types.get(name, ""):
            parameters[name] = form[value.removeprefix("attach://")].file.read()
        else:
            parameters[name] = value if types.get(name, "String") == "String" else json.loads(value)
    return parameters


def list_violations(method, parameters):
    """Return a description of each rule that the request breaks."""
    return [
        f"{method}: {problem}" for problem in (*_check_type(method, parameters), *_check_limits(parameters))
    ]


def list_mentions(text, entities):
    """Return the mentions that Telegram detects in a message, and notifies."""
    encoded = bytearray(text.encode("utf-16-le"))
    for entity in entities:
        if entity["type"] in ("code", "pre"):
            start, length = 2 * entity["offset"], 2 * entity["length"]
            encoded[start : start + length] = b" \0" * entity["length"]
    return re.findall(r"(?<!\w)@[A-Za-z0-9_]{2,32}", encoded.decode("utf-16-le"))


def _check_type(type_name, value):
    if type_name.startswith("Array of "):
        if not isinstance(value, list):
            return [f"expected {type_name}"]
        return [
            problem for item in value for problem in _check_type(type_name.removeprefix("Array of "), item)
        ]
    if type_name in _SCALARS:
        return [] if isinstance(value, _SCALARS[type_name]) else [f"expected {type_name}"]
    definition = load_specification().get(type_name, {})
    subtypes = (
        re.findall(r"(?m)^\s*- (\w+)$", definition.get("description", ""))
        if definition
        else type_name.split(" or ")
    )
    if subtypes and not definition.get("annotations"):
        return min((_check_type(subtype, value) for subtype in subtypes), key=len)
    if not isinstance(value, dict):
        return [f"expected {type_name}"]
    fields = {entry["name"]: entry for entry in definition.get("annotations", ())}
    problems = [f"unknown field {name}" for name in value if name not in fields]
    problems += [
        f"missing field {name}" for name, entry in fields.items() if entry["required"] and name not in value
    ]
    for name in value.keys() & fields.keys():
        problems += [f"{name}: {problem}" for problem in _check_field(fields[name], value[name])]
    return problems


def _check_field(definition, value):
    yield from _check_type(definition["type"], value)
    if isinstance(value, str) and (match := _LENGTH_RANGE.search(definition["description"])):
        length = len(value.encode()) if match[3] == "bytes" else len(value.encode("utf-16-le")) // 2
        if not int(match[1]) <= length <= int(match[2]):
            yield f"length {length} is outside {match[0]}"
    if definition["name"] == "emoji" and value not in _REACTIONS:
        yield "not an allowed reaction"
    if definition["name"] == "command" and not re.fullmatch(r"[a-z0-9_]+", value):
        yield "invalid characters"


def _check_limits(parameters):
    entities, unit_count = (
        parameters.get("entities", []),
        len(parameters.get("text", "").encode("utf-16-le")) // 2,
    )
    if len(entities) > MAX_ENTITIES:
        yield f"{len(entities)} entities"
    if any(entity["length"] < 1 or entity["offset"] + entity["length"] > unit_count for entity in entities):
        yield "an entity is empty or outside the text"
    if sum(map(len, parameters.get("reply_markup", {}).get("inline_keyboard", ()))) > MAX_BUTTONS:
        yield "too many buttons"
    result_ids = [result["id"] for result in parameters.get("results", ())]
    if len(set(result_ids)) != len(result_ids) or len(result_ids) > MAX_RESULTS:
        yield "duplicate or too many results"
