"""The completion listener's trigger rates on dev messages. Exits with 1 if one is out of bounds."""

import random
import sys
from pathlib import Path
from statistics import fmean

from bench.next_data import DEV_SETS, find_predictable_words, read_messages
from bench.timing import parse_data_directory, print_table
from models.features import NEXT
from nlp.next.incomplete import find_incomplete_sentence
from nlp.next.types import NextQuery

MAX_UNMODIFIED_RATE, MIN_TRUNCATED_RATE, MAX_MEAN_FINISHED_RATE = 0.01, 0.69, 0.021
HELD_OUT_SETS = ("casino", "selfdialogue")  # The threshold was selected on `DEV_SETS`.
SAMPLE_SIZE = 600


def truncate_messages(texts: list[str]) -> list[str]:
    """Cut each text after a random word, the second or later, and append an ellipsis."""
    rng, truncated = random.Random(0), []
    for text in texts:
        ends = [word.start() - 1 for word in find_predictable_words(text)[1:]]
        if prefixes := [text[:end] for end in ends if text[end - 1].isalpha()]:
            truncated.append(rng.choice(prefixes) + "...")
    return truncated


def append_ellipses(texts: list[str]) -> list[str]:
    """Return the texts that end in a word and a period, with an ellipsis in place of the period."""
    return [text + ".." for text in texts if text.endswith(".") and text[-2:-1].isalpha()]


def main(data_directory: Path) -> int:
    model, rows, passed = NEXT.load_model(), [], True

    def should_offer(message: str) -> bool:
        sentence = find_incomplete_sentence(message)
        return sentence is not None and sentence.is_incomplete(model.predict([NextQuery(sentence.text)])[0])

    finished_rates = []
    for name in (*DEV_SETS, *HELD_OUT_SETS):
        texts = read_messages(data_directory, name)
        groups = (texts, truncate_messages(texts)[:SAMPLE_SIZE], append_ellipses(texts)[:SAMPLE_SIZE])
        unmodified, truncated, finished = (fmean(map(should_offer, group)) for group in groups)
        rows.append((name, f"{unmodified:.2%} of {len(texts):,}", f"{truncated:.1%}", f"{finished:.1%}"))
        if name in DEV_SETS:
            finished_rates.append(finished)
            passed &= unmodified < MAX_UNMODIFIED_RATE and truncated >= MIN_TRUNCATED_RATE
    print_table(("set", "whole messages", "cut short, with dots", "finished, with dots"), rows)
    return 0 if passed and fmean(finished_rates) <= MAX_MEAN_FINISHED_RATE else 1


if __name__ == "__main__":
    sys.exit(main(parse_data_directory(__doc__)))
