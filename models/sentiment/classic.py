"""Builds the classic engines on first use.

A start-up boundary: scikit-learn is imported only by the engine that uses it.
"""

import logging
from functools import lru_cache
from pathlib import Path

from common.errors import UserError
from common.files import ReadOptions
from common.files.source import open_bytes, open_text, reset_text_position
from nlp.sentiment.lexicon import LexiconScorer
from nlp.sentiment.scoring import TextScorer
from nlp.sentiment.types import Engine, EngineSource
from nlp.sentiment.vader import VaderScorer

log = logging.getLogger(__name__)


@lru_cache(maxsize=8)
def load_classic_scorer(engine: Engine, source: EngineSource | None = None) -> TextScorer:
    """Return the cached scorer for `engine`. Raise `UserError` if `source` is missing or invalid."""
    match engine, source:
        case Engine.WORDLIST, EngineSource(path):
            return LexiconScorer(
                _read_word_list(Path(path), "positive"), _read_word_list(Path(path), "negative")
            )
        case Engine.SVM, EngineSource(path, _, columns, encoding):
            return _train_svm(Path(path), ReadOptions(*columns, encoding))
        case Engine.VADER | Engine.VADER_SENTENCES, _:
            return VaderScorer(by_sentence=engine is Engine.VADER_SENTENCES)
    raise UserError(f"The {engine} engine requires a source file, and none is configured.")


def _read_word_list(directory: Path, polarity: str) -> list[str]:
    """Read Bing Liu's format: one word per line, with comment lines that start with a semicolon."""
    paths = list(directory.glob(f"*{polarity}*.txt", case_sensitive=False))
    if len(paths) != 1:
        raise UserError(
            f"The word list directory requires one file named like {polarity}-words.txt, not {len(paths)}."
        )
    with open_bytes(paths[0]) as file:
        lines = [line.strip().lower() for line in reset_text_position(open_text(file, None))]
    if not (words := [line for line in lines if line and not line.startswith(";")]):
        raise UserError(f"{paths[0].name} contains no words.")
    return words


def _train_svm(path: Path, read_options: ReadOptions) -> TextScorer:
    from models.retraining.dataset import read_dataset
    from models.sentiment.retrain import SentimentRetrainer
    from models.weights import Weights
    from nlp.sentiment.svm import SvmScorer

    dataset = read_dataset(
        SentimentRetrainer(Weights(Path(__file__).with_name("weights"))), path, read_options
    )
    if skipped_count := sum(group.count for group in dataset.skipped):
        log.warning(
            "The SVM skipped %d training rows. `pizzabot evaluate sentiment` lists the reasons.",
            skipped_count,
        )
    return SvmScorer(
        [example.text for example in dataset.examples], [example.label for example in dataset.examples]
    )
