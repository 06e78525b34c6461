"""The app manifest, from which a workspace creates its own app."""

import json

from handlers.adapters.slack import SLASH_COMMAND

BOT_SCOPES = (
    "channels:history",  # listeners, history commands and mentions
    "channels:read",  # who may read a channel
    "chat:write",
    "commands",
    "files:read",  # posters, and files given to a command
    "files:write",  # charts and downloads
    "groups:history",
    "groups:read",
    "im:write",  # reminders and downloads
    "pins:write",  # the pinned board
    "reactions:write",
    "users:read",  # who is an admin or a guest
)
BOT_EVENTS = (
    "app_uninstalled",
    "channel_deleted",
    "channel_id_changed",
    "channel_left",
    "group_deleted",
    "group_left",
    "member_joined_channel",
    "member_left_channel",
    "message.channels",
    "message.groups",
    "tokens_revoked",
    "user_change",
)


def build_manifest() -> str:
    """Return the manifest as JSON."""
    command = {
        "command": SLASH_COMMAND,
        "description": "Sentiment, topics, next words, catch-up and free food",
        "usage_hint": "help | sentiment TEXT | next | catchup | food list",
        "should_escape": True,
    }
    shortcut = {
        "name": "Analyse with Pizzabot",
        "type": "message",
        "callback_id": "analyse",
        "description": "Find its sentiment, topics and free food",
    }
    manifest = {
        "display_information": {"name": "Pizzabot", "description": "Text analysis and a board of free food"},
        "features": {
            "app_home": {"messages_tab_enabled": True, "messages_tab_read_only_enabled": True},
            "bot_user": {"display_name": "pizzabot"},
            "shortcuts": [shortcut],
            "slash_commands": [command],
        },
        "oauth_config": {"scopes": {"bot": BOT_SCOPES}},
        "settings": {
            "event_subscriptions": {"bot_events": BOT_EVENTS},
            "interactivity": {"is_enabled": True},
            "socket_mode_enabled": True,
        },
    }
    return json.dumps(manifest, indent=2)
