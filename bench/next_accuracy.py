"""Top-k accuracy of each next-word engine, and the keystroke savings rate."""

import random
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from bench.next_data import DEV_SETS, WORD, read_messages, sample_positions
from bench.timing import parse_data_directory, print_table
from models.feature import Model
from models.features import NEXT
from nlp.next.tokens import normalize_word
from nlp.next.types import Engine, NextQuery, NextWords

POSITION_COUNT, SIMULATED_MESSAGE_COUNT = 2000, 100

type NextModel = Model[NextQuery, NextWords]


def suggest_words(model: NextModel, query: NextQuery) -> list[str]:
    """Return the normalized insertable words."""
    return [normalize_word(suggestion.word) for suggestion in model.predict([query])[0].insertable]


def compute_accuracy(model: NextModel, positions: Sequence[tuple[str, str]], engine: Engine) -> list[float]:
    """Return top-1, top-5, and top-5 accuracy given the first letter."""
    predictions = [
        (normalize_word(word), suggest_words(model, NextQuery(draft, engine=engine)))
        for draft, word in positions
    ]
    prefix_hits = [
        normalize_word(word) in suggest_words(model, NextQuery(draft + word[0], True, engine))
        for draft, word in positions
        if len(word) > 1
    ]
    return [*(fmean(word in words[:k] for word, words in predictions) for k in (1, 5)), fmean(prefix_hits)]


def count_saved_keystrokes(model: NextModel, text: str) -> int:
    """Simulate selecting each word as soon as it is suggested. A selection also types a space."""
    saved = 0
    for word in WORD.finditer(text):
        for cursor in range(word.start(), word.end()):
            if normalize_word(word[0]) in suggest_words(
                model, NextQuery(text[:cursor], complete=cursor > word.start())
            ):
                saved += word.end() - cursor - 1 + text.startswith(" ", word.end())
                break
    return saved


def main(data_directory: Path) -> None:
    model, rows = NEXT.load_model(), []
    for name in DEV_SETS:
        texts = read_messages(data_directory, name)
        sampled_texts = random.Random(0).sample(texts, SIMULATED_MESSAGE_COUNT)
        saved = sum(count_saved_keystrokes(model, text) for text in sampled_texts) / sum(
            map(len, sampled_texts)
        )
        for engine in Engine:
            metrics = [
                f"{value:.3f}"
                for value in compute_accuracy(model, sample_positions(texts, POSITION_COUNT), engine)
            ]
            rows.append((name, engine, *metrics, f"{saved:.1%}" if engine is Engine.MIXED else ""))
    print_table(("set", "engine", "first", "among five", "after one letter", "keystrokes saved"), rows)


if __name__ == "__main__":
    main(parse_data_directory(__doc__))
