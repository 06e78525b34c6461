"""Extracts the text of a Slack message payload, for both the Slack adapter and the export reader."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import emoji

CONTENT_SUBTYPES = (None, "bot_message", "file_share", "me_message", "thread_broadcast")
_ENTITIES = {"&amp;": "&", "&lt;": "<", "&gt;": ">"}
_TOKEN = re.compile(
    r"""(?P<entity>&(?:amp|lt|gt);)
    | <(?P<target>[^<>|]+)(?:\|(?P<label>[^<>]*))?>
    | (?<![0-9]):(?P<emoji>[a-z0-9_+'-]{1,100}):
    | (?<![\w~])~(?P<struck>[^\s~][^~\n]{0,200})~(?![\w~])
    """,
    re.VERBOSE,
)
USER_MENTION = re.compile(r"<@(\w+)")
_NAME = re.compile(r"\w{1,32}")


def extract_text(message: Mapping[str, Any]) -> str:
    """Return the distinct texts of `message`, its blocks and its attachments, in the neutral markup."""
    return "\n".join(dict.fromkeys(map(decode_text, filter(None, _iter_texts(message)))))


def decode_text(text: str) -> str:
    """Convert Slack's entities, links, mentions and emoji codes to the neutral markup, in one pass."""
    return _TOKEN.sub(_decode_token, text)


def _iter_texts(message: Mapping[str, Any]) -> Iterator[str | None]:
    yield message.get("text")
    for block in message.get("blocks", ()):
        if block["type"] in ("header", "section"):  # a bot's content; `text` repeats a user's rich_text
            yield from (entry["text"] for entry in (block.get("text"), *block.get("fields", ())) if entry)
    for attachment in message.get("attachments", ()):
        if attachment.get("is_share") or "from_url" not in attachment:  # otherwise a link preview
            yield from (attachment.get(key) for key in ("pretext", "title", "text"))
            yield from (
                f"{field.get('title', '')}: {field.get('value', '')}"
                for field in attachment.get("fields", ())
            )
    yield from (file.get("alt_txt") for file in message.get("files", ()))


def _decode_token(match: re.Match[str]) -> str:
    if match["entity"]:
        return _ENTITIES[match["entity"]]
    if match["emoji"]:
        return _decode_emoji(match["emoji"])
    if match["struck"]:
        return f"~~{decode_text(match['struck'])}~~"
    target, label = match["target"], decode_text(match["label"] or "")
    if target[0] in "@#":
        return f"<{target[0]}{label if _NAME.fullmatch(label) else target[1:]}>"
    if target[0] == "!":
        kind, _, argument = target[1:].partition("^")
        return {"date": f"<t:{argument.partition('^')[0]}>", "subteam": f"<@&{argument}>"}.get(
            kind, f"@{kind}"
        )
    url = target.replace("&amp;", "&")
    if label and url.endswith(label):  # Slack linked a bare domain, address or phone number
        return label
    return f"{label} {url}".lstrip()


def _decode_emoji(name: str) -> str:
    code = f":{name.replace('-', '_') if name != '-1' else name}:"
    if (character := emoji.emojize(code, language="alias")) != code:
        return character
    if name.startswith("skin-tone-"):
        return ""
    return f"<{code}0>" if name[0].isalpha() and _NAME.fullmatch(code[1:-1]) else f":{name}:"
