"""The calendar feed, the form's time fields and quiet hours."""

from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, strategies
from icalendar import Calendar

from common.dates import DateOrder
from common.errors import UserError
from nlp.temporal.form_input import parse_schedule
from services.board.calendar import build_calendar
from services.board.form_fields import format_schedule, parse_clock_range
from services.board.subscriptions import QuietHours

ZONE = ZoneInfo("America/Chicago")
NOW = datetime(2027, 3, 3, 10, tzinfo=ZONE)


def test_empty_feed_has_a_component_and_a_typed_refresh_interval():
    content = build_calendar([], "Free food")
    assert b"\r\nREFRESH-INTERVAL;VALUE=DURATION:PT15M\r\n" in content
    assert [component.name for component in Calendar.from_ical(content).subcomponents] == ["VTIMEZONE"]


@pytest.mark.parametrize(
    "text",
    [
        "Friday 12-2",
        "March 20",
        "March 20 to March 22",
        "Friday 11pm to 1am",
        "March 12 6pm to March 14 noon",
        "every Monday at 9am",
        "every other Saturday at noon until April 20",
        "Mon-Thu next week 9-11am",
        "second Tuesday of every month at 5pm",
    ],
)
@pytest.mark.parametrize("date_order", DateOrder)
def test_format_schedule_is_parsed_back_to_the_same_schedule(text, date_order):
    schedule = parse_schedule(text, NOW, ZONE.key)
    assert parse_schedule(format_schedule(schedule, ZONE), NOW, ZONE.key, date_order) == schedule


@pytest.mark.parametrize("text", ["10pm-8am", "22-8", "22:00 to 08:00", "10 PM – 8 a.m.", "2200-0800"])
def test_parse_clock_range_accepts_common_spellings(text):
    assert parse_clock_range(text, "quiet") == (time(22), time(8))


@pytest.mark.parametrize("text", ["night", "10pm", "8-8", "25-3", "13pm-2pm"])
def test_parse_clock_range_rejects_invalid_text(text):
    with pytest.raises(UserError, match="Option quiet"):
        parse_clock_range(text, "quiet")


@given(strategies.integers(0, 24 * 60 * 14), strategies.permutations(range(24)))
def test_quiet_hours_end_in_the_future_at_a_time_that_is_not_quiet(minute_count, hours):
    now = NOW.astimezone(UTC) + timedelta(minutes=minute_count)
    quiet_hours = QuietHours(time(hours[0]), time(hours[1]), ZONE.key)
    if resume_time := quiet_hours.get_resume_time(now):
        assert now < resume_time <= now + timedelta(hours=25)
        assert quiet_hours.get_resume_time(resume_time) is None
    else:
        assert (now.astimezone(ZONE).hour - hours[0]) % 24 >= (hours[1] - hours[0]) % 24
