"""Sentiment accuracy and speed against VADER and DistilBERT; emotion, calibration and highlight metrics."""

import random
from collections.abc import Callable, Iterator
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sklearn.metrics import f1_score, recall_score
from transformers import pipeline
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from bench.timing import measure_cpu_seconds, parse_data_directory, print_table
from common.files import read_records
from models.features import SENTIMENT
from models.sentiment.load import SentimentEngines, load_model
from nlp.sentiment.model import SentimentModel
from nlp.sentiment.types import Engine, Label, Sentiment, SentimentQuery

type Rows = list[dict[str, Any]]

PEER_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
ROUND_COUNT = 5
BATCH_SIZE = 32


def measure_throughput(engines: SentimentEngines, messages: list[str]) -> Iterator[tuple[Any, ...]]:
    """Yield CPU milliseconds per message on one thread. Rounds interleave the workloads."""
    torch.set_num_threads(1)
    peer = pipeline("sentiment-analysis", PEER_MODEL, device="cpu")
    workloads: dict[str, Callable[[], object]] = {
        "DistilBERT pipeline, one message a call": lambda: [peer(text) for text in messages],
        "DistilBERT pipeline, sorted batches": lambda: peer(sorted(messages, key=len), batch_size=BATCH_SIZE),
        "Pizzabot, one message a call": lambda: [
            engines.predict([SentimentQuery(text)]) for text in messages
        ],
        "Pizzabot, with the breakdown": lambda: [
            engines.predict([SentimentQuery(text, breakdown=True)]) for text in messages
        ],
        "Pizzabot, batches": lambda: [
            engines.predict(batch)
            for batch in batched(map(SentimentQuery, messages), BATCH_SIZE, strict=False)
        ],
    }
    rounds = [[measure_cpu_seconds(workload) for workload in workloads.values()] for _ in range(ROUND_COUNT)]
    durations = (1000 * np.min(rounds, axis=0) / len(messages)).tolist()
    for name, duration in zip(workloads, durations, strict=True):
        yield name, duration, durations[0] / duration


def measure_scaling(engines: SentimentEngines, prose: str) -> Iterator[tuple[Any, ...]]:
    """Yield CPU milliseconds for 2,000 and 20,000 characters."""

    def measure_query(text: str, engine: Engine, *, breakdown: bool) -> float:
        query = SentimentQuery(text, engine, breakdown=breakdown)
        return 1000 * measure_cpu_seconds(lambda: engines.predict([query]), 2)

    emoji = "😭🎉" * 10_000
    for name, text, engine, breakdown in (
        ("model on prose", prose, Engine.MODEL, False),
        ("model on prose, with the breakdown", prose, Engine.MODEL, True),
        ("model on emoji", emoji, Engine.MODEL, True),
        ("vader on prose", prose, Engine.VADER, True),
        ("vader on emoji", emoji, Engine.VADER, True),
    ):
        yield name, *(measure_query(text[:length], engine, breakdown=breakdown) for length in (2000, 20_000))
    library = SentimentIntensityAnalyzer()
    yield (
        "vaderSentiment on emoji",
        1000 * measure_cpu_seconds(lambda: library.polarity_scores(emoji[:2000])),
        "not run",
    )


def measure_accuracy(engines: SentimentEngines, datasets: dict[str, Rows]) -> Iterator[tuple[str, ...]]:
    """Yield each dataset's metric for the model and for VADER."""
    for name, rows in datasets.items():
        metric = recall_score if name == "tweeteval" else f1_score
        true_labels, values = [row["label"] for row in rows], []
        for engine in (Engine.MODEL, Engine.VADER):
            results = engines.predict([SentimentQuery(row["text"], engine) for row in rows])
            values.append(
                f"{metric(true_labels, [result.label.value for result in results], average='macro'):.3f}"
            )
        yield name, *values


def compute_emotion_f1(model: SentimentModel, rows: Rows) -> float:
    """Return the macro F1 over the GoEmotions labels."""
    head = model.emotion_head
    probabilities = head.predict_probabilities(model.encoder.embed_texts([row["text"] for row in rows]))
    true_labels = [[name in row["emotions"] for name in head.names] for row in rows]
    return float(f1_score(true_labels, probabilities >= head.threshold, average="macro"))


def compute_calibration_error(model: SentimentModel, rows: Rows) -> float:
    """Return the expected calibration error of the top probability, over ten bins."""
    vectors = model.encoder.embed_texts([row["text"] for row in rows])
    probabilities = model.sentiment_head.predict_probabilities(vectors)
    is_correct = probabilities.argmax(axis=1) == [list(Label).index(row["label"]) for row in rows]
    confidences = probabilities.max(axis=1)
    return float(abs(np.bincount((10 * confidences).astype(int), confidences - is_correct)).sum() / len(rows))


def measure_flip_rates(engines: SentimentEngines, texts: list[str]) -> list[float]:
    """Return how often the label changes without the highlighted words, and without as many random words."""

    def score_text(text: str) -> Sentiment:
        return engines.predict([SentimentQuery(text)])[0]

    rng = random.Random(0)
    flips = []
    for text in texts:
        if (result := score_text(text)).highlights:
            offsets = [
                0,
                *(offset for span in result.highlights for offset in (span.start, span.end)),
                len(text),
            ]
            ablated = " ".join(text[start:end] for start, end in batched(offsets, 2, strict=True))
            words = text.split()
            removed_count = sum(len(span.extract_text(text).split()) for span in result.highlights)
            kept_indices = sorted(rng.sample(range(len(words)), max(0, len(words) - removed_count)))
            control = " ".join(words[index] for index in kept_indices)
            flips.append([score_text(variant).label is not result.label for variant in (ablated, control)])
    return list(np.mean(flips, axis=0))


def main(data_directory: Path) -> None:
    """Print every table, measured on the dev splits in `data_directory`."""
    engines = load_model(SENTIMENT.get_shipped_weights())
    datasets = {
        name: list(read_records(data_directory / "sentiment" / f"{name}.dev.jsonl.gz"))
        for name in ("goemotions", "tweeteval", "tse", "dynasent_r2")
    }
    messages = [row["text"] for row in datasets["goemotions"]]
    print_table(
        ["Macro F1; recall for tweeteval", "Pizzabot", "VADER"], list(measure_accuracy(engines, datasets))
    )
    print_table(
        ["Per message", "ms", "Times the peer's rate"], list(measure_throughput(engines, messages[:160]))
    )
    print_table(
        ["Long text, ms", "2,000 characters", "20,000"], list(measure_scaling(engines, " ".join(messages)))
    )
    highlight_flip_rate, random_flip_rate = measure_flip_rates(engines, messages[:1000])
    metrics = {
        "Emotions, macro F1": compute_emotion_f1(engines.model, datasets["goemotions"]),
        **{
            f"Calibration error, {name}": compute_calibration_error(engines.model, rows[:2000])
            for name, rows in datasets.items()
        },
        "Label flips without highlighted words": highlight_flip_rate,
        "Label flips without random words": random_flip_rate,
    }
    print_table(["Metric", "Value"], [(name, f"{value:.3f}") for name, value in metrics.items()])


if __name__ == "__main__":
    main(parse_data_directory(__doc__))
