from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from common.errors import UserError
from common.files.values import MAX_TEXT, parse_bool, parse_datetime, parse_number, parse_text


@pytest.mark.parametrize(
    ("yes", "no"), [(True, False), (1, 0), ("TRUE", "FALSE"), (" Yes.", "n"), (1.0, "0,0")]
)
def test_parse_bool_accepts_common_spellings(yes, no):
    assert parse_bool(yes)
    assert not parse_bool(no)


@pytest.mark.parametrize(
    ("value", "expected_message"), [("maybe", '"maybe" should be'), ("", "no label"), (None, "no label")]
)
def test_parse_bool_rejects_other_and_missing_values(value, expected_message):
    with pytest.raises(UserError, match=expected_message):
        parse_bool(value)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1,234", 1234),
        ("1,5", 1.5),
        ("25.000,25", 25000.25),
        ("1.234.567", 1234567),
        ("1\u202f234", 1234),
        ("−12", -12),
        ("1e3", 1000),
        ("n/a", None),
        ("", None),
    ],
)
def test_parse_number_accepts_regional_formats(text, value):
    assert parse_number(text, "karma") == value


@pytest.mark.parametrize("text", ["about 12", "inf", "#DIV/0!", "1,2,3"])
def test_parse_number_rejects_non_numeric_text(text):
    with pytest.raises(UserError, match="karma"):
        parse_number(text, "karma")


@given(st.integers(-(10**9), 10**9))
def test_parse_number_agrees_for_english_and_german_separators(cents):
    english = f"{cents / 100:,.2f}"
    german = english.translate(str.maketrans(",.", ".,"))
    assert parse_number(english, "sum") == parse_number(german, "sum") == cents / 100


@pytest.mark.parametrize(
    "text", ["2027-03-15T17:00", "15/03/2027 17:00", "3/15/2027 5pm", "15 March 2027 17:00"]
)
def test_parse_datetime_accepts_unambiguous_formats(text):
    assert parse_datetime(text, "time") == datetime(2027, 3, 15, 17)


@pytest.mark.parametrize(
    "text", ["2027-03-08T17:00Z", "Mar 08 2027 18:00 GMT+0100", "2027-03-08 12:00 -05:00", 1804525200000]
)
def test_parse_datetime_applies_utc_offset(text):
    assert parse_datetime(text, "time") == datetime(2027, 3, 8, 17, tzinfo=UTC)


def test_parse_datetime_rejects_ambiguous_and_incomplete_dates():
    assert parse_datetime("03/08/2027", "time", day_first=True) == datetime(2027, 8, 3)
    for text in ("03/08/2027", "5pm", "46454.7", "2027-03-08 17:00 CST", "2027-03-08 17:00 -99:00"):
        with pytest.raises(UserError, match=text):
            parse_datetime(text, "time")


@given(
    st.datetimes(datetime(1971, 1, 1), datetime(2099, 1, 1)),
    st.sampled_from(
        ["%Y-%m-%dT%H:%M", "%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M %p", "%d.%m.%Y %H:%M", "%b %d %Y %H:%M"]
    ),
)
def test_parse_datetime_round_trips_formatted_time(timestamp, time_format):
    parsed = parse_datetime(timestamp.strftime(time_format), "time", day_first=time_format.startswith("%d"))
    assert parsed == timestamp.replace(second=0, microsecond=0)


@given(st.text("0123456789 :/.-+TZapm", max_size=25))
def test_parse_datetime_round_trips_or_rejects_arbitrary_text(text):
    try:
        parsed = parse_datetime(text, "time")
    except UserError as error:
        assert str(error).startswith('The time "')  # noqa: PT017
    else:
        assert parse_datetime(parsed and parsed.isoformat(), "time") == parsed


def test_parse_text_rejects_non_string_blank_and_overlong_values():
    assert parse_text("half \ud83c") == "half ?"
    for value, expected_message in [
        ([1], "string"),
        (" ", "blank"),
        (None, "blank"),
        ("a" * (MAX_TEXT + 1), "too long"),
    ]:
        with pytest.raises(UserError, match=expected_message):
            parse_text(value)
