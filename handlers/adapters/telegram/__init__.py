"""The Telegram adapter. Only `factory` and `settings` may be imported without loading aiogram."""

PLATFORM = "telegram"
