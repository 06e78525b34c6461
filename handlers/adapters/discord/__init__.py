"""The Discord adapter. Only `factory` and `settings` may be imported without loading discord.py."""

PLATFORM = "discord"
