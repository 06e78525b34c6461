"""Validates Web API arguments and Block Kit against the specifications."""

import gzip
import json
import re
from collections import Counter
from functools import cache
from pathlib import Path

import jsonschema
from slack_sdk.errors import SlackObjectFormationError
from slack_sdk.models.blocks import Block

MAX_MESSAGE_BLOCKS, MAX_MESSAGE_CHARACTERS = 50, 13_000
_BLOCK_TYPES = {"actions", "context", "header", "image", "input", "rich_text", "section"}


@cache
def load_specification(name):
    return json.loads(gzip.decompress(Path(__file__).with_name(f"{name}.json.gz").read_bytes()))


def list_argument_violations(method, form, granted_scopes):
    """Check the names and types of the submitted strings, and that the manifest grants a scope."""
    specification = load_specification("methods")[method]
    properties = specification["args"]["properties"]
    problems = [f"unknown argument {name}" for name in form if name not in properties]
    typed_arguments = {
        name: value
        if properties[name].get("type", "string") == "string" and name != "view"
        else json.loads(value)
        for name, value in form.items()
        if name in properties
    }
    validator = jsonschema.Draft202012Validator(specification["args"])
    problems += [error.message for error in validator.iter_errors(typed_arguments | {"token": "token"})]
    if (scopes := specification["scope"].get("bot")) and not set(scopes) & set(granted_scopes):
        problems.append("missing scope")
    return problems


def list_message_violations(message):
    """Check the blocks and the size of a message."""
    problems = _list_block_violations(message["blocks"], MAX_MESSAGE_BLOCKS)
    if len(extract_text(message["blocks"])) > MAX_MESSAGE_CHARACTERS:
        problems.append("the message is too long")
    return problems


def list_view_violations(view):
    """Check a modal."""
    limits = load_specification("block-limits")["view"]
    lengths = {key: len(view[key]["text"]) for key in ("title", "submit")}
    lengths["private_metadata"] = len(view["private_metadata"])
    problems = [f"{key} is too long" for key, length in lengths.items() if length > limits[key]["max_length"]]
    return problems + _list_block_violations(view["blocks"], limits["blocks"]["max_items"])


def list_mentions(message):
    """Return what would notify somebody: mention syntax in parsed text, and mention elements."""
    nodes = list(iter_nodes(message["blocks"]))
    parsed_texts = [message["text"], *(node["text"] for node in nodes if node.get("type") == "mrkdwn")]
    elements = [node for node in nodes if node.get("type") in ("user", "usergroup", "broadcast")]
    return [*elements, *re.findall(r"<[@!]\S*", " ".join(parsed_texts))]


def iter_nodes(value):
    """Yield every object in `value`, depth first."""
    if isinstance(value, dict):
        yield value
    for child in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from iter_nodes(child)


def extract_text(blocks):
    """Return the text that `blocks` display outside controls, with the URL of each link."""
    parts = []
    for node in iter_nodes(
        [block for block in blocks if block["type"] != "actions" and "accessory" not in block]
    ):
        if node.get("type", "").startswith(("rich_text_", "plain_text")):
            parts.append("\n")
        parts += [f"{node[key]}" for key in ("text", "fallback") if isinstance(node.get(key), str)]
        parts += [f" {node['url']} "] if "url" in node else []
    return "".join(parts).strip()


def _list_block_violations(blocks, max_count):
    problems = [] if 1 <= len(blocks) <= max_count else [f"{len(blocks)} blocks"]
    problems += [f"unknown block {block['type']}" for block in blocks if block["type"] not in _BLOCK_TYPES]
    try:
        for block in Block.parse_all(blocks):
            block.to_dict()
    except SlackObjectFormationError as error:
        problems.append(str(error))
    nodes = list(iter_nodes(blocks))
    for key in ("action_id", "block_id"):
        counts = Counter(node[key] for node in nodes if key in node)
        problems += [f"invalid {key}" for value, count in counts.items() if count > 1 or len(value) > 255]
    return problems + [problem for node in nodes for problem in _check_node(node)]


def _check_node(node):
    if node.get("text") == "" or node.get("elements") == [] or node.get("initial_options") == []:
        yield f"empty {node.get('type')}"
    limits = load_specification("block-limits")
    type_name = {"multi_static_select": "select", None: "option"}.get(node.get("type"), node.get("type"))
    rules = {"text": limits["text"]} if type_name == "plain_text" else limits.get(type_name, {})
    for key in rules.keys() & node.keys() if type_name != "text" else ():
        value = node[key]["text"] if isinstance(node[key], dict) else node[key]
        size, rule = value if isinstance(value, int) else len(value), rules[key]
        if size > rule.get("max_length", rule.get("max_items", rule.get("max"))):
            yield f"{type_name}.{key} has size {size}"
