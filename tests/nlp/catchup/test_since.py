from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from common.dates import DateOrder
from common.errors import UserError
from nlp.catchup.since import parse_since

NOW = datetime(2027, 3, 14, 10, 30, tzinfo=ZoneInfo("America/Chicago"))  # A Sunday; clocks advanced at 02:00.


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3h", "2027-03-14 07:30"),
        ("1h 30m", "2027-03-14 09:00"),
        ("an hour ago", "2027-03-14 09:30"),
        ("the last 90 minutes", "2027-03-14 09:00"),
        ("24h", "2027-03-13 09:30"),
        ("last week", "2027-03-07 09:30"),
        ("Yesterday", "2027-03-13 00:00"),
        ("yesterday at 5pm", "2027-03-13 17:00"),
        ("yesterday noon", "2027-03-13 12:00"),
        ("last night", "2027-03-13 18:00"),
        ("this week", "2027-03-08 00:00"),
        ("9am", "2027-03-14 09:00"),
        ("17:45", "2027-03-13 17:45"),
        ("mon", "2027-03-08 00:00"),
        ("last friday 9am", "2027-03-12 09:00"),
        ("dec 24", "2026-12-24 00:00"),
        ("2027-03-08", "2027-03-08 00:00"),
    ],
)
def test_since_resolves_to_the_latest_matching_past_time(text, expected):
    assert f"{parse_since(text, NOW):%Y-%m-%d %H:%M}" == expected


def test_since_applies_the_date_order_to_numeric_dates_only():
    assert parse_since("3/2", NOW).month == 3
    assert parse_since("3/2", NOW, DateOrder.DAY_FIRST).month == 2
    assert parse_since("2027-03-02", NOW, DateOrder.DAY_FIRST).month == 3


@pytest.mark.parametrize(
    "text", ["3", "ago", "whenever", "tomorrow", "2030-01-01", "this evening", "999999w", "9am XYZ"]
)
def test_since_rejects_unrecognized_and_future_values(text):
    with pytest.raises(UserError, match="since option"):
        parse_since(text, NOW)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(
        st.sampled_from([*"0139:/-+. hdmwzT", "am", "mon", "feb", "29", "today", "0001", "UTC"]), max_size=9
    )
)
def test_since_returns_a_past_time_or_raises_user_error(parts):
    with suppress(UserError):
        assert parse_since("".join(parts), NOW).timestamp() <= NOW.timestamp()
