import asyncio

import pytest

from handlers.commands.completion.listener import (
    CHANNEL_COOLDOWN_SECONDS,
    USER_COOLDOWN_SECONDS,
    CompletionListener,
)
from handlers.core.messages import User
from tests.support.chat import MANAGER

UNFINISHED_TEXT = "tonight I feel like having a..."


class ListenerDriver:
    def __init__(self, chat):
        self.chat, self.now = chat, 0
        self._listener = CompletionListener(lambda: self.now)

    async def post_message(self, text=UNFINISHED_TEXT, author="test:1", **attributes):
        """Post a message and return the listener's reply, if any."""
        message = self.chat.channel.add_message(text, author, **attributes)
        await self._listener.on_message(self.chat.create_context(User(author)), message)
        return next((card for target, card in self.chat.channel.replies if target is message), None)


@pytest.fixture
def driver(chat):
    return ListenerDriver(chat)


async def test_picking_a_completion_extends_the_authors_message(chat, driver):
    offer = await driver.post_message()
    label = offer.controls[0].label
    card = await chat.click_button(offer, label)
    assert card.copy == f"tonight I feel like having a {label.removeprefix('…')}"
    assert card.shareable
    assert (await chat.click_button(card, card.controls[0].label)).copy.startswith(f"{card.copy} ")


async def test_offer_contains_no_message_text(driver):
    offer = await driver.post_message()
    assert offer.title == "Finish that thought?"
    assert "tonight" not in repr(offer)


async def test_pick_rejects_another_user(chat, driver):
    error_card = await chat.click_button(await driver.post_message(), "…", by=MANAGER)
    assert "whoever wrote" in error_card.text
    assert not error_card.copy


async def test_pick_reports_a_deleted_message(chat, driver):
    offer = await driver.post_message()
    chat.channel.messages.clear()
    assert "gone" in (await chat.click_button(offer, "…")).text


async def test_bots_and_finished_sentences_get_no_offer_and_start_no_cooldown(driver):
    assert not await driver.post_message(from_bot=True)
    assert not await driver.post_message("I guess we will never know...")
    assert await driver.post_message()


async def test_cooldowns_apply_per_channel_and_per_user(driver):
    assert await driver.post_message()
    assert not await driver.post_message(author="2")
    driver.now = CHANNEL_COOLDOWN_SECONDS + 1
    assert not await driver.post_message()
    assert await driver.post_message(author="2")
    driver.now = USER_COOLDOWN_SECONDS + 1
    assert await driver.post_message()


async def test_concurrent_messages_get_one_offer(driver):
    offers = await asyncio.gather(*(driver.post_message(author=str(author)) for author in range(5)))
    assert sum(offer is not None for offer in offers) == 1


async def test_opt_out_suppresses_offers_until_opt_in(chat, driver):
    await chat.click_button(await chat.run_command("completions"), "Stop offering")
    assert not await driver.post_message()
    await chat.click_button(await chat.run_command("completions"), "Offer again")
    await chat.click_button(await driver.post_message(), "Stop offering")
    driver.now = USER_COOLDOWN_SECONDS + 1
    assert not await driver.post_message()
    assert await driver.post_message(author="2")


async def test_disabled_command_suppresses_offers(chat, driver):
    await chat.run_command("settings.commands", MANAGER, chosen=["pizza"])
    assert not await driver.post_message()
