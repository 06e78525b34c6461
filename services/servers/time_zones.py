"""Resolves what a manager types to IANA time zones."""

import re
import tomllib
import unicodedata
from datetime import UTC, datetime, timedelta
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo, available_timezones

MAX_CANDIDATES = 10
_REGIONS = ("Africa", "America", "Asia", "Atlantic", "Australia", "Europe", "Indian", "Pacific")
_GENERIC_WORDS = frozenset({"time", "zone", "timezone", "standard", "daylight", "the"})
_UTC_OFFSET = re.compile(r"(?:utc|gmt)? ?([+-]) ?(\d{1,2})(?::?([0-5]\d))?", re.IGNORECASE)


def find_time_zones(text: str) -> tuple[list[str], bool]:
    """Return the zones that `text` may name, and whether it certainly names the only one.

    A fixed offset is never returned, because it would ignore daylight-saving time.
    """
    zones_by_name = _load_zones_by_name()
    if match := _UTC_OFFSET.fullmatch(text.strip()):
        offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0)) * (-1 if match[1] == "-" else 1)
        zones = dict.fromkeys(zone for zones in _load_aliases().values() for zone in zones)
        now = datetime.now(UTC)
        return [zone for zone in zones if now.astimezone(ZoneInfo(zone)).utcoffset() == offset][
            :MAX_CANDIDATES
        ], False
    if zones_of_name := zones_by_name.get(_normalize_name(text)):
        return zones_of_name[:MAX_CANDIDATES], len(zones_of_name) == 1
    # "Austin, TX", "Paris, Texas" or a misspelling: each part suggests zones, but none is certain.
    parts = [_normalize_name(part) for part in text.split(",")]
    names = [
        name
        for part in parts
        for name in ([part] if part in zones_by_name else get_close_matches(part, zones_by_name, 3, 0.8))
    ]
    return list(dict.fromkeys(zone for name in names for zone in zones_by_name[name]))[:MAX_CANDIDATES], False


def _normalize_name(name: str) -> str:
    ascii_name = unicodedata.normalize("NFKD", name.replace(".", "")).encode("ascii", "ignore").decode()
    return " ".join(
        word for word in re.findall(r"[a-z0-9]+", ascii_name.lower()) if word not in _GENERIC_WORDS
    )


@cache
def _load_aliases() -> dict[str, list[str]]:
    aliases: dict[str, list[str]] = {}
    for zone, names in tomllib.loads(
        files(__package__).joinpath("time_zones.toml").read_text("utf-8")
    ).items():
        for name in names.split(","):
            aliases.setdefault(_normalize_name(name), []).append(zone)
    return aliases


@cache
def _load_zones_by_name() -> dict[str, list[str]]:
    """Index by country, then by city, alias and IANA name; each overrides the ones before."""
    zones = sorted(zone for zone in available_timezones() if "/" in zone and not zone.startswith("Etc/"))
    country_names = {
        row[0]: _normalize_name(row[1].partition("(")[0]) for row in _read_tzdata_table("iso3166.tab")
    }
    countries: dict[str, list[str]] = {}
    for country_code, _, zone, *_ in _read_tzdata_table("zone.tab"):
        countries.setdefault(country_names[country_code], []).append(zone)
    cities = {
        _normalize_name(zone.rpartition("/")[2]): [zone]
        for zone in reversed(zones)
        if zone.startswith(_REGIONS)
    }
    return countries | cities | {_normalize_name(zone): [zone] for zone in zones} | _load_aliases()


def _read_tzdata_table(file_name: str) -> list[list[str]]:
    lines = files("tzdata.zoneinfo").joinpath(file_name).read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]
