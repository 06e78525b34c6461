"""Reminders, subscriptions, pings, scheduled events, pinned boards and digests."""

import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from common.errors import TransientError, UserError
from handlers.commands.food.listener import LISTENER
from handlers.commands.food.tasks import send_due_deliveries
from services.board.fan_out import PINGS_PER_HOUR
from services.board.outbox import LEASE_DURATION
from tests.support.board import BOT, EVENTS, GENERAL, MANAGER, MEMBER, MODERATOR, POSTER, SERVER_ID, STAFF
from tests.support.chat import get_card_text

PIZZA, REMINDER_TIME = "Free pizza Friday at 5pm in Room 4", datetime(2027, 3, 5, 22, 45, tzinfo=UTC)
LEFTOVERS = "Leftover samosas in Room 18, help yourselves"


async def post_with_reminder(board):
    message = await board.post_message(PIZZA)
    card = await board.run_command("food list", MEMBER)
    for _ in range(2):
        await board.click_control(card, "Remind me", MEMBER)
    return message


async def test_reminder_is_sent_once_by_concurrent_senders_and_not_again_after_a_move(board, time_machine):
    message = await post_with_reminder(board)
    assert await board.flush_outbox() == []
    time_machine.move_to(REMINDER_TIME)
    await asyncio.gather(*(send_due_deliveries(board.runtime) for _ in range(3)))
    assert [user_id for user_id, _ in board.direct_messages] == [MEMBER.id]
    await board.post_reply(message, "moved to Room 204")
    assert await board.flush_outbox() == ["Changed: Free pizza"]


@pytest.mark.parametrize("failure", ["transient error", "crash"])
async def test_reminder_is_retried_after_a_failure(board, time_machine, failure):
    await post_with_reminder(board)
    await board.flush_outbox()
    time_machine.move_to(REMINDER_TIME)
    if failure == "crash":
        assert await board.services.notifications.acquire_delivery(SERVER_ID)
    else:
        board.failures["send_direct_message"] = TransientError("Rate limit.")
    await send_due_deliveries(board.runtime)
    assert board.direct_messages == []
    time_machine.shift(LEASE_DURATION)
    assert await board.flush_outbox() == ["Reminder: Free pizza"]


async def test_deletion_cancels_a_reminder_unless_a_cross_post_inherits_it(board, time_machine):
    message = await post_with_reminder(board)
    copy = await board.post_message(PIZZA, MODERATOR, EVENTS)
    await board.delete_message(message)
    time_machine.move_to(REMINDER_TIME)
    assert await board.flush_outbox() == ["Reminder: Free pizza"]
    await board.delete_message(copy, EVENTS)
    assert await board.flush_outbox() == ["Cancelled: Free pizza"]


async def test_member_who_lost_access_gets_no_update_or_reminder(board, time_machine):
    message = await post_with_reminder(board)
    board.general.readers = {POSTER.id, BOT.id}
    await board.post_reply(message, "moved to Room 204")
    time_machine.move_to(REMINDER_TIME)
    assert await board.flush_outbox() == []


async def test_subscriber_gets_one_alert_per_matching_readable_event(board):
    await board.run_command("food subscribe", MEMBER, words="pizza")
    await board.post_message(PIZZA, MANAGER, STAFF)
    await board.post_message(LEFTOVERS)
    assert await board.flush_outbox() == []
    await board.post_message(PIZZA)
    await board.post_message(PIZZA, channel_id=EVENTS)
    assert await board.flush_outbox() == ["🍕 Free pizza"]
    alert = board.direct_messages[-1][1]
    assert "direct message" in get_card_text(await board.click_control(alert, "Remind me", MEMBER, None))
    assert (await board.click_control(alert, "Unsubscribe", MEMBER, None)).title == "Unsubscribed"
    await board.post_message("Free pizza Saturday at 6pm in Room 9")
    assert await board.flush_outbox() == []


async def test_quiet_hours_postpone_alerts_and_drop_those_that_are_over(board, time_machine):
    await board.run_command("food subscribe", MEMBER, quiet="10pm-8am")
    time_machine.shift(timedelta(hours=13))
    await board.post_message(LEFTOVERS)
    await board.post_message(PIZZA)
    assert await board.flush_outbox() == []
    time_machine.shift(timedelta(hours=9))
    assert await board.flush_outbox() == ["🍕 Free pizza"]


async def test_subscribe_fails_for_a_user_who_rejects_direct_messages(board):
    board.failures["send_direct_message"] = UserError("Direct messages are closed.")
    assert "closed" in get_card_text(await board.run_command("food subscribe", MEMBER))
    assert await board.services.notifications.get_subscription(SERVER_ID, MEMBER.id) is None


async def test_privacy_deletes_subscriptions_and_reminders(board, time_machine):
    await board.run_command("food subscribe", MEMBER)
    await post_with_reminder(board)
    await board.run_command("privacy.delete", MEMBER)
    time_machine.move_to(REMINDER_TIME)
    await board.post_message(LEFTOVERS)
    assert await board.flush_outbox() == []


