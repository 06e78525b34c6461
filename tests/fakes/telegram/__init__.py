"""A loopback fake of the Telegram Bot API.

`bot-api.json.gz` is aiogram 3.34.0's machine-readable copy of Bot API 10.5 (MIT licence).
"""
