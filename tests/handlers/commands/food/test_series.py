"""Recurring and multi-day events."""

from datetime import UTC, datetime, timedelta

import pytest
from dateutil.rrule import rrulestr
from icalendar import Calendar

from tests.support.board import MANAGER, MEMBER
from tests.support.chat import get_card_text

WEEKLY = "Free bagels every Monday at 9am in Room 1"


async def list_starts(board, count=3):
    (listing,) = await board.list_listings()
    return [f"{entry.details.start:%d %b %H:%M}" for entry in listing.iter_occurrences()][:count]


async def test_reminders_of_a_series_keep_the_local_time_across_dst(board, time_machine):
    card = await board.run_command("food add", food="bagels", when="every Monday at 9am")
    assert "Every Monday" in get_card_text(card)
    await board.click_control(card, "Remind me", MEMBER)
    for due_at in (datetime(2027, 3, 8, 14, 45, tzinfo=UTC), datetime(2027, 3, 15, 13, 45, tzinfo=UTC)):
        time_machine.move_to(due_at - timedelta(minutes=1))
        assert await board.flush_outbox() == []
        time_machine.move_to(due_at)
        assert await board.flush_outbox() == ["Reminder: Free bagels"]
    await board.click_control(board.direct_messages[-1][1], "Stop these", MEMBER, None)
    time_machine.shift(timedelta(weeks=1))
    assert await board.flush_outbox() == []


async def test_multi_day_event_has_one_occurrence_per_day(board):
    await board.post_message("Free coffee Mon-Thu next week, 9-11am in Room 1")
    assert await list_starts(board, 9) == [f"{day:02} Mar 09:00" for day in (8, 9, 10, 11)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("cancelled, sorry", ["15 Mar 09:00", "22 Mar 09:00", "29 Mar 09:00"]),
        ("March 15 is cancelled", ["08 Mar 09:00", "22 Mar 09:00", "29 Mar 09:00"]),
        ("March 15 is pushed to 10am", ["08 Mar 09:00", "15 Mar 10:00", "22 Mar 09:00"]),
        ("moved to 10am from now on", ["08 Mar 10:00", "15 Mar 10:00", "22 Mar 10:00"]),
    ],
)
async def test_reply_changes_only_the_occurrences_that_it_names(board, text, expected):
    await board.post_reply(await board.post_message(WEEKLY), text)
    assert await list_starts(board) == expected
    await board.click_control(board.general.replies[0], "Undo")
    assert await list_starts(board) == ["08 Mar 09:00", "15 Mar 09:00", "22 Mar 09:00"]


async def test_gone_ends_only_the_occurrence_in_progress(board, time_machine):
    message = await board.post_message(WEEKLY)
    time_machine.move_to(datetime(2027, 3, 8, 15, 10, tzinfo=UTC))
    for _ in range(2):
        await board.post_reply(message, "all gone", MEMBER)
    assert await list_starts(board, 1) == ["15 Mar 09:00"]
    await board.click_control(await board.run_command("food list"), "End the series")
    assert not await board.list_listings()


async def test_calendar_has_the_rule_in_local_time_with_its_exceptions_and_an_alarm(board):
    message = await board.post_message("Free bagels every Monday at 9am in Room 1 until March 29")
    card = await board.click_control(
        await board.run_command("food list"), "Skip or restore", chosen=["-2027-03-15"]
    )
    await board.post_reply(message, "March 22 is moved to Room 9")
    calendar = Calendar.from_ical((await board.click_control(card, "Add to calendar")).download.content)
    series, moved = calendar.events
    starts = list(rrulestr(series["rrule"].to_ical().decode(), dtstart=series.start))
    assert [start.astimezone(UTC).hour for start in starts] == [15, 14, 14, 14]
    assert (series.exdates, moved["recurrence-id"].dt, moved["location"]) == (
        [starts[1]],
        starts[2],
        "Room 9",
    )
    assert series.alarms.times[0].trigger == series.start - timedelta(minutes=15)
    assert not calendar.get_missing_tzids()


async def test_edit_form_keeps_the_phase_and_skipped_dates_of_a_series(board):
    card = await board.run_command(
        "food add", food="soup", when="every other Saturday at noon starting March 13"
    )
    await board.click_control(card, "Skip or restore", chosen=["-2027-03-27"])
    form = await board.click_control(card, "Edit")
    await board.submit_form(form, when=form.inputs[1].value.replace("12:00pm", "1:00pm"))
    assert await list_starts(board) == ["13 Mar 13:00", "10 Apr 13:00", "24 Apr 13:00"]


@pytest.mark.parametrize("is_renewed", [False, True])
async def test_open_ended_series_expires_unless_its_poster_renews_it(board, time_machine, is_renewed):
    message = await board.post_message(WEEKLY)
    await board.flush_outbox()
    time_machine.shift(timedelta(weeks=11))
    await board.flush_outbox()
    (notice,) = board.general.cards.values()
    await board.click_control(notice, "Renew", MANAGER if is_renewed else MEMBER)
    time_machine.shift(timedelta(weeks=3))
    await board.services.board.delete_expired_rows()
    await board.edit_message(message, WEEKLY.replace("Room 1", "Room 2"))
    await board.flush_outbox()
    assert await board.list_events() == (["Mon 14 09:00 Room 2"] if is_renewed else [])
    assert len(board.general.cards) == 1


async def test_scheduled_event_of_a_series_is_replaced_for_each_occurrence(board, time_machine):
    await board.post_message(WEEKLY)
    await board.click_control(
        await board.run_command("food list", MANAGER), "Make it a server event", MANAGER
    )
    await board.flush_outbox()
    time_machine.shift(timedelta(weeks=1))
    await board.flush_outbox()
    assert [event.start.isoformat() for event in board.scheduled_events.values()] == [
        "2027-03-15T09:00:00-05:00"
    ]
