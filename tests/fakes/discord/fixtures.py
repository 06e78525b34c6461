"""The fake server's one server, its people and its channels."""

import itertools
import time
from dataclasses import dataclass
from datetime import UTC, datetime

APP_ID, GUILD_ID, CHANNEL_ID, USER_ID, OWNER_ID = (str(10**17 + n) for n in range(1, 6))
STAFF_ROLE_ID, STAFF_CHANNEL_ID, THREAD_ID, DM_ID, WEBHOOK_ID = (str(10**17 + n) for n in range(6, 11))

VIEW_CHANNEL, SEND_MESSAGES, READ_HISTORY = 1 << 10, 1 << 11, 1 << 16
EVERYONE, ADMIN = 0x408005CC40, 2**53 - 1  # ordinary chat permissions; every permission
GUILD_MESSAGES, MESSAGE_CONTENT = 1 << 9, 1 << 15  # intents
HAS_MESSAGE_CONTENT = 1 << 19  # an application's flag
EPHEMERAL = 1 << 6


@dataclass(frozen=True)
class Person:
    id: str
    permissions: int = EVERYONE
    roles: tuple = ()
    bot: bool = False

    @property
    def user(self):
        return {"id": self.id, "username": f"user{self.id[-3:]}", "discriminator": "0", "avatar": None} | {
            "bot": self.bot
        }

    @property
    def member(self):
        joined = {"joined_at": "2024-01-01T00:00:00+00:00", "deaf": False, "mute": False, "flags": 0}
        return joined | {"user": self.user, "roles": self.roles, "permissions": str(self.permissions)}


def create_person(number, **traits):
    return Person(str(2 * 10**17 + number), **traits)


BOT = Person(APP_ID, roles=(STAFF_ROLE_ID,), bot=True)
MEMBER = Person(USER_ID)
MANAGER = create_person(999_999, permissions=ADMIN, roles=(STAFF_ROLE_ID,))
OWNER = Person(OWNER_ID, ADMIN)  # of the application, and of the server

_STAFF_ONLY = [
    {"id": GUILD_ID, "type": 0, "allow": "0", "deny": str(VIEW_CHANNEL)},
    {"id": STAFF_ROLE_ID, "type": 0, "allow": str(VIEW_CHANNEL), "deny": "0"},
]
_TEXT = {"guild_id": GUILD_ID, "type": 0, "position": 0}
CHANNELS = {
    CHANNEL_ID: _TEXT | {"id": CHANNEL_ID, "name": "general"},
    STAFF_CHANNEL_ID: _TEXT | {"id": STAFF_CHANNEL_ID, "name": "staff", "permission_overwrites": _STAFF_ONLY},
    THREAD_ID: {
        "id": THREAD_ID,
        "guild_id": GUILD_ID,
        "type": 11,
        "name": "a thread",
        "parent_id": CHANNEL_ID,
        "owner_id": USER_ID,
        "message_count": 0,
        "member_count": 1,
        "thread_metadata": {
            "archived": False,
            "auto_archive_duration": 60,
            "archive_timestamp": "2024-01-01T00:00:00+00:00",
        },
    },
    DM_ID: {"id": DM_ID, "type": 1, "recipients": [MEMBER.user]},
}
GUILD = {
    "id": GUILD_ID,
    "name": "Test server",
    "owner_id": OWNER_ID,
    "unavailable": False,
    "member_count": 2,
    "roles": [
        {"id": GUILD_ID, "name": "@everyone", "permissions": str(EVERYONE)},
        {"id": STAFF_ROLE_ID, "name": "staff", "permissions": "0", "position": 1, "mentionable": True},
    ],
    "channels": [CHANNELS[CHANNEL_ID], CHANNELS[STAFF_CHANNEL_ID]],
    "threads": [CHANNELS[THREAD_ID]],
    "members": [BOT.member],
}
APPLICATION = {
    "id": APP_ID,
    "name": "Pizzabot",
    "description": "",
    "icon": None,
    "owner": OWNER.user,
    "verify_key": "",
    "bot_public": False,
    "bot_require_code_grant": False,
    "flags": HAS_MESSAGE_CONTENT,
}

_counter = itertools.count()


def generate_snowflake():
    return str((int(time.time() * 1000) - 1420070400000) << 22 | next(_counter) % (1 << 22))


def build_message(body, author=BOT, channel_id=CHANNEL_ID):
    in_guild = {} if channel_id == DM_ID else {"guild_id": GUILD_ID, "member": author.member}
    return {
        "id": generate_snowflake(),
        "channel_id": channel_id,
        "author": author.user,
        "type": 0,
        "timestamp": datetime.now(UTC).isoformat(),
        "edited_timestamp": None,
        "tts": False,
        "pinned": False,
        "mention_everyone": False,
        "mentions": [],
        "mention_roles": [],
        "attachments": [],
        "content": "",
        "embeds": [],
        "components": [],
        "flags": 0,
        **in_guild,
        **get_visible_parts(body),
    }


def get_visible_parts(body):
    return {
        key: body[key] for key in ("content", "embeds", "components", "flags") if body.get(key) is not None
    }


def get_message_text(message):
    """Everything that a reader sees of a message, as one string."""
    texts = [message.get("content")]
    for embed in message.get("embeds") or []:
        texts += list_embed_texts(embed)
    return "\n".join(filter(None, texts)).replace("\u200b", "")


def list_embed_texts(embed):
    fields = [text for field in embed.get("fields", []) for text in (field["name"], field["value"])]
    return [
        embed.get("title", ""),
        embed.get("description", ""),
        *fields,
        embed.get("footer", {}).get("text", ""),
    ]


def list_controls(message):
    return [control for row in message.get("components") or [] for control in row.get("components", [])]
