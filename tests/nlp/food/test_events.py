from datetime import UTC, datetime, timedelta

import pytest

from nlp.food.types import CalendarEntry, ConfirmationReason, Engine, FoodQuery
from nlp.temporal.types import Schedule, Timing

NEWSLETTER = """This week in the department

Monday 15 March, 4pm, Elm Hall 210: careers panel. Samosas and ice cream will be provided.

Tuesday 16 March, 2pm, Room 18: workshop on version control. Bring a laptop.

Thursday 18 March, noon, Birch Lounge: welcome mixer, with free burritos."""


def test_newsletter_events_are_classified_separately(analyze_text):
    first, second, third = analyze_text(NEWSLETTER).events
    assert [event.free_food for event in (first, second, third)] == [True, False, True]
    assert [food.extract_text(NEWSLETTER) for food in first.foods] == ["Samosas", "ice cream"]
    assert (first.location.extract_text(NEWSLETTER), third.location.extract_text(NEWSLETTER)) == (
        "Elm Hall 210",
        "Birch Lounge",
    )
    assert (first.start.day, third.start.day, third.start.hour) == (15, 18, 12)


def test_two_mentions_of_one_event_are_merged(analyze_text):
    (event,) = analyze_text(
        "Quiz night is on Friday! Come to Elm Hall on March 12 at 7pm for free nachos."
    ).events
    assert (event.start.day, event.start.hour, event.free_food) == (12, 19, True)


@pytest.mark.parametrize(
    "text",
    [
        "Samosa sale outside Elm Hall at noon, $2 each",
        "Pancake fundraiser on Friday for the rowing team, tickets at the door",
        "Drop tins for the food drive in the lobby by Friday",
        "Potluck tomorrow at 6, everyone bring a dish",
        "The cafe does gluten-free muffins now",
        "Feel free to eat your lunch during the talk at noon",
        "does anybody know if there will be free tacos tonight?",
        "remember the free waffles they had last spring",
        "Pirate themed dinner on Friday at 6 in South Dining Hall",
        "Lecture on urban food access, Friday at 4 in Elm Hall",
        "Workshop at 1pm in Room 18, no food provided",
    ],
)
def test_non_offer_is_not_classified_as_free_food(analyze_text, text):
    assert not analyze_text(text).free_food


@pytest.mark.parametrize(
    ("text", "expected_location"),
    [
        ("Quiz on Friday at 7 in Elm Hall, wings are on the house", "Elm Hall"),
        ("Lunch's on me at noon by the boathouse", "boathouse"),
        ("Mixer at 6 in Room 18, subs provided", "Room 18"),
        ("extra burritos in the physics library rn come grab one", "physics library"),
    ],
)
def test_offer_without_the_word_free_is_detected(analyze_text, text, expected_location):
    (event,) = analyze_text(text).events
    assert (event.free_food, event.location.extract_text(text)) == (True, expected_location)


def test_awkwardness_reports_contributing_phrases(analyze_text):
    closed = "Thesis defence at 2pm in Room 18, members only, RSVP required. Lunch provided."
    (awkward,), (easy,) = (
        analyze_text(closed).events,
        analyze_text("Spare cupcakes in Room 18, help yourself").events,
    )
    assert easy.awkwardness < 0.3 < 0.7 < awkward.awkwardness
    assert "members only" in [span.extract_text(closed) for span in awkward.awkward_words]


def test_naive_bayes_engine_gives_separate_probability(analyze_text):
    text = "leftover pizza in the lounge"
    assert analyze_text(text, engine=Engine.NAIVE_BAYES).probability not in (
        analyze_text(text).probability,
        0.5,
    )
    assert not analyze_text("lol ok, i will call you later", engine=Engine.NAIVE_BAYES).free_food


def get_offer(analyze_text, text, **options):
    (event,) = [event for event in analyze_text(text, **options).events if event.free_food]
    return event, FoodQuery(text, event.start, **options)


@pytest.mark.parametrize(
    ("statement", "expected_diet"),
    [
        ("vegan and gluten-free options", ["vegan", "gluten-free"]),
        ("gluten and dairy free", ["gluten-free", "dairy-free"]),
        ("no eggs, dairy or nuts", ["dairy-free", "nut-free"]),
        ("may contain traces of peanuts", ["contains-nuts"]),
        ("some are nut-free, some contain nuts", ["contains-nuts"]),
        ("no beef, no pork", []),
        ("not nut-free", []),
        ("no vegan, halal or kosher options", []),
        ("the vegan ones ran out", []),
        ("tell us if you need halal", []),
        ("no nuts please", []),
        ("peanut-free", []),
        ("hosted by the Vegan Society", []),
    ],
)
def test_diet_is_reported_only_if_stated(analyze_text, statement, expected_diet):
    event, query = get_offer(analyze_text, f"Free muffins at 3pm in Room 18, {statement}")
    assert (list(event.diet), event.get_foods(query)) == (expected_diet, ["muffins"])


@pytest.mark.parametrize(
    ("text", "expected_foods"),
    [
        ("🥯 Bagel break! Free bagels and juice at 3pm in Room 18", ["bagels", "juice"]),
        ("Salsa Night at 8pm in Room 18 with free churros", ["churros"]),
        ("Free curry instead of pizza at 6pm in Room 18", ["curry"]),
        ("Free food at 6pm in Room 18. Dinner is lasagna and salad.", ["lasagna", "salad"]),
    ],
)
def test_foods_omit_duplicates_emoji_and_negated_foods(analyze_text, text, expected_foods):
    event, query = get_offer(analyze_text, text)
    assert event.get_foods(query) == expected_foods


def test_title_supplies_name_and_time(analyze_text):
    event, query = get_offer(analyze_text, "Elm Hall 210, free nachos", title="Winter Quiz, Friday 7pm")
    assert (event.get_name(query), event.get_location(query)) == ("Winter Quiz", "Elm Hall 210")
    assert (event.start.day, event.start.hour) == (12, 19)


def test_poster_lines_form_one_event(analyze_text):
    event, query = get_offer(
        analyze_text, "CHESS CLUB\nFREE TACOS\nMARCH 18\n6-8 PM\nELM HALL 210\nALL WELCOME"
    )
    assert (event.get_name(query), event.get_location(query), event.start.day) == (
        "CHESS CLUB",
        "ELM HALL 210",
        18,
    )


def test_calendar_entry_overrides_times_in_text(analyze_text):
    start = datetime(2027, 4, 2, 12, tzinfo=UTC)
    entry = CalendarEntry(Schedule(start, start + timedelta(hours=1), Timing.STATED, True, False), "The Snug")
    event, query = get_offer(
        analyze_text, "Free lunch. Doors 11:45 in Room 1, again Friday 5pm", calendar_entry=entry
    )
    assert (event.start, event.get_location(query)) == (start, "The Snug")


@pytest.mark.parametrize(
    "text",
    [
        "Free tacos the Friday after spring break at 5pm in Room 18",
        "Free tacos Thursday, March 12 at 5pm in Room 18",
        "Free tacos at 7am in Room 18",
        "Free tacos on Halloween in Room 18",
        "Exams are next week. Free tacos Friday at 5pm in Room 18",
    ],
)
def test_ambiguous_time_needs_confirmation(analyze_text, text):
    event, _ = get_offer(analyze_text, text)
    assert event.confirmation_reasons == (ConfirmationReason.AMBIGUOUS_TIME,)
