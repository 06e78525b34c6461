from datetime import UTC, datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

import pytest
from dateutil.rrule import rrulestr
from hypothesis import given
from hypothesis import strategies as st

from nlp.temporal.form_input import parse_schedule
from nlp.temporal.formatting import format_rrule

NOW = datetime(2027, 2, 10, 9, 30)  # A Wednesday.
MAX_LISTED_OCCURRENCES = 5


def list_starts(schedule):
    starts = rrulestr(schedule.rrule, dtstart=schedule.start) if schedule.rrule else [schedule.start]
    return " ".join(f"{start:%m-%d}" for start in islice(starts, MAX_LISTED_OCCURRENCES))


@pytest.mark.parametrize(
    ("phrase", "expected_dates"),
    [
        ("a week from Saturday", "02-20"),
        ("two weeks from tomorrow", "02-25"),
        ("Monday week", "02-22"),
        ("Thursday in two weeks", "02-25"),
        ("the week after next on Monday", "02-22"),
        ("the first Wednesday of April", "04-07"),
        ("the last Sunday of next month", "03-28"),
        ("the Monday after March 3", "03-08"),
        ("Tuesday, week of March 1", "03-02"),
        ("every Monday", "02-15 02-22 03-01 03-08 03-15"),
        ("Tuesdays and Thursdays", "02-11 02-16 02-18 02-23 02-25"),
        ("every other Saturday until March 19", "02-13 02-27 03-13"),
        ("every other Monday", "02-15 03-01 03-15 03-29 04-12"),
        ("every Friday in March", "03-05 03-12 03-19 03-26"),
        ("every Friday starting next week", "02-19 02-26 03-05 03-12 03-19"),
        ("the next three Sundays", "02-14 02-21 02-28"),
        ("every 2nd and 4th Tuesday", "02-23 03-09 03-23 04-13 04-27"),
        ("Tue-Thu next week", "02-16 02-17 02-18"),
        ("Feb 27 - Mar 1", "02-27 02-28 03-01"),
        ("daily through Friday", "02-10 02-11 02-12"),
    ],
)
def test_parse_schedule_resolves_dates(phrase, expected_dates):
    schedule = parse_schedule(f"{phrase} at 5pm", NOW)
    assert (list_starts(schedule), schedule.start.hour, schedule.is_ambiguous) == (expected_dates, 17, False)


@pytest.mark.parametrize(
    "text",
    [
        "the Friday after spring break at 5pm",
        "Thursday or Friday at 5pm",
        "Friday at 5 or 6pm",
        "Friday, February 13 at 5pm",
        "tomorrow (Feb 15) at 5pm",
        "February 30 at 5pm",
        "next week at 5pm",
        "on Halloween at 5pm",
        "Satruday at 5pm",
        "the following Monday at 5pm",
        "every Monday except Feb 22 at 5pm",
        "Friday at 27:30",
        "the fifth Monday of February at 5pm",
    ],
)
def test_parse_schedule_flags_partly_parsed_or_conflicting_text(text):
    assert parse_schedule(text, NOW).is_ambiguous


def test_series_keeps_local_time_across_daylight_saving_change():
    schedule = parse_schedule("every Monday at 9am until March 15", NOW, "America/Chicago")
    starts = list(rrulestr(schedule.rrule, dtstart=schedule.start))
    assert [start.astimezone(UTC).hour for start in starts] == [15, 15, 15, 15, 14]


def test_series_repeats_in_time_zone_named_in_text():
    schedule = parse_schedule("every Monday at 6pm EST", NOW, "Asia/Tokyo")
    assert (schedule.time_zone, f"{schedule.start:%a %H}") == ("America/New_York", "Mon 18")


@pytest.mark.parametrize(
    ("text", "expected_range"),
    [("7", "02-19 19:00-20:30"), ("6-9pm", "02-19 18:00-21:00"), ("March 2", "03-02 17:00-18:30")],
)
def test_parse_schedule_keeps_omitted_fields_of_current_schedule(text, expected_range):
    schedule = parse_schedule(text, NOW, current=parse_schedule("Feb 19 5-6:30pm", NOW))
    assert f"{schedule.start:%m-%d %H:%M}-{schedule.end:%H:%M}" == expected_range


@pytest.mark.parametrize(
    "phrase",
    [
        "every day until March 3, 2027",
        "every weekday",
        "every Monday, Wednesday and Friday",
        "every other Saturday until March 19, 2027",
        "every 3 weeks on Tuesday",
        "the first and third Thursday of every month",
    ],
)
def test_format_rrule_inverts_parse_schedule(phrase):
    schedule = parse_schedule(f"{phrase} at 5pm", NOW, "America/Chicago")
    assert format_rrule(schedule.rrule, ZoneInfo("America/Chicago")) == phrase


@given(st.datetimes(datetime(2026, 1, 1), datetime(2032, 1, 1)), st.integers(1, 5), st.integers(1, 6))
def test_counted_weeks_add_to_next_weekday(now, week_count, day_offset):
    base = now + timedelta(days=day_offset)
    schedule = parse_schedule(f"{week_count} weeks from {base:%A} at 5pm", now)
    assert schedule.start.date() == (base + timedelta(weeks=week_count)).date()


def test_series_end_without_year_is_after_start():
    assert parse_schedule("every Monday at 5pm until December 20", NOW).rrule.endswith(
        "UNTIL=20271220T235959Z"
    )
