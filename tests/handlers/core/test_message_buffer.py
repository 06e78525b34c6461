from datetime import UTC, datetime, timedelta

from handlers.core import message_buffer
from handlers.core.message_buffer import MAX_MESSAGES_PER_CHANNEL, RETENTION_PERIOD, MessageBuffer
from handlers.core.messages import Message

BUSY, QUIET = ("test:1", "test:1"), ("test:2", "test:2")


def create_message(index, text="hello", author_id="test:7", age=timedelta()):
    return Message(str(index), author_id, text, datetime.now(UTC) - age)


def list_ids(buffer, key):
    return [int(message.id) for message in buffer.list_messages(key, 10_000)]


def test_buffer_keeps_newest_messages_of_channel():
    buffer = MessageBuffer()
    for index in range(MAX_MESSAGES_PER_CHANNEL + 5):
        buffer.add_message(BUSY, create_message(index))
    assert list_ids(buffer, BUSY) == list(range(5, MAX_MESSAGES_PER_CHANNEL + 5))


def test_buffer_evicts_from_largest_channel_at_byte_limit(monkeypatch):
    monkeypatch.setattr(message_buffer, "MAX_TOTAL_BYTES", 20_000)
    buffer = MessageBuffer()
    buffer.add_message(QUIET, create_message(0))
    for index in range(100):
        buffer.add_message(BUSY, create_message(index, "x" * 1200))
    assert list_ids(buffer, QUIET) == [0]
    assert 5 < len(list_ids(buffer, BUSY)) < 10


def test_buffer_applies_edits_expiry_and_user_deletion():
    buffer = MessageBuffer()
    buffer.add_message(QUIET, create_message(0, age=RETENTION_PERIOD))
    buffer.add_message(BUSY, create_message(1))
    buffer.add_message(BUSY, create_message(2, author_id="test:8"))
    buffer.update_message(BUSY, create_message(1, "edited"))
    buffer.update_message(BUSY, create_message(3, "never buffered"))
    buffer.delete_user_messages("test:8")
    buffer.delete_expired_messages()
    assert buffer.list_keys() == [BUSY]
    assert [message.text for message in buffer.list_messages(BUSY, 10)] == ["edited"]
