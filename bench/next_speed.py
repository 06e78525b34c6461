"""Next-word CPU time against pressagio and nltk.lm, and the cost of a keystroke by draft length."""

import configparser
import re
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pressagio
import pressagio.callback
import pressagio.dbconnector
import pressagio.tokenizer
from nltk.lm import StupidBackoff
from nltk.lm.preprocessing import padded_everygram_pipeline

from bench.next_data import WORD, read_messages, sample_positions
from bench.timing import measure_milliseconds_per_item, parse_data_directory, print_table
from models.features import NEXT
from nlp.next.completions import build_draft_queries, rank_completions
from nlp.next.types import SUGGESTION_COUNT, Engine, NextQuery

type Suggest = Callable[[str], object]

DRAFT_COUNT, NLTK_DRAFT_COUNT, ROUND_COUNT = 200, 10, 3


def train_pressagio(texts: list[str], directory: Path) -> Suggest:
    """Build its smoothed trigram model in an indexed SQLite file, as its documentation does."""
    corpus, database = directory / "corpus.txt", str(directory / "ngrams.sqlite")
    corpus.write_text("\n".join(texts), "utf-8")
    for order in (1, 2, 3):
        ngrams = pressagio.tokenizer.forward_tokenize_file(str(corpus), order, lowercase=True)
        pressagio.dbconnector.insert_ngram_map_sqlite(ngrams, order, database, create_index=True)
    config = configparser.ConfigParser()
    config.read_dict(
        {
            "Database": {"class": "SqliteDatabaseConnector", "database": database},
            "PredictorRegistry": {"predictors": "Ngrams"},
            "Ngrams": {
                "predictor_class": "SmoothedNgramPredictor",
                "deltas": "0.01 0.1 0.89",
                "learn": False,
            },
            "ContextTracker": {"lowercase_mode": True},
            "Selector": {"suggestions": SUGGESTION_COUNT},
        }
    )
    callback = pressagio.callback.Callback()
    predictor = pressagio.Pressagio(callback, config)

    def suggest_words(draft: str) -> object:
        # An apostrophe breaks its SQL, and a leading non-letter causes an infinite loop.
        callback.stream = re.sub(r"^[^A-Za-z]+|'", "", draft)
        return predictor.predict()

    return suggest_words


def train_nltk(texts: list[str]) -> Suggest:
    """nltk.lm has no top-k method, so the returned function scores the whole vocabulary."""
    model = StupidBackoff(order=4)
    model.fit(*padded_everygram_pipeline(4, [WORD.findall(text.lower()) for text in texts]))

    def suggest_words(draft: str) -> object:
        context = ["<s>"] * 3 + WORD.findall(draft.lower())
        return sorted(model.vocab, key=partial(model.score, context=context[-3:]))[-SUGGESTION_COUNT:]

    return suggest_words


def main() -> None:
    data_directory = parse_data_directory(__doc__)
    model, texts = NEXT.load_model(), read_messages(data_directory, "reddit", "train")
    dev_texts = read_messages(data_directory, "reddit")
    drafts = [draft for draft, _ in sample_positions(dev_texts, DRAFT_COUNT)]
    with tempfile.TemporaryDirectory() as directory:
        competitors: dict[str, tuple[Suggest, list[str]]] = {
            "Pizzabot": (lambda draft: model.predict([NextQuery(draft)]), drafts),
            "Pizzabot, backoff": (
                lambda draft: model.predict([NextQuery(draft, engine=Engine.BACKOFF)]),
                drafts,
            ),
            "pressagio": (train_pressagio(texts, Path(directory)), drafts),
            "nltk.lm": (train_nltk(texts), drafts[:NLTK_DRAFT_COUNT]),
        }
        rounds = [
            [measure_milliseconds_per_item(*competitor, repeats=1) for competitor in competitors.values()]
            for _ in range(ROUND_COUNT)
        ]
    costs = [min(times) for times in zip(*rounds, strict=True)]
    rows = [
        (name, cost, round(1000 / cost), cost / costs[0])
        for name, cost in zip(competitors, costs, strict=True)
    ]
    print_table(("", "ms each", "a second", "times Pizzabot's cost"), rows)

    def handle_keystroke(text: str) -> object:
        return rank_completions(text, model.predict(build_draft_queries(text)))

    long_text = " ".join(dev_texts).replace("\n", " ")
    ends = range(60_000, 60_100)
    by_length = [
        (
            f"{length:,}",
            measure_milliseconds_per_item(handle_keystroke, [long_text[end - length : end] for end in ends]),
        )
        for length in (30, 150, 600, 6_000, 60_000)
    ]
    print_table(("characters typed", "ms a keystroke, both queries"), by_length)


if __name__ == "__main__":
    main()
