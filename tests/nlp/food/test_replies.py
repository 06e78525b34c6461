from datetime import UTC, date, datetime, timedelta

import pytest

from nlp.food.replies import ListedEvent, ReplyKind, parse_reply
from nlp.temporal.types import Schedule, Timing

SENT_AT = datetime(2027, 1, 11, 10, tzinfo=UTC)  # A Monday.


def create_event(day, hour, name=None, location=None, foods=(), rrule=None):
    start = datetime(2027, 1, day, hour, tzinfo=UTC)
    schedule = Schedule(start, start + timedelta(hours=1), Timing.STATED, True, True, rrule)
    return ListedEvent(schedule, name, location, foods)


QUIZ = create_event(14, 18, "Quiz night", "Elm Hall 12", ("pizza",))
NEWSLETTER = [
    create_event(11, 9, "Coffee hour", "Lounge", ("bagels",)),
    create_event(12, 18, "Taco night", "Patio", ("tacos",)),
    create_event(15, 12, "Careers panel", "Room 4", ("sandwiches",)),
]


@pytest.mark.parametrize(
    "text",
    [
        "Cancelled, sorry",
        "sorry all, we have to call it off",
        "this isn't happening anymore",
        "Quiz night is off",
        "Unfortunately the event has been scrapped due to snow",
        "we won't be meeting this week",
        "no meeting Thursday, the speaker is ill",
        "Postponed until further notice",
        "the speaker is sick so we're cancelling",
        "rained out :(",
        "Thursday's quiz won't take place",
        "nvm, it fell through",
        "Due to the weather we have to cancel",
        "no quiz on Thursday, sorry",
        "we're done for the semester",
    ],
)
def test_parse_reply_detects_cancellation(text):
    reply = parse_reply(text, SENT_AT, [QUIZ])
    assert (reply.kind, reply.event_indices) == (ReplyKind.CANCELLED, (0,))


@pytest.mark.parametrize(
    "text",
    [
        "all gone",
        "pizza's gone",
        "none left, sorry",
        "just took the last slice",
        "we ran out",
        "no more pizza",
    ],
)
def test_parse_reply_detects_food_gone(text):
    assert parse_reply(text, SENT_AT, [QUIZ]).kind is ReplyKind.GONE


@pytest.mark.parametrize(
    "text",
    [
        "still on!",
        "it's not cancelled",
        "nvm it's back on",
        "pizza is gone but there's still salad",
        "going ahead as planned",
    ],
)
def test_parse_reply_detects_still_on(text):
    assert parse_reply(text, SENT_AT, [QUIZ]).kind is ReplyKind.STILL_ON


@pytest.mark.parametrize(
    "text",
    [
        "my class got cancelled so I can come!",
        "practice was cancelled, see you there",
        "I cancelled my shift for this",
        "is it cancelled?",
        "if it rains, it's cancelled",
        "hope it doesn't get cancelled",
        "last time it was cancelled",
        "Saturday's game is cancelled",
        "is it gone?",
        "almost gone",
        "my motivation is gone",
        "I've gone to these before",
        "my lab moved to 6:30 so I'll be late",
        "can we move it to Friday?",
        "I'm in the library",
        "is it in Room 204?",
        "see you at 6",
        "More pizza now in Room 5",
        "Free pizza right now in Room 5, come and get it",
        "yum",
        "I'm not going to make it",
        "cancelled " * 50,
    ],
)
def test_parse_reply_ignores_unrelated_text(text):
    assert parse_reply(text, SENT_AT, [QUIZ]).kind is ReplyKind.UNRELATED


@pytest.mark.parametrize(
    ("text", "expected_start", "expected_location"),
    [
        ("moved to room 204", None, "room 204"),
        ("We've moved from Elm Hall 12 to the Birch Lounge", None, "Birch Lounge"),
        ("room change: ENG 1200", None, "ENG 1200"),
        ("pushed to 6:30", "01-14 18:30", None),
        ("pushed back to 7", "01-14 19:00", None),
        ("moved from 6 to 7pm", "01-14 19:00", None),
        ("delayed by half an hour", "01-14 18:30", None),
        ("postponed to next Saturday", "01-23 18:00", None),
        ("postponed until Friday", "01-15 18:00", None),
        ("Jan 15, not the 14th", "01-15 18:00", None),
        ("sorry, I meant 5pm", "01-14 17:00", None),
        ("it's at 7pm", "01-14 19:00", None),
        ("starting 30 minutes late", "01-14 18:30", None),
        ("*7pm", "01-14 19:00", None),
        ("Thursday is cancelled, moved to Friday at noon in Room 9", "01-15 12:00", "Room 9"),
        ("still on, but now in Oak Hall", None, "Oak Hall"),
    ],
)
def test_parse_reply_applies_correction_and_keeps_other_fields(text, expected_start, expected_location):
    reply = parse_reply(text, SENT_AT, [QUIZ])
    assert (reply.kind, reply.event_indices, reply.location) == (
        ReplyKind.CORRECTION,
        (0,),
        expected_location,
    )
    assert (reply.schedule and f"{reply.schedule.start:%m-%d %H:%M}") == expected_start
    if reply.schedule:
        assert reply.schedule.end - reply.schedule.start == timedelta(hours=1)
        assert not reply.schedule.is_ambiguous


@pytest.mark.parametrize(
    ("text", "expected_location"),
    [
        ("Room 204", "Room 204"),
        ("oops, it's in the 3rd floor lounge", "3rd floor lounge"),
        ("forgot to say: ENG 1200", "ENG 1200"),
    ],
)
def test_parse_reply_detects_bare_location(text, expected_location):
    reply = parse_reply(text, SENT_AT, [create_event(14, 18)])
    assert (reply.kind, reply.location) == (ReplyKind.LOCATION, expected_location)


@pytest.mark.parametrize(
    ("text", "expected_indices"),
    [
        ("Tuesday's taco night is cancelled", (1,)),
        ("the careers panel is off", (2,)),
        ("Friday is cancelled", (2,)),
        ("tomorrow's is moved to 7", (1,)),
        ("all gone", ()),
        ("bagels are gone", (0,)),
        ("cancelled", ()),
        ("everything is cancelled", (0, 1, 2)),
    ],
)
def test_parse_reply_selects_named_event(text, expected_indices):
    reply = parse_reply(text, SENT_AT, NEWSLETTER)
    assert reply.kind is not ReplyKind.UNRELATED
    assert reply.event_indices == expected_indices


def test_parse_reply_applies_gone_to_event_in_progress():
    assert parse_reply("all gone", SENT_AT - timedelta(minutes=30), NEWSLETTER).event_indices == (0,)


def test_parse_reply_distinguishes_occurrence_from_series():
    series = [create_event(14, 18, rrule="FREQ=WEEKLY;BYDAY=TH")]
    occurrence = parse_reply("Jan 21 is cancelled", SENT_AT, series)
    assert (occurrence.occurrence_date, occurrence.is_whole_series) == (date(2027, 1, 21), False)
    assert parse_reply("cancelled for the rest of the semester", SENT_AT, series).is_whole_series
