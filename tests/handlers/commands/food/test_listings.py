"""Listing, showing, editing and confirming events."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import pytest

from common.errors import TransientError, UserError
from handlers.commands.food.listener import LISTENER
from handlers.core.platform import Capability
from services.board import service
from services.board.listing import Origin
from tests.support.board import BOT, EVENTS, MANAGER, MEMBER, MODERATOR, SERVER_ID, STAFF
from tests.support.chat import get_card_text

LEFTOVERS = "Leftover samosas in Room 18 after the zeppelin talk, help yourselves"
PIZZA = "Free pizza Friday at 5pm in Room 4"
AMBIGUOUS = "Free pizza Friday March 6 at 5pm in Room 4"  # March 6 is a Saturday


def dump_database(board):
    with closing(sqlite3.connect(board.services.settings.sqlite_path)) as database:
        return "".join(database.iterdump())


async def clear_time_zone(board):
    await board.services.server_settings.update_settings(SERVER_ID, lambda old: replace(old, time_zone=None))


async def test_listener_stores_only_extracted_fields_until_the_event_ends(board, time_machine):
    message = await board.post_message("Leftover samosas in Room 18, help yourselves. I parked the zeppelin.")
    await board.post_message("the zeppelin talk was long")
    assert board.general.reacted_ids == {message.id}
    assert "Free samosas" in get_card_text(await board.run_command("food list"))
    assert ("Room 18" in dump_database(board), "zeppelin" in dump_database(board)) == (True, False)
    time_machine.shift(timedelta(days=1))
    await board.services.board.delete_expired_rows()
    assert "Room 18" not in dump_database(board)


async def test_listener_reads_forum_titles_and_other_bots_but_not_their_replies(board):
    await board.post_message("Come by Room 7, all welcome", title="Free tacos Thursday at 6pm")
    message = await board.post_message(PIZZA, MEMBER, from_bot=True)
    await board.post_message(
        "Free bagels Saturday at 9am in Room 9", MODERATOR, from_bot=True, reply_to=message.id
    )
    assert await board.list_events() == ["Thu 04 18:00 Room 7", "Fri 05 17:00 Room 4"]


async def test_edit_keeps_the_listing_id_and_deletion_removes_it(board):
    message = await board.post_message(LEFTOVERS)
    (before,) = await board.list_listings()
    await board.edit_message(message, LEFTOVERS.replace("18", "44"))
    await LISTENER.on_message(board.create_context(), message)  # redelivered after the edit
    (after,) = await board.list_listings()
    assert (after.id, after.details.location) == (before.id, "Room 44")
    await board.delete_message(message)
    assert not await board.list_listings()


async def test_equal_message_ids_in_two_channels_are_listed_and_pinged_separately(board):
    await board.run_command("settings.role", MANAGER, chosen=["77"])
    message = await board.post_message(PIZZA, id="7")
    await board.post_message("Free tacos Thursday at 6pm in Room 7", channel_id=EVENTS, id="7")
    await board.flush_outbox()
    await board.delete_message(message)
    assert (await board.list_events(), len(board.pings)) == (["Thu 04 18:00 Room 7"], 2)


async def test_cross_post_is_shown_and_pinged_once(board):
    await board.run_command("settings.role", MANAGER, chosen=["77"])
    await board.post_message(PIZZA)
    await board.post_message(PIZZA, MEMBER, EVENTS)
    await board.flush_outbox()
    assert get_card_text(await board.run_command("food list")).count("Room 4") == 1
    assert len(board.pings) == 1


async def test_post_without_location_is_not_merged_with_events_in_rooms(board):
    await board.post_message("Free pizza right now, come and get it", MEMBER)
    for room in (4, 5):
        await board.post_message(f"Leftover pizza in Room {room}, come and get it")
    card = await board.run_command("food list", MEMBER)
    assert len(card.fields) == 3
    await board.click_control(await board.click_control(card, "1.", MEMBER), "Gone", MEMBER)
    assert [listing.details.location for listing in await board.list_listings()] == ["Room 4", "Room 5"]


async def test_cancelling_a_copy_leaves_the_original_of_another_poster(board):
    await board.post_message(PIZZA)
    copy = await board.post_message(PIZZA, MEMBER)
    await board.post_reply(copy, "cancelled", MEMBER)
    (listing,) = await board.list_listings()
    assert listing.origin.author_id != MEMBER.id


async def test_listing_of_a_private_channel_is_neither_shown_nor_reachable(board):
    await board.post_message(PIZZA, MANAGER, STAFF)
    (listing,) = await board.list_listings()
    assert (await board.run_command("food list")).title == "No free food right now"
    for channel_id in (EVENTS, None):
        card = await board.run_command("food.calendar", channel_id=channel_id, listing_id=listing.id)
        assert "no longer on the board" in get_card_text(card)


async def test_missing_time_zone_is_requested_once_and_the_event_listed_after_the_answer(board):
    await clear_time_zone(board)
    message = await board.post_message(PIZZA)
    await board.edit_message(message, PIZZA)
    (question,) = board.general.replies
    assert not await board.list_listings()
    assert "managers" in get_card_text(await board.click_control(question, "Set time zone", zone="Chicago"))
    candidates = await board.click_control(question, "Set time zone", MANAGER, zone="Portland")
    await board.click_control(candidates, "America/Los Angeles", MANAGER)
    (listing,) = await board.list_listings()
    assert listing.details.start.isoformat() == "2027-03-05T17:00:00-08:00"


@pytest.mark.parametrize("label", ["Gone", "Not food"])
async def test_ending_requires_poster_or_moderator_and_can_be_undone(board, label):
    message = await board.post_message(LEFTOVERS)
    card = await board.run_command("food list")
    assert "Only whoever posted" in get_card_text(await board.click_control(card, label, MEMBER))
    result = await board.click_control(card, label, MODERATOR)
    assert (await board.list_listings(), board.general.reacted_ids) == ([], set())
    await board.click_control(result, "Undo", MODERATOR)
    assert (len(await board.list_listings()), board.general.reacted_ids) == (1, {message.id})


@pytest.mark.parametrize(
    "error", [UserError("The thread is archived."), TransientError("Timeout."), OSError()]
)
async def test_failed_reaction_does_not_fail_the_command(board, error):
    await board.post_message(LEFTOVERS)
    board.failures["remove_reaction"] = error
    assert (await board.click_control(await board.run_command("food list"), "Gone")).title == "Marked as gone"


async def test_remove_deletes_the_listing_where_deletions_never_arrive(board):
    board.capabilities &= ~Capability.DELETION_EVENTS
    message = await board.post_message(PIZZA)
    await board.click_control(await board.run_command("food list"), "Remove")
    await board.edit_message(message, f"{PIZZA}!")
    assert "Room 4" not in dump_database(board)


async def test_edit_form_keeps_the_day_when_only_the_hour_is_entered(board):
    card = await board.run_command(
        "food add",
        food="ice cream, tea",
        when="Saturday 2-4pm",
        place="Elm Hall",
        name="Study break",
        diet="Gluten free",
    )
    assert "Study break: free ice cream and tea" in card.title
    await board.submit_form(await board.click_control(card, "Edit"), when="3pm", place="Birch Hall")
    (listing,) = await board.list_listings()
    assert await board.list_events() == ["Sat 06 15:00 Birch Hall"]
    assert (listing.details.end.hour, listing.details.diet) == (17, ("gluten-free",))


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"when": "whenever"}, "not a date or time"),
        ({"when": "March 1 2027 5pm"}, "must end between now and 366 days"),
        ({"diet": "paleo"}, "values from: vegetarian"),
        ({"place": "x" * 101}, "has 101 characters: the limit is 100"),
        ({"food": " , "}, "must name a food"),
    ],
)
async def test_add_rejects_invalid_fields(board, arguments, expected):
    assert expected in get_card_text(await board.run_command("food add", **{"food": "tea"} | arguments))
    assert not await board.list_listings()


async def test_add_is_rejected_in_a_channel_that_the_bot_cannot_view(board):
    board.channels[STAFF].readers.remove(BOT.id)
    assert "cannot view this channel" in get_card_text(
        await board.run_command("food add", MANAGER, STAFF, food="tea")
    )
    assert not await board.list_listings()


async def test_check_stores_nothing_until_its_own_user_accepts_the_offer(board):
    card = await board.run_command("food check", text=PIZZA)
    assert "expired" in get_card_text(await board.click_control(card, "Add to the board", MEMBER))
    assert not await board.list_listings()
    await board.click_control(card, "Add to the board")
    assert await board.list_events() == ["Fri 05 17:00 Room 4"]


async def test_quotas_limit_a_message_a_member_and_the_server(board, monkeypatch):
    for name, limit in {"MAX_PER_MESSAGE": 2, "MAX_PER_MEMBER": 3, "MAX_PER_SERVER": 4}.items():
        monkeypatch.setattr(service, name, limit)
    await board.post_message("\n".join(f"March {day} at 5pm: free pizza in Room {day}" for day in (8, 9, 10)))
    assert len(await board.list_listings()) == 2
    card = await board.run_command("food add", food="tea")
    assert "3 per member" in get_card_text(await board.run_command("food add", food="cake"))
    await board.run_command("food add", MEMBER, food="soup")
    assert "4 events per server" in get_card_text(await board.run_command("food add", MODERATOR, food="pie"))
    await board.click_control(card, "Gone")
    assert (await board.run_command("food add", MODERATOR, food="pie")).footer == "Added to the board."


async def test_unconfirmed_event_is_published_only_after_its_poster_confirms(board):
    await board.run_command("settings.role", MANAGER, chosen=["77"])
    await board.run_command("food subscribe", MEMBER)
    board.failures["send_reply"] = TransientError("Timeout.")
    with pytest.raises(TransientError):
        await board.post_message(AMBIGUOUS)
    (message,) = board.general.messages.values()
    await LISTENER.on_message(board.create_context(), message)
    await board.reconcile_server()
    (question,) = board.general.replies
    assert (await board.flush_outbox(), board.pings, await board.list_listings()) == ([], [], [])
    assert (await board.run_command("food list", MEMBER)).title == "No free food right now"
    assert "Only whoever posted" in get_card_text(await board.click_control(question, "Confirm", MEMBER))
    await board.click_control(question, "Confirm")
    assert (len(await board.flush_outbox()), len(board.pings), board.general.reacted_ids) == (
        1,
        1,
        {message.id},
    )


async def test_correcting_an_unconfirmed_event_confirms_it(board):
    await board.post_message(AMBIGUOUS)
    await board.submit_form(await board.click_control(board.general.replies[0], "Edit"), when="March 12")
    assert await board.list_events() == ["Fri 12 17:00 Room 4"]


async def test_list_filters_by_diet_words_and_leftovers_across_pages(board):
    await board.post_message(LEFTOVERS)
    await board.post_message("Free tacos Thursday at 6pm in Room 7, vegan options available")
    for day in range(10, 20):
        await board.run_command("food add", food="pizza", when=f"March {day} 5pm")
    for arguments, expected in [
        ({"diet": "vegetarian"}, "The poster says: vegan"),
        ({"leftovers": True}, "samosas"),
        ({"words": "sushi, taco"}, "tacos"),
        ({"diet": "halal"}, "No free food matches"),
    ]:
        text = get_card_text(await board.run_command("food list", **arguments))
        assert (expected in text, "pizza" in text) == (True, False)
    second_page = await board.click_control(await board.run_command("food list", words="pizza"), "Later")
    assert second_page.footer.startswith("9 to 10 of 10")


async def test_import_is_limited_by_the_server_quota_only(board, monkeypatch):
    monkeypatch.setattr(service, "MAX_PER_MEMBER", 1)
    monkeypatch.setattr(service, "MAX_PER_SERVER", 3)
    await board.post_message(PIZZA)
    (listing,) = await board.list_listings()
    events = [replace(listing.details, location=f"Room {number}") for number in range(10, 14)]
    assert await board.services.board.import_events(Origin(SERVER_ID, EVENTS, EVENTS), events) == (2, 2)
