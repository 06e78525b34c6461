import asyncio
from dataclasses import replace

import pytest

from common.errors import TransientError
from handlers.core import listener_queue
from handlers.core.command import Listener
from handlers.core.events import MessageCreated, MessageEdited, MessagesDeleted
from handlers.core.registry import Registry
from tests.support.chat import MemoryChannel, MemoryServer
from tests.support.waiting import wait_until


class RecordingListeners:
    """A reliable listener and a sheddable one, which record what they receive."""

    def __init__(self, chat):
        self.chat, self.queue = chat, chat.runtime.listener_queue
        self.received, self.offers, self.failures_left = [], [], 0
        self.unblocked = asyncio.Event()
        chat.runtime.registry = Registry(
            listeners=[
                Listener("log", "", self.on_message, self.on_edit, self.on_delete, on_resync=self.on_resync),
                Listener("offer", "", self.record_offer, is_sheddable=True),
            ]
        )

    async def create_watched_context(self, server_id):
        listeners = {self.chat.channel.id: frozenset({"log", "offer"})}
        await self.chat.services.server_settings.update_settings(
            server_id, lambda settings: replace(settings, listeners=listeners)
        )
        return replace(self.chat.create_context(), server=MemoryServer(server_id))

    def submit_messages(self, context, *texts):
        for text in texts:
            self.queue.submit_event(MessageCreated(context, self.chat.channel.add_message(text)))

    async def on_message(self, context, message):
        if message.text == "block":
            await self.unblocked.wait()
        self.received.append(message.text)

    async def on_edit(self, context, message):
        self.received.append(f"edit {message.text}")

    async def on_delete(self, context, message_id):
        if self.failures_left:
            self.failures_left -= 1
            raise TransientError("outage")
        self.received.append(f"delete {message_id}")

    async def on_resync(self, context):
        self.received.append("resync")

    async def record_offer(self, context, message):
        self.offers.append(message.text)


@pytest.fixture
def listeners(chat):
    return RecordingListeners(chat)


async def test_burst_is_delivered_in_order_and_only_offers_are_shed(listeners):
    texts = [str(index) for index in range(1000)]
    listeners.submit_messages(await listeners.create_watched_context("test:a"), *texts)
    await listeners.queue.drain_events(60)
    assert listeners.received == texts
    assert listeners.offers == texts[-listener_queue.SHEDDING_BACKLOG - 1 :]


async def test_unwatched_channel_is_filtered_before_queueing(listeners):
    context = await listeners.create_watched_context("test:a")
    listeners.submit_messages(replace(context, channel=MemoryChannel("test:9", "test:9")), "ignored")
    assert listeners.queue.event_count == 0


async def test_blocked_server_does_not_delay_another(listeners):
    listeners.submit_messages(await listeners.create_watched_context("test:a"), "block", "late")
    listeners.submit_messages(await listeners.create_watched_context("test:b"), "other")
    await wait_until(lambda: listeners.received == ["other"])
    listeners.unblocked.set()
    await listeners.queue.drain_events(60)
    assert listeners.received == ["other", "block", "late"]


async def test_overflow_is_counted_and_triggers_one_resync(listeners, services, monkeypatch):
    monkeypatch.setattr(listener_queue, "MAX_EVENTS_PER_SERVER", 2)
    listeners.submit_messages(await listeners.create_watched_context("test:a"), *"abcde")
    await listeners.queue.drain_events(60)
    assert listeners.received == ["a", "b", "resync"]
    assert b'outcome="dropped",platform="test"} 3.0' in services.metrics.render_exposition()


async def test_deletion_is_retried_before_later_events(listeners, chat):
    context = await listeners.create_watched_context("test:a")
    listeners.failures_left = 2
    listeners.queue.submit_event(MessagesDeleted(context, ["7"]))
    listeners.queue.submit_event(MessageEdited(context, chat.channel.add_message("text")))
    await listeners.queue.drain_events(60)
    assert listeners.received == ["delete 7", "edit text"]
