"""The neutral chat markup, to which each adapter converts its platform's own.

Code is in backticks and a link is a bare URL. A mention is `<@user>`, `<@&role>`, `<#channel>` or
`</command:id>`, a custom emoji `<:name:id>`, and a timestamp `<t:unix_seconds>`. Other emoji are Unicode.
"""

import re

CODE = r"```(?s:.*?)```|`[^`\n]+`"
LINK = r"<?\b(?:https?://|www\.)[^\s<>]+>?"
MENTION = r"<(?:@[!&]?|#)\w{1,32}>|</[\w -]{1,100}:\d{1,20}>"
CUSTOM_EMOJI = r"<a?:\w{1,32}:\d{1,20}>"
TIME_STAMP = r"<t:-?\d{1,13}(?::[a-zA-Z])?>"

MARKUP = re.compile(
    f"(?P<code>{CODE})|(?P<mention>{MENTION})|(?P<custom_emoji>{CUSTOM_EMOJI})"
    f"|(?P<time_stamp>{TIME_STAMP})|(?P<link>{LINK})"
)


def mask_markup(text: str) -> str:
    """Replace the markup in `text` with spaces, which preserves character offsets."""
    return MARKUP.sub(lambda match: " " * len(match[0]), text)
