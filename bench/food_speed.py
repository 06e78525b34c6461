"""CPU time of the whole food analysis beside `dateparser.search_dates`, and its growth with text length."""

from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import Path

from dateparser.search import search_dates

from bench.timing import measure_milliseconds_per_item, parse_data_directory, print_table
from common.files import read_records
from models.features import FOOD
from nlp.food.types import FoodQuery

SENT_AT = datetime(2027, 3, 3, 10)
ROW_COUNTS = {
    "nextword/chitchat": 1000,
    "food/sms_negatives": 1000,
    "food/mit": 100,
    "food/rutgers": 100,
    "food/cmu_seminars": 100,
}
TEXT_LENGTHS = (6_000, 60_000)


def main(data_directory: Path) -> None:
    model = FOOD.load_model()

    def analyze_text(text: str) -> object:
        return model.predict([FoodQuery(text, SENT_AT)])

    search_text = partial(search_dates, languages=["en"], settings={"RELATIVE_BASE": SENT_AT})
    table = []
    for name, row_count in ROW_COUNTS.items():
        texts = [
            row["text"] for row in islice(read_records(data_directory / f"{name}.train.jsonl.gz"), row_count)
        ]
        milliseconds = measure_milliseconds_per_item(analyze_text, texts)
        peer_milliseconds = measure_milliseconds_per_item(search_text, texts)
        table.append((name, milliseconds, peer_milliseconds, peer_milliseconds / milliseconds))
    print_table(("ms a text", "Pizzabot", "search_dates", "ratio"), table)

    repeated_units = {
        "announcements": "\n\n".join(texts),
        "digits": "1",
        "colons": ":",
        "spaces": " ",
        "times": "5pm 3/8 ",
        "offers": "free vegan pizza, no nuts, every Monday at 5 in Room 4\n",
    }
    scaling_table = []
    for name, unit in repeated_units.items():
        long_texts = ((unit * (length // len(unit) + 1))[:length] for length in TEXT_LENGTHS)
        scaling_table.append(
            (name, *(measure_milliseconds_per_item(analyze_text, [text]) for text in long_texts))
        )
    print_table(("ms", *(f"{length:,} characters" for length in TEXT_LENGTHS)), scaling_table)


if __name__ == "__main__":
    main(parse_data_directory(__doc__))
