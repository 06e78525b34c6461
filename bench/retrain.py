"""Measures a retrain's gain on held-out rows, and its CPU time relative to encoding them."""

import json
import random
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from bench.timing import parse_data_directory, print_table
from common.files import read_records
from models.encoder import load_encoder
from models.features import FEATURES, ODDS
from models.food.corpus import read_food_rows
from models.odds.dataset import LabelledRequest
from models.odds.fit import fit_head
from models.odds.load import HEAD_FILE, pack_head
from models.retraining.evaluation import evaluate_retrain
from models.retraining.results import RetrainEvaluation
from models.weights import Weights

type Rows = list[dict[str, Any]]


def measure_retrain(
    name: str, rows: Rows, shipped: Weights | None = None
) -> tuple[RetrainEvaluation, float, float]:
    """Return the evaluation, the total CPU seconds and the CPU seconds of encoding."""
    step_times: dict[str, float] = {}
    with tempfile.TemporaryDirectory() as directory:
        (path := Path(directory, "rows.jsonl")).write_text("\n".join(map(json.dumps, rows)))
        retrainer = FEATURES[name].create_retrainer(shipped)
        evaluation = evaluate_retrain(
            retrainer,
            path,
            report_progress=lambda _, step: step_times.setdefault(step.split()[0], time.process_time()),
        )
    return (
        evaluation,
        time.process_time() - step_times["Reading"],
        step_times["Testing,"] - step_times["Encoding"],
    )


def fit_odds_weights(rows: Rows, weights_directory: Path) -> Weights:
    for file in ODDS.weights_directory.iterdir():
        file.copy_into(weights_directory)
    (weights_directory / HEAD_FILE).write_bytes(
        pack_head(fit_head([LabelledRequest.from_fields(row).encode_sample(load_encoder()) for row in rows]))
    )
    return replace(ODDS.get_shipped_weights(), directory=weights_directory)


def measure_gains(data_directory: Path, weights_directory: Path) -> Iterator[tuple[object, ...]]:
    requests = list(read_records(data_directory / "odds/raop.train.json.gz"))
    posts = [
        row | {"source": None}
        for name in ("mit", "ntu", "sms_negatives")
        for row in read_food_rows(data_directory, name)
    ]
    runs = {
        ("sentiment", "DynaSent round 1"): list(
            read_records(data_directory / "sentiment/dynasent_r1.dev.jsonl.gz")
        ),
        ("next", "Diplomacy chat"): list(read_records(data_directory / "nextword/diplomacy.dev.jsonl.gz")),
        ("topics", "20 communities"): list(read_records(data_directory / "topics/reddit20.dev.jsonl.gz")),
        ("food", "posts and chat, with or without a food named"): random.Random(0).sample(posts, 5000),
        ("odds", "the half that it was not fitted on"): requests[1::2],
    }
    for (name, source), rows in runs.items():
        evaluation, total, encoding = measure_retrain(
            name, rows, fit_odds_weights(requests[::2], weights_directory) if name == "odds" else None
        )
        scores = (
            f"{evaluation.before.value:.3f}",
            f"{evaluation.after.value:.3f}",
            f"{evaluation.gain:+.3f}",
        )
        yield (
            name,
            source,
            evaluation.rows.used,
            evaluation.metric_name,
            *scores,
            "no" if evaluation.rejection_reason else "yes",
            total / encoding,
        )


def measure_costs(data_directory: Path) -> Iterator[tuple[object, ...]]:
    titles = list(read_records(data_directory / "topics/reddit.train.jsonl.gz"))
    communities = sorted({row["community"] for row in titles})
    datasets = {
        "sentiment": list(read_records(data_directory / "sentiment/goemotions.train.jsonl.gz"))
        + list(read_records(data_directory / "sentiment/tse.train.jsonl.gz")),
        "topics": [
            {"text": row["text"], "label": str(communities.index(row["community"]) % 20)} for row in titles
        ],
    }
    for name, rows in datasets.items():
        (_, small, encoding), (_, large, _) = (
            measure_retrain(name, random.Random(0).sample(rows, n)) for n in (5000, 50_000)
        )
        yield name, small, small / encoding, large, large / small


if __name__ == "__main__":
    data_directory = parse_data_directory(__doc__)
    with tempfile.TemporaryDirectory() as temporary_directory:
        header = (
            "feature",
            "rows from",
            "rows",
            "metric",
            "before",
            "after",
            "gain (95%)",
            "promoted",
            "cost / encoding",
        )
        print_table(header, list(measure_gains(data_directory, Path(temporary_directory))))
    print_table(
        ("feature", "5,000 rows, s", "cost / encoding", "50,000 rows, s", "growth"),
        list(measure_costs(data_directory)),
    )
