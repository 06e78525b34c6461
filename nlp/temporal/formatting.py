"""Describes a recurrence rule in English."""

import calendar
from datetime import tzinfo

from dateutil.parser import isoparse

from nlp.temporal.values import WEEKDAY_CODES, WORKING_DAYS

_UNITS = {"DAILY": "day", "WEEKLY": "week", "MONTHLY": "month", "YEARLY": "year"}
_ORDINALS = {"1": "first", "2": "second", "3": "third", "4": "fourth", "5": "fifth", "-1": "last"}


def format_rrule(rrule: str, zone: tzinfo | None) -> str:
    """Return a phrase such as "every other Saturday until March 19, 2027". `UNTIL` is converted to `zone`.

    For a rule that the parser produced, `parse_schedule` parses the phrase back to the same rule.
    """
    fields = dict(field.partition("=")[::2] for field in rrule.upper().split(";"))
    interval, unit = int(fields.get("INTERVAL", 1)), _UNITS.get(fields["FREQ"], "period")
    days = [day.lstrip("+") for day in fields.get("BYDAY", "").split(",") if day]
    weekdays = tuple(sorted({WEEKDAY_CODES.index(day[-2:]) for day in days}))
    names = _join_words([calendar.day_name[weekday] for weekday in weekdays])
    ordinals = list(dict.fromkeys(_ORDINALS[day[:-2]] for day in days if day[:-2] in _ORDINALS))
    period = (
        f"every {unit}"
        if interval == 1
        else f"every other {unit}"
        if interval == 2
        else f"every {interval} {unit}s"
    )
    if ordinals:
        pattern = f"the {_join_words(ordinals)} {names} of {period}"
    elif weekdays and unit == "week" and interval <= 2:
        pattern = period.replace("week", "weekday" if weekdays == WORKING_DAYS and interval == 1 else names)
    else:
        pattern = f"{period} on {names}" if weekdays else period
    if "UNTIL" in fields:
        until = isoparse(fields["UNTIL"])
        until = until.astimezone(zone) if until.tzinfo else until
        return f"{pattern} until {until:%B} {until.day}, {until.year}"
    return f"{pattern}, {fields['COUNT']} times" if "COUNT" in fields else pattern


def _join_words(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
