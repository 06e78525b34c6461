"""Serializes listings as iCalendar."""

from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from icalendar import Alarm, Calendar, Event, Timezone, vRecur

from nlp.temporal.types import Timing
from services.board.details import EventDetails
from services.board.listing import Listing
from services.board.recurrence import MAX_HORIZON

_REFRESH_INTERVAL = timedelta(minutes=15)


def build_calendar(listings: Iterable[Listing], feed_name: str | None = None) -> bytes:
    """Return a feed to subscribe to if `feed_name` is given, else a file to import, with alarms."""
    calendar = Calendar()
    calendar.add("prodid", "-//Pizzabot//Free food//EN")
    calendar.add("version", "2.0")
    if feed_name:
        calendar.add("name", feed_name)
        calendar.add("x-wr-calname", feed_name)
        calendar.add("refresh-interval", _REFRESH_INTERVAL, parameters={"VALUE": "DURATION"})
    listings, today = list(listings), date.today()
    for listing in listings:
        for event, details in _iter_components(listing):
            if not feed_name:  # an alarm for every event of a feed would be unsolicited
                event.add_component(_build_alarm(details))
            calendar.add_component(event)
    first_date = min([today, *(listing.details.start.date() for listing in listings)]) - timedelta(days=2)
    last_date = max([today, *(listing.details.final_end.date() for listing in listings)]) + timedelta(days=2)
    calendar.add_missing_timezones(first_date, last_date)
    if not calendar.subcomponents:  # RFC 5545 requires at least one component
        calendar.add_component(Timezone.from_tzid("Etc/UTC", first_date=first_date, last_date=last_date))
    return bytes(calendar.to_ical())


def _iter_components(listing: Listing) -> Iterator[tuple[Event, EventDetails]]:
    """Yield the listing's event, followed by one for each moved occurrence of a series."""
    details, recurrence = listing.details, listing.details.recurrence
    zone = ZoneInfo(recurrence.time_zone) if recurrence else UTC
    event = _build_event(listing, details, zone)
    if recurrence is None:
        yield event, details
        return
    starts = {start.date(): start for start in recurrence.list_starts(details.start)}
    rule = vRecur.from_ical(recurrence.rule)
    rule.pop("COUNT", None)
    rule["UNTIL"] = [_convert_time(max(starts.values()), details, UTC)]
    event.add("rrule", rule)
    overrides = [override for override in recurrence.overrides if override.day in starts]
    for override in overrides:
        if override.is_skipped:
            event.add("exdate", _convert_time(starts[override.day], details, zone))
    yield event, details
    moved_days = {override.day for override in overrides if not override.is_skipped}
    for day, occurrence in details.iter_occurrences(details.start - MAX_HORIZON) if moved_days else ():
        if day in moved_days:
            moved_event = _build_event(listing, occurrence, zone)
            moved_event.add("recurrence-id", _convert_time(starts[day], details, zone))
            yield moved_event, occurrence


def _build_event(listing: Listing, details: EventDetails, zone: tzinfo) -> Event:
    event = Event()
    event.add("uid", f"{listing.id}@pizzabot")
    event.add("dtstamp", datetime.now(UTC))
    event.add("summary", details.full_title)
    event.add("dtstart", _convert_time(details.start, details, zone))
    event.add("dtend", _convert_time(details.end, details, zone))
    event.add("transp", "TRANSPARENT")  # does not mark the subscriber as busy
    if details.location:
        event.add("location", details.location)
    if details.diet:
        event.add("description", details.diet_statement)
    if listing.origin.link:
        event.add("url", listing.origin.link)
    return event


def _build_alarm(details: EventDetails) -> Alarm:
    alarm = Alarm()
    alarm.add("action", "DISPLAY")
    alarm.add("description", details.full_title)
    alarm.add("trigger", details.reminder_time - details.start)
    return alarm


def _convert_time(value: datetime, details: EventDetails, zone: tzinfo) -> date | datetime:
    return value.date() if details.timing is Timing.ALL_DAY else value.astimezone(zone)
