"""Measures how often a rendered poster gives exactly its free-food events, with and without box ordering."""

import resource
import time
from datetime import UTC, datetime

from bench.timing import print_table
from models.features import FOOD
from models.ocr import detect_text_boxes
from nlp.food.types import FoodQuery
from nlp.text.reading_order import format_in_reading_order
from tests.support.posters import SINGLE_EVENT, TWO_COLUMNS, encode_png, render_poster, simulate_photo

type Line = tuple[int, int, int, str]  # center x, center y, font size and text

SENT_AT = datetime(2027, 3, 1, 9, tzinfo=UTC)


def make_column(x: int, y: int, step: int, texts: str, size: int = 30) -> list[Line]:
    """Return one line for each "|"-separated part of `texts`, `step` pixels apart."""
    return [(x, y + step * index, size, text) for index, text in enumerate(texts.split("|"))]


# Each poster's lines, and its expected events as "day hour:minute food location", in March.
POSTERS = {
    "centered": (SINGLE_EVENT, ["02 18:30 pizza Maple Hall 204"]),
    "two columns": (TWO_COLUMNS, ["08 17:00 tacos Room 12", "09 09:00 bagels Elm Hall"]),
    "stacked headline": (
        make_column(450, 200, 170, "FREE|PIZZA", 170)
        + make_column(450, 600, 90, "THURSDAY, MARCH 4|6:00 PM - 8:00 PM|ENGINEERING HALL 110", 48),
        ["04 18:00 pizza Engineering Hall 110"],
    ),
    "labels": (
        make_column(140, 300, 110, "WHAT|WHEN|WHERE", 40)
        + make_column(560, 300, 110, "Free donuts|Friday, March 5 at 3pm|Room 210", 38),
        ["05 15:00 donuts Room 210"],
    ),
    "schedule": (
        make_column(130, 300, 100, "Mon Mar 8|Tue Mar 9")
        + make_column(330, 300, 100, "12pm|1pm")
        + make_column(530, 300, 100, "Free pizza|Free sushi")
        + make_column(760, 300, 100, "Room 101|Oak Hall"),
        ["08 12:00 pizza Room 101", "09 13:00 sushi Oak Hall"],
    ),
    "agenda": (
        make_column(140, 340, 260, "MAR 15|MAR 17", 44)
        + make_column(560, 290, 50, "Late Breakfast|Free pancakes at 9pm|Room 9")
        + make_column(560, 550, 50, "Sundae Social|Free ice cream at 4pm|Room 18"),
        ["15 21:00 pancakes Room 9", "17 16:00 ice cream Room 18"],
    ),
    "sidebar": (
        make_column(
            280, 300, 44, "Join us for a panel with alumni.|Free sandwiches will|be provided for all."
        )
        + make_column(720, 290, 56, "March 11|5:30 PM|Bell Hall 20"),
        ["11 17:30 sandwiches Bell Hall 20"],
    ),
    "three columns": (
        make_column(150, 300, 56, "Chess Club|March 3|4:00 PM|Room 1|Free cookies")
        + make_column(450, 300, 56, "Film Society|March 4|7:00 PM|Room 22|Free popcorn")
        + make_column(750, 300, 56, "Hiking Club|March 6|10:00 AM|Room 33|Free bagels"),
        ["03 16:00 cookies Room 1", "04 19:00 popcorn Room 22", "06 10:00 bagels Room 33"],
    ),
    "grid": (
        make_column(230, 240, 48, "Movie Night|March 5, 8pm|Room 5|Free popcorn")
        + make_column(670, 240, 48, "Resume Clinic|March 9, 2pm|Room 6|Bring a laptop")
        + make_column(230, 570, 48, "Spring Social|March 16, 6pm|Room 7|Free tacos")
        + make_column(670, 570, 48, "Game Day|March 20, 1pm|Room 8|Free pizza"),
        ["05 20:00 popcorn Room 5", "16 18:00 tacos Room 7", "20 13:00 pizza Room 8"],
    ),
    "sale": (make_column(450, 200, 140, "BAKE SALE|Cupcakes $2|Friday 11am - 2pm|Main Lobby", 50), []),
}


def main() -> None:
    model = FOOD.load_model()

    def is_correct(text: str, expected_events: list[str]) -> bool:
        query = FoodQuery(text, SENT_AT)
        events = [
            f"{event.start:%d %H:%M} {' '.join(event.get_foods(query))} {event.get_location(query)}".lower()
            if event.start
            else ""
            for event in model.predict([query])[0].events
            if event.free_food
        ]
        return sorted(events) == [expected.lower() for expected in expected_events]

    rows, seconds = [], []
    for index, (name, (lines, expected_events)) in enumerate(POSTERS.items()):
        poster = render_poster(lines, height=1200)
        for kind, image in (
            ("PNG", encode_png(poster)),
            ("photo", simulate_photo(poster, (-7, 4, 9)[index % 3])),
        ):
            start_time = time.process_time()
            boxes = detect_text_boxes(image)
            seconds.append(time.process_time() - start_time)
            texts = (format_in_reading_order(boxes), "\n".join(box.text for box in boxes))
            rows.append((name, kind, *(is_correct(text, expected_events) for text in texts)))
    totals = ("all", len(rows), *(sum(row[column] for row in rows) for column in (2, 3)))
    print_table(("layout", "image", "correct", "correct in RapidOCR's order"), [*rows, totals])
    peak_megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    print(f"{sum(seconds) / len(seconds):.1f} CPU seconds per image; peak {peak_megabytes} MiB")


if __name__ == "__main__":
    main()
