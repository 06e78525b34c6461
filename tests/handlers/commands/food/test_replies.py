"""Replies, follow-ups and postscripts that change an event."""

from datetime import timedelta

import pytest

from common.errors import TransientError
from handlers.commands.food.listener import LISTENER
from handlers.core.messages import MessageKey
from tests.support.board import EVENTS, GENERAL, MEMBER, MODERATOR
from tests.support.chat import get_card_text

PIZZA, PIZZA_EVENT = "Free pizza Friday at 5pm in Room 4", "Fri 05 17:00 Room 4"
NEWSLETTER = "Monday at 9am: free bagels in Room 1\nTuesday at 6pm: taco night in Room 2, free tacos"
BAGEL_EVENT, TACO_EVENT = "Mon 08 09:00 Room 1", "Tue 09 18:00 Room 2"


@pytest.mark.parametrize(
    "text", ["my class got cancelled so I can come!", "cancelled", "moved to room 204", "all gone"]
)
async def test_reply_of_another_member_does_not_change_a_future_event(board, text):
    await board.post_reply(await board.post_message(PIZZA), text, MEMBER)
    assert (await board.list_events(), board.general.replies) == ([PIZZA_EVENT], [])


async def test_any_member_may_report_food_gone_once_it_has_begun(board, time_machine):
    message = await board.post_message(PIZZA)
    time_machine.shift(timedelta(days=2, hours=7, minutes=10))
    await board.post_reply(message, "is it all gone?", MEMBER)
    assert await board.list_events()
    await board.post_reply(message, "all gone", MEMBER)
    (report,) = board.general.replies
    assert (report.title, await board.list_events(), board.general.reacted_ids) == (
        "Gone: Free pizza",
        [],
        set(),
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("moved to room 204", ["Fri 05 17:00 room 204"]),
        ("pushed to 6:30", ["Fri 05 18:30 Room 4"]),
        ("postponed to March 13", ["Sat 13 17:00 Room 4"]),
        ("March 4, not the 5th", ["Thu 04 17:00 Room 4"]),
        ("we have to call this off, sorry", []),
    ],
)
async def test_correction_by_the_poster_is_reported_notified_and_undoable(board, text, expected):
    message = await board.post_message(PIZZA)
    await board.click_control(await board.run_command("food list", MEMBER), "Remind me", MEMBER)
    await board.post_reply(message, text)
    assert await board.list_events() == expected
    assert await board.flush_outbox() == ["Changed: Free pizza" if expected else "Cancelled: Free pizza"]
    (report,) = board.general.replies
    assert "Only whoever posted" in get_card_text(await board.click_control(report, "Undo", MEMBER))
    await board.click_control(report, "Undo")
    await board.reconcile_server()
    assert await board.list_events() == [PIZZA_EVENT]
    assert await board.flush_outbox() == ["Changed: Free pizza" if expected else "Back on: Free pizza"]


async def test_undo_of_a_superseded_change_is_rejected(board):
    message = await board.post_message(PIZZA)
    await board.post_reply(message, "pushed to 6:30")
    await board.post_reply(message, "pushed to 7", MODERATOR)
    assert "changed again" in get_card_text(await board.click_control(board.general.replies[0], "Undo"))
    assert await board.list_events() == ["Fri 05 19:00 Room 4"]


async def test_still_on_restores_a_cancelled_event(board):
    message = await board.post_message(PIZZA)
    await board.post_message("cancelled", MODERATOR, EVENTS, thread_root=MessageKey(GENERAL, message.id))
    assert not await board.list_events()
    await board.post_reply(message, "still on!")
    assert await board.list_events() == [PIZZA_EVENT]


async def test_reply_applies_to_the_event_that_it_names(board):
    await board.post_reply(await board.post_message(NEWSLETTER), "Tuesday's taco night is cancelled")
    assert await board.list_events() == [BAGEL_EVENT]


