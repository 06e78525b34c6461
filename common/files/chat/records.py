"""Converts a JSON or table record to a row, and recognizes the records of chat exports."""

from dataclasses import dataclass, field, replace
from typing import Any

from common.errors import UserError
from common.files.chat import discord, slack, telegram
from common.files.chat.message import ChatMessage
from common.files.rows import ReadOptions, Row, make_row

_TEXT_KEYS = ("text", "content")  # With another `text_column`, an export is read as a plain table.


@dataclass
class RecordParser:
    """Holds the context that a file's reader has collected for its records."""

    options: ReadOptions
    channel: str | None = None
    qualifies_ids: bool = False  # prefix message ids with `channel`, in an export of several channels
    slack_users: dict[str, slack.SlackUser] = field(default_factory=dict)
    _bot_detector: discord.BotDetector = field(default_factory=discord.BotDetector)

    def parse_record(self, number: int, record: Any) -> Row | None:
        """Return the row of `record`, or None for a chat export's system notice or excluded message."""
        if not isinstance(record, dict) or (self.options.text_column or "text").lower() not in _TEXT_KEYS:
            return make_row(number, record, self.options)
        try:
            if discord.is_json_message(record):
                message = discord.parse_json_message(record)
            elif discord.is_csv_message(record):
                message = discord.parse_csv_message(number, record, self._bot_detector, self.options)
            elif slack.is_message(record):
                message = slack.parse_message(record, self.slack_users)
            elif telegram.is_message(record):
                message = telegram.parse_message(record)
            else:
                return make_row(number, record, self.options)
            row = self._add_channel(message).to_row(number, self.options) if message else None
        except UserError as error:
            return Row(number, problem=str(error))
        except LookupError, TypeError, AttributeError, ValueError, OverflowError, OSError:
            return Row(number, problem="The message does not have the fields and types of its export format.")
        if row is None:
            return None
        # Columns that the user added to the export, such as a label, are kept.
        return replace(row, values=make_row(number, record, self.options).values | row.values)

    def _add_channel(self, message: ChatMessage) -> ChatMessage:
        message.channel = self.channel
        if self.qualifies_ids and self.channel:
            message.id = f"{self.channel}/{message.id}"
            message.reply_to = message.reply_to and f"{self.channel}/{message.reply_to}"
        return message
