from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from common.dates import DateOrder
from nlp.temporal.types import Timing

DATETIMES = st.datetimes(datetime(2026, 1, 1), datetime(2032, 1, 1)).map(
    lambda value: value.replace(second=0, microsecond=0, fold=0)
)
TIME_ZONES = st.sampled_from(
    ["UTC", "America/Chicago", "Europe/London", "Australia/Lord_Howe", "Asia/Kathmandu"]
)


def format_local_time(value):
    return f"{value:%m-%d %H:%M}"


@pytest.mark.parametrize(
    ("phrase", "expected_start"),
    [
        ("at 5", "03-10 17:00"),
        ("at five", "03-10 17:00"),
        ("5pm", "03-10 17:00"),
        ("at 5:00", "03-10 17:00"),
        ("at 5 o'clock", "03-10 17:00"),
        ("at half past six", "03-10 18:30"),
        ("at quarter to 2", "03-10 13:45"),
        ("at noon", "03-10 12:00"),
        ("at 17:00", "03-10 17:00"),
        ("tonight at 8", "03-10 20:00"),
        ("tmrw at 10", "03-11 10:00"),
        ("on Friday at 1", "03-12 13:00"),
        ("next Monday at 4pm", "03-15 16:00"),
        ("on 4/5 at 3pm", "04-05 15:00"),
        ("on 21 March at 6pm", "03-21 18:00"),
        ("in 20 minutes", "03-10 09:50"),
        ("in half an hour", "03-10 10:00"),
        ("<t:1804881600:F>", "03-12 20:00"),
    ],
)
def test_start_is_parsed_from_informal_phrase(analyze_text, phrase, expected_start):
    (event,) = analyze_text(f"Free tacos {phrase} in the Elm Hall lounge").events
    assert format_local_time(event.start) == expected_start


def test_time_range_spans_noon(analyze_text):
    (event,) = analyze_text("Free tacos 11-1 in the Elm Hall lounge").events
    assert (format_local_time(event.start), format_local_time(event.end), event.end_stated) == (
        "03-10 11:00",
        "03-10 13:00",
        True,
    )


def test_numeric_date_follows_date_order(analyze_text):
    (event,) = analyze_text("Free tacos on 4/5 at 3pm", date_order=DateOrder.DAY_FIRST).events
    assert format_local_time(event.start) == "05-04 15:00"


def test_relative_date_keeps_local_time_across_daylight_saving_change(analyze_text):
    (event,) = analyze_text(
        "Free tacos tomorrow at 5pm", datetime(2027, 3, 13, 12), time_zone="America/Chicago"
    ).events
    assert event.start.isoformat() == "2027-03-14T17:00:00-05:00"
    assert event.needs_time_zone


def test_time_zone_in_text_overrides_query_time_zone(analyze_text):
    (event,) = analyze_text("Free tacos on 21 March at 6pm UTC", time_zone="Asia/Tokyo").events
    assert event.start == datetime(2027, 3, 21, 18, tzinfo=UTC)


def test_deadline_is_not_parsed_as_start(analyze_text):
    (event,) = analyze_text("Free lunch on Friday at noon in Elm Hall. RSVP by Thursday 5pm.").events
    assert format_local_time(event.start) == "03-12 12:00"


def test_leftovers_start_at_sent_at_and_end_within_two_hours(analyze_text):
    (event,) = analyze_text("leftover samosas on the second floor, help yourselves").events
    assert (event.timing, format_local_time(event.start), event.needs_time_zone) == (
        Timing.NOW,
        "03-10 09:30",
        False,
    )
    assert event.end - event.start <= timedelta(hours=2)


@given(
    DATETIMES,
    st.integers(1, 170),
    st.integers(7, 22),
    st.sampled_from([0, 15, 30, 45]),
    TIME_ZONES,
    st.data(),
)
def test_formatted_date_and_time_round_trip(analyze_text, sent_at, days, hour, minute, zone, data):
    start = (sent_at + timedelta(days)).replace(hour=hour, minute=minute)
    day = data.draw(
        st.sampled_from([f"{start:%B} {start.day}", f"{start.day} {start:%b %Y}", f"{start:%Y-%m-%d}"])
    )
    clock = f"{hour % 12 or 12}:{minute:02}" + data.draw(st.sampled_from(["{}m", " {}.m."])).format(
        "ap"[hour >= 12]
    )
    (event,) = analyze_text(f"Free bagels on {day} at {clock} in Elm Hall", sent_at, time_zone=zone).events
    assert event.start == start.replace(tzinfo=ZoneInfo(zone))


@given(DATETIMES, st.integers(5, 180), TIME_ZONES)
def test_minute_offset_is_elapsed_time_in_any_time_zone(analyze_text, sent_at, minutes, zone):
    sent_at = sent_at.replace(tzinfo=UTC)
    (event,) = analyze_text(f"Free bagels in {minutes} minutes in Elm Hall", sent_at, time_zone=zone).events
    assert event.start.astimezone(UTC) == sent_at + timedelta(minutes=minutes)


FRAGMENTS = (
    "free pizza at on - to : / . 0 5 12 24 31 99 2027 pm feb may friday next noon until in hours "
    "<t: > EST \n "
    "every other week weeks from last of month daily mondays except through all now second , and"
)


@given(
    st.lists(st.sampled_from(FRAGMENTS.split(" ")), max_size=25),
    st.sampled_from(["", " "]),
    DATETIMES,
    TIME_ZONES,
)
def test_random_fragments_give_ordered_times_and_valid_spans(
    analyze_text, fragments, separator, sent_at, zone
):
    text = "free pizza " + separator.join(fragments)
    for event in analyze_text(text, sent_at, time_zone=zone).events:
        assert (event.start is None) == (event.end is None)
        assert event.start is None or event.start.timestamp() <= event.end.timestamp()
        assert all(0 <= span.start < span.end <= len(text) for span in (*event.time_spans, *event.foods))
