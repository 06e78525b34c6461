"""The default sending limits. Delays are recorded instead of slept."""

from contextlib import aclosing

import pytest
from aiogram import methods

from handlers.adapters.slack.api import SlackApi
from handlers.adapters.slack.settings import SlackSettings
from handlers.adapters.telegram.api import TelegramApi
from handlers.adapters.telegram.settings import TelegramSettings
from handlers.core.flow_control import RateLimiter, RateLimitError
from tests.fakes.slack.server import FakeSlackServer
from tests.fakes.telegram.server import FakeTelegramServer


@pytest.fixture
def delays(monkeypatch):
    """The clock stands still, so each delay is the time from the first call."""
    recorded_delays = []

    async def record_delay(limiter, key, max_wait_seconds):
        limiter._clock = lambda: 0
        recorded_delays.append(limiter.reserve_slot(key, max_wait_seconds))

    monkeypatch.setattr(RateLimiter, "wait_for_slot", record_delay)
    return recorded_delays


async def test_telegram_group_gets_twenty_messages_a_minute(delays, monkeypatch):
    async with FakeTelegramServer() as telegram:
        telegram.set_environment(monkeypatch)
        method = methods.SendMessage(chat_id=telegram.create_group().id, text="hello")
        async with aclosing(TelegramApi(TelegramSettings(_env_file=None))) as api:
            for _ in range(20):
                await api.call_method(method)
            with pytest.raises(RateLimitError):
                await api.call_method(method)
    assert (len(telegram.outputs), max(delays) >= 18) == (20, True)


async def test_slack_channel_gets_one_message_a_second(delays, monkeypatch):
    async with FakeSlackServer() as slack:
        slack.set_environment(monkeypatch)
        blocks = [{"type": "header", "text": {"type": "plain_text", "text": "hello"}}]
        first_id, second_id = slack.create_channel().id, slack.create_channel().id
        async with aclosing(SlackApi(SlackSettings(_env_file=None))) as api:
            for channel_id in (first_id, first_id, second_id, first_id):
                await api.call_method("chat.postMessage", channel=channel_id, blocks=blocks)
    assert delays == pytest.approx([0, 1.1, 0, 2.2])