async def test_reply_that_names_none_of_several_events_gets_a_question(board):
    await board.post_reply(await board.post_message(NEWSLETTER), "cancelled, sorry")
    await board.reconcile_server()
    assert [card.title for card in board.general.replies] == ["Which event do you mean?"]
    assert await board.list_events() == [BAGEL_EVENT, TACO_EVENT]


async def test_follow_up_with_only_a_location_completes_the_post_of_its_author(board):
    await board.post_message("Free pizza Friday at 5pm")
    await board.post_message("Room 9", MEMBER)
    await board.post_message("Room 204")
    await board.post_message("Room 7")
    assert await board.list_events() == ["Fri 05 17:00 Room 204"]


async def test_later_message_of_the_poster_applies_only_if_it_names_the_event(board, time_machine):
    await board.post_message(PIZZA)
    time_machine.shift(timedelta(hours=3))
    await board.post_message("cancelled, sorry")
    assert await board.list_events() == [PIZZA_EVENT]
    await board.post_message("Friday's pizza is cancelled")
    assert not await board.list_events()


@pytest.mark.parametrize(
    "text", ["Free pizza Saturday at 6pm in Room 9", "Also free tacos Saturday at 6pm in Room 9"]
)
@pytest.mark.parametrize("is_reply", [False, True])
async def test_second_announcement_of_the_poster_is_not_a_correction(board, text, is_reply):
    message = await board.post_message(PIZZA)
    await board.post_message(text, reply_to=message.id if is_reply else None)
    assert await board.list_events() == [PIZZA_EVENT, "Sat 06 18:00 Room 9"]


async def test_same_announcement_for_another_room_is_a_separate_event(board):
    await board.post_message(PIZZA)
    await board.post_message(PIZZA.replace("Room 4", "Room 9"))
    assert sorted(await board.list_events()) == [PIZZA_EVENT, "Fri 05 17:00 Room 9"]


async def test_message_edit_keeps_corrections_of_other_fields(board):
    message = await board.post_message(PIZZA)
    await board.post_reply(message, "moved to Room 204")
    await board.edit_message(message, PIZZA.replace("5pm", "6pm"))
    assert await board.list_events() == ["Fri 05 18:00 Room 204"]


async def test_postscripts_apply_once_each(board):
    message = await board.post_message(PIZZA)
    await board.edit_message(message, f"{PIZZA}\nEDIT: moved to Room 204")
    assert await board.list_events() == ["Fri 05 17:00 Room 204"]
    await board.edit_message(message, f"{PIZZA}\nEDIT: moved to Room 204\nEdit 2: cancelled")
    await board.reconcile_server()
    assert not await board.list_events()
    assert [card.title for card in board.general.replies] == ["Changed: Free pizza", "Cancelled: Free pizza"]


async def test_retry_after_a_failed_report_applies_the_change_once(board):
    message = await board.post_message(PIZZA)
    reply = board.add_message("pushed back 30 minutes", reply_to=message.id)
    board.failures["send_reply"] = TransientError("Timeout.")
    with pytest.raises(TransientError):
        await LISTENER.on_message(board.create_context(), reply)
    for _ in range(2):
        await LISTENER.on_message(board.create_context(), reply)
    assert (await board.list_events(), len(board.general.replies)) == (["Fri 05 17:30 Room 4"], 1)


async def test_postscript_does_not_apply_to_an_earlier_post_of_its_author(board):
    await board.post_message(PIZZA)
    message = await board.post_message("Free pizza Saturday at 6pm in Room 9")
    await board.edit_message(message, f"{message.text}\nedit: the pizza is cancelled")
    assert await board.list_events() == [PIZZA_EVENT]


async def test_another_member_cannot_list_a_cancelled_event_again(board):
    message = await board.post_message(PIZZA)
    await board.post_reply(message, "cancelled")
    card = await board.run_command("food check", MEMBER, text=PIZZA, message_id=message.id)
    assert "has been ended" in get_card_text(await board.click_control(card, "Add to the board", MEMBER))
    assert not await board.list_events()
