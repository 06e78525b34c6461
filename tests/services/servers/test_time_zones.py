from zoneinfo import ZoneInfo, available_timezones

import pytest
from hypothesis import given, strategies

from services.servers.time_zones import find_time_zones


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("CST", "America/Chicago"),
        ("US Central", "America/Chicago"),
        ("Pacific Standard Time", "America/Los_Angeles"),
        ("new york", "America/New_York"),
        ("St. Louis", "America/Chicago"),
        ("São Paulo", "America/Sao_Paulo"),
        ("Mumbai", "Asia/Kolkata"),
        ("France", "Europe/Paris"),
        ("utc", "UTC"),
    ],
)
def test_find_time_zones_accepts_common_spellings(text, expected):
    assert find_time_zones(text) == ([expected], True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Cambridge", {"America/New_York", "Europe/London"}),
        ("GMT", {"UTC", "Europe/London"}),
        ("Paris, Texas", {"Europe/Paris", "America/Chicago"}),
        ("Chicgo", {"America/Chicago"}),
        ("UTC+5:30", {"Asia/Kolkata"}),
        ("Mordor", set()),
    ],
)
def test_find_time_zones_offers_candidates_for_an_uncertain_name(text, expected):
    candidates, is_certain = find_time_zones(text)
    assert (set(candidates), is_certain) == (expected, False)


def test_every_regional_iana_name_resolves_to_itself():
    names = [name for name in available_timezones() if name.startswith(("America/", "Asia/", "Europe/"))]
    assert [name for name in names if find_time_zones(name) != ([name], True)] == []


@given(strategies.text(max_size=64))
def test_find_time_zones_returns_only_loadable_zones(text):
    assert all(ZoneInfo(name).key == name for name in find_time_zones(text)[0])
