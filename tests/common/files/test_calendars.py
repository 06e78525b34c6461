from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from common.errors import UserError
from common.files import read_rows

CHICAGO = ZoneInfo("America/Chicago")
START = "DTSTART;TZID=America/Chicago:20270308T180000"


def read_events(*events, method="PUBLISH", line_ending="\r\n", zones=""):
    """Each event is a string of properties separated by "|"."""
    body = "".join(f"BEGIN:VEVENT|{event}|END:VEVENT|" for event in events)
    content = f"BEGIN:VCALENDAR|METHOD:{method}|{zones}{body}END:VCALENDAR|".replace("|", line_ending)
    return list(read_rows(Path("events"), content=content.encode()))


def make_time(day, hour=18):
    return datetime(2027, 3, day, hour, tzinfo=CHICAGO)


def test_read_calendar_returns_event_fields():
    description = r"DESCRIPTION:<p>Free pizza\, all| welcome</p>".replace("| ", "|  ")
    (row,) = read_events(f"UID:1|SUMMARY:Games|{description}|LOCATION:Hall B|{START}|DURATION:PT2H")
    assert (row.fields["title"], row.fields["text"]) == ("Games", "Free pizza, all welcome")
    assert (row.fields["event_start"], row.fields["event_end"]) == (make_time(8), make_time(8, 20))
    assert row.fields["event_location"] == "Hall B"


@pytest.mark.parametrize(
    ("start", "expected_start", "expected_end"),
    [
        ("DTSTART:20270309T000000Z", make_time(8), None),
        ('DTSTART;TZID="Central Standard Time":20270315T180000', make_time(15), None),
        ("DTSTART:20270308T180000", datetime(2027, 3, 8, 18), None),
        ("DTSTART;VALUE=DATE:20270308", datetime(2027, 3, 8), datetime(2027, 3, 9)),
    ],
)
def test_read_calendar_parses_utc_windows_floating_and_all_day_times(start, expected_start, expected_end):
    (row,) = read_events(start)
    assert (row.fields["event_start"], row.fields["event_end"]) == (expected_start, expected_end)


def test_read_calendar_applies_exclusions_and_overrides_to_series():
    series, moved = read_events(
        f"UID:1|{START}|RRULE:FREQ=WEEKLY;COUNT=6|EXDATE:20270309T000000Z",
        "UID:1|RECURRENCE-ID;TZID=America/Chicago:20270322T180000|DTSTART:20270323T230000Z",
        "UID:1|RECURRENCE-ID;TZID=America/Chicago:20270329T180000|DTSTART:20270329T230000Z|STATUS:CANCELLED",
    )
    assert (series.fields["event_start"], series.fields["event_rrule"]) == (
        make_time(15),
        "FREQ=WEEKLY;COUNT=5",
    )
    assert series.fields["event_exdates"] == [make_time(22), make_time(29)]
    assert (moved.fields["event_start"], moved.fields["event_rrule"]) == (make_time(23), None)


def test_read_calendar_converts_until_date_to_utc_and_lists_added_dates():
    series, added = read_events(f"{START}|RRULE:FREQ=DAILY;UNTIL=20270310|RDATE:20270320T230000Z")
    assert series.fields["event_rrule"] == "FREQ=DAILY;UNTIL=20270311T055959Z"
    assert added.fields["event_start"] == make_time(20)


@pytest.mark.parametrize("line_ending", ["\n", "\r", " \r\n"])
def test_read_calendar_accepts_other_line_endings(line_ending):
    assert read_events(START, line_ending=line_ending) == read_events(START)


def test_read_calendar_maps_custom_zone_of_series_to_iana_zone():
    rules = "".join(
        f"BEGIN:{kind}|DTSTART:16010101T020000|TZOFFSETFROM:{before}|TZOFFSETTO:{after}|"
        f"RRULE:FREQ=YEARLY;{day}|END:{kind}|"
        for kind, before, after, day in [
            ("STANDARD", "-0500", "-0600", "BYDAY=1SU;BYMONTH=11"),
            ("DAYLIGHT", "-0600", "-0500", "BYDAY=2SU;BYMONTH=3"),
        ]
    )
    zones = f"BEGIN:VTIMEZONE|TZID:Customized|{rules}END:VTIMEZONE|"
    (row,) = read_events("DTSTART;TZID=Customized:20270308T180000|RRULE:FREQ=WEEKLY", zones=zones)
    assert (row.fields["event_start"], row.fields["event_start"].tzinfo) == (make_time(8), CHICAGO)


def test_read_calendar_omits_cancelled_events():
    rows = read_events(
        f"UID:1|SEQUENCE:1|STATUS:CANCELLED|{START}",
        f"UID:1|SEQUENCE:0|{START}",
        f"UID:2|SUMMARY:Canceled: Lunch|{START}",
        f"UID:3|SUMMARY:Cancelled shows quiz|{START}",
    )
    assert [row.fields["id"] for row in rows] == ["3"]
    with pytest.raises(UserError, match="has no rows"):
        read_events(START, method="CANCEL")


@pytest.mark.parametrize(
    ("event", "expected_message"),
    [
        ("DTSTART;TZID=Campus:20270308T180000", 'unknown time zone "Campus"'),
        (f"{START}|RRULE:FREQ=SECONDLY", "FREQ=SECONDLY"),
        ("DTSTART:soon", "invalid time"),
        ("SUMMARY:No start", "invalid time"),
    ],
)
def test_read_calendar_reports_invalid_event_and_continues(event, expected_message):
    invalid, valid = read_events(event, START)
    assert expected_message in invalid.problem
    assert valid.fields["event_start"] == make_time(8)