async def test_leftovers_are_pinged_after_other_events_reach_the_cap(board, time_machine):
    await board.run_command("settings.role", MANAGER, chosen=["77"])
    board.failures["mention_role"] = TransientError("Timeout.")
    for day in range(10, 15):
        await board.post_message(f"Free pizza March {day} at 5pm in Room 4")
    for room in range(101, 106):
        await board.post_message(LEFTOVERS.replace("18", str(room)))
    await board.flush_outbox()
    time_machine.shift(timedelta(minutes=1))
    await board.flush_outbox()
    assert [card.title for card in board.pings] == ["🍕 Free pizza"] * PINGS_PER_HOUR + [
        "🍕 Free samosas"
    ] * PINGS_PER_HOUR


@pytest.mark.parametrize("cause", ["private channel", "privacy", "cancellation"])
async def test_scheduled_event_is_deleted_even_if_the_first_attempt_fails(board, time_machine, cause):
    message = await board.post_message(PIZZA)
    await board.click_control(
        await board.run_command("food list", MANAGER), "Make it a server event", MANAGER
    )
    await board.edit_message(message, PIZZA.replace("Room 4", "Room 9"))
    await board.flush_outbox()
    assert [event.location for event in board.scheduled_events.values()] == ["Room 9"]
    board.failures["delete_event"] = TransientError("Timeout.")
    if cause == "privacy":
        await board.run_command("privacy.delete")
    elif cause == "cancellation":
        await board.post_reply(message, "cancelled")
    else:
        board.general.readers = {BOT.id}
        await LISTENER.on_permissions_change(board.create_context())
    for _ in range(2):
        await board.flush_outbox()
        time_machine.shift(timedelta(minutes=1))
    assert board.scheduled_events == {}
    await board.post_reply(message, "still on!")
    await board.flush_outbox()
    assert len(board.scheduled_events) == (cause == "cancellation")


async def test_pinned_board_follows_what_the_readers_of_its_channel_may_see(board, time_machine):
    def get_pinned_text(channel_id):
        (card,) = board.channels[channel_id].cards.values()
        return get_card_text(card)

    for channel_id in (GENERAL, STAFF):
        await board.run_command("food pin", MANAGER, channel_id)
    await board.post_message(LEFTOVERS, channel_id=EVENTS)
    await board.post_message(PIZZA, MANAGER, STAFF)
    await board.flush_outbox()
    assert [
        (food in get_pinned_text(GENERAL), food in get_pinned_text(STAFF)) for food in ("samosas", "pizza")
    ] == [(True, True), (False, True)]
    board.calls.clear()
    time_machine.shift(timedelta(minutes=11))
    await board.flush_outbox()
    assert "edit_card" not in board.calls
    board.channels[STAFF].cards.clear()
    time_machine.shift(timedelta(days=1))
    await board.flush_outbox()
    assert "Nothing right now" in get_pinned_text(GENERAL)


async def test_digest_posts_the_public_events_of_the_day_at_local_time(board, time_machine):
    await board.run_command("food digest", MANAGER, at="7:30am")
    await board.post_message("Free pizza March 15 at 5pm in Room 4")
    await board.post_message("Free tacos March 16 at 5pm in Room 4")
    await board.post_message("Free sushi March 15 at 6pm in Room 9", MANAGER, STAFF)
    for day, hour, minute, expected_count in [
        (14, 12, 30, 0),
        (15, 12, 29, 0),
        (15, 12, 30, 1),
        (15, 13, 30, 1),
    ]:
        time_machine.move_to(datetime(2027, 3, day, hour, minute, tzinfo=UTC))
        await board.flush_outbox()
        assert len(board.general.cards) == expected_count
    (digest,) = board.general.cards.values()
    assert [field.name for field in digest.fields] == ["Free pizza"]
    await board.run_command("food digest", MANAGER, at="off")
    time_machine.shift(timedelta(days=1))
    await board.flush_outbox()
    assert len(board.general.cards) == 1


async def test_move_server_data_transfers_listings_reminders_subscriptions_and_the_link(board):
    services = board.services
    await post_with_reminder(board)
    await board.run_command("food subscribe", MEMBER)
    await board.run_command("food digest", MANAGER)
    token = await services.board.publish_board(SERVER_ID, "Campus")
    for _ in range(2):
        await services.board.move_server_data(SERVER_ID, "test:200", {GENERAL: "test:20"})
    (listing,) = await services.board.list_active_listings("test:200")
    assert (listing.origin.channel_id, listing.origin.message_id) == ("test:20", "")
    assert await services.notifications.list_deliveries("test:200", "reminder", subject=listing.id)
    assert await services.notifications.list_deliveries("test:200", "digest", subject="test:20")
    assert await services.notifications.get_subscription("test:200", MEMBER.id)
    assert [entry.server_id for entry in await services.board.list_published_boards(token=token)] == [
        "test:200"
    ]
    assert await services.board.list_server_ids() == {"test:200"}
