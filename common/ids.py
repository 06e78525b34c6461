"""Server, channel and user ids, qualified by platform: `discord:1234`, `telegram:-100987`.

Message, role and scheduled-event ids stay unqualified, because they are only meaningful within a
channel or a server.
"""

WEB_PLATFORM = "web"
LOCAL_ID = "web:local"
"""The web chat's server and channel, and its operator. The CLI adds listings to this server too."""


def qualify_id(platform: str, raw_id: str | int) -> str:
    """Prefix a platform's own id with the platform name."""
    return f"{platform}:{raw_id}"


def get_platform(qualified_id: str) -> str:
    """Return the platform name of `qualified_id`."""
    return qualified_id.partition(":")[0]


def get_raw_id(qualified_id: str) -> str:
    """Return the platform's own id."""
    return qualified_id.partition(":")[2]
