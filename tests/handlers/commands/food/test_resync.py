"""Reconciliation after missed events."""

from dataclasses import replace
from datetime import timedelta
from unittest.mock import AsyncMock

import pytest

from common.errors import TransientError, UserError
from handlers.core.messages import Attachment
from handlers.core.platform import Capability
from tests.support.board import BOT, MANAGER, MEMBER

PIZZA, PIZZA_EVENT = "Free pizza Friday at 5pm in Room 4", "Fri 05 17:00 Room 4"


async def test_resync_applies_missed_deletions_edits_replies_and_announcements(board):
    deleted, edited, cancelled = [
        await board.post_message(f"Free pizza March {day} at 5pm in Room {day}") for day in (8, 9, 10)
    ]
    del board.general.messages[deleted.id]
    board.general.messages[edited.id] = replace(edited, text=edited.text.replace("5pm", "6pm"))
    board.add_message("cancelled", reply_to=cancelled.id)
    board.add_message(PIZZA, MEMBER)
    board.add_message("Free tacos Friday at 7pm in Room 7", BOT, from_bot=True)  # the bot's own card
    for _ in range(2):
        await board.reconcile_server()
        assert await board.list_events() == [PIZZA_EVENT, "Tue 09 18:00 Room 9"]
    assert len(board.general.replies) == 1


@pytest.mark.parametrize("action", ["Cancel event", "Not food", "privacy.delete"])
async def test_resync_does_not_restore_what_a_user_removed(board, action, time_machine):
    await board.post_message(PIZZA)
    if action == "privacy.delete":
        await board.run_command(action)
    else:
        await board.click_control(await board.run_command("food list"), action)
    time_machine.shift(timedelta(days=1))
    await board.services.board.delete_expired_rows()
    await board.reconcile_server()
    assert not await board.list_events()


async def test_resync_does_not_restore_the_original_time_of_an_event_that_was_moved_earlier(
    board, time_machine
):
    await board.post_reply(await board.post_message(PIZZA), "moved to today at 5pm")
    time_machine.shift(timedelta(days=1))
    await board.services.board.delete_expired_rows()
    await board.reconcile_server()
    assert not await board.list_events()


async def test_resync_keeps_a_listing_whose_message_cannot_be_fetched(board, time_machine):
    message = await board.post_message("Free pizza March 30 at 5pm in Room 4")
    time_machine.shift(timedelta(days=10))
    del board.general.messages[message.id]
    board.failures["fetch_message"] = UserError("Missing access.")
    await board.reconcile_server()
    board.failures["fetch_message"] = TransientError("Timeout.")
    with pytest.raises(TransientError):
        await board.reconcile_server()
    board.capabilities &= ~Capability.DELETION_EVENTS
    await board.reconcile_server()
    assert await board.list_events()
    board.capabilities |= Capability.DELETION_EVENTS
    await board.reconcile_server()
    assert not await board.list_events()


async def test_resync_reads_past_the_first_page_only_for_messages_since_the_last_one(board, time_machine):
    board.add_message(PIZZA, MEMBER)
    for _ in range(120):
        board.add_message("see you there")
    time_machine.shift(timedelta(hours=1))
    await board.reconcile_server()
    assert await board.list_events() == [PIZZA_EVENT]
    board.calls.clear()
    await board.reconcile_server()
    assert board.calls == ["fetch_history"] * len(board.channels) + ["fetch_message"]


async def test_resync_applies_only_deletions_while_food_is_disabled(board):
    message = await board.post_message(PIZZA)
    await board.run_command("settings.commands", MANAGER, chosen=[])
    del board.general.messages[message.id]
    board.add_message("Free tacos Friday at 7pm in Room 7")
    await board.reconcile_server()
    assert not await board.list_events()


async def test_resync_does_not_recognize_an_image_without_an_offer_again(board, monkeypatch):
    download = AsyncMock(return_value=b"")
    monkeypatch.setattr("handlers.commands.food.posters.is_ocr_installed", lambda: True)
    monkeypatch.setattr(board.services.ocr, "extract_text", AsyncMock(return_value="a picture of a cat"))
    board.add_message("", attachments=[Attachment("cat.png", "image/png", 100, download)])
    for _ in range(2):
        await board.reconcile_server()
    assert download.await_count == 1


async def test_resync_continues_after_a_message_that_raises(board, monkeypatch):
    monkeypatch.setattr("handlers.commands.food.posters.is_ocr_installed", lambda: True)
    board.add_message(
        "", attachments=[Attachment("cat.png", "image/png", 100, AsyncMock(side_effect=ValueError))]
    )
    board.add_message(PIZZA)
    await board.reconcile_server()
    assert await board.list_events() == [PIZZA_EVENT]
