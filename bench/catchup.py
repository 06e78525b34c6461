"""Catch-up: one-to-one overlap beside a time-gap baseline, and CPU time relative to encoding the messages."""

import tracemalloc
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC
from functools import partial
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix

from bench.timing import measure_cpu_seconds, parse_data_directory, print_table
from common.files import ReadOptions, read_records, read_rows
from models.catchup.load import load_linker
from models.catchup.run import summarize_chat
from models.documents import read_documents
from models.features import FOOD
from nlp.catchup.types import CatchupOptions
from nlp.text.document import Document

BASELINE_GAP_SECONDS = 600
MESSAGE_COUNTS = (2000, 20_000)  # /catchup's limit, and ten times that.

type Linker = Callable[[Sequence[Document]], Sequence[int]]


def read_logs(path: Path) -> list[list[tuple[Document, object]]]:
    """Return each log's messages with their conversation labels, which are None for unlabelled context."""
    logs = defaultdict(list)
    documents = read_documents(read_rows(path, ReadOptions()), UTC).documents
    for document, record in zip(documents, read_records(path), strict=True):
        logs[record.get("log", document.channel)].append((document, record["conversation"]))
    return list(logs.values())


def compute_overlap(logs: list[list[tuple[Document, object]]], link: Linker) -> float:
    """Return the fraction of labelled messages in the best one-to-one match of conversations."""
    matched_count = labelled_count = 0
    for log in logs:
        predictions = link([document for document, _ in log])
        pairs = [
            (label, index) for (_, label), index in zip(log, predictions, strict=True) if label is not None
        ]
        table = contingency_matrix(*zip(*pairs, strict=True))
        matched_count += table[linear_sum_assignment(table, maximize=True)].sum()
        labelled_count += len(pairs)
    return matched_count / labelled_count


def split_at_gaps(documents: Sequence[Document]) -> Sequence[int]:
    """Start a conversation after each silence of `BASELINE_GAP_SECONDS`."""
    gaps = np.ediff1d([document.sent_at for document in documents], to_begin=0)
    return np.cumsum(gaps >= BASELINE_GAP_SECONDS).tolist()


def measure_accuracy(data_directory: Path) -> None:
    """Print the overlap of the model and of the baseline on each labelled set."""
    linker = load_linker()
    paths = {
        name: data_directory / "conversations" / f"{name}.dev.jsonl.gz"
        for name in ("ubuntu", "other_channels")
    }
    paths["casual chats"] = Path(__file__).parents[1] / "examples" / "chat.jsonl"
    linkers: list[Linker] = [
        lambda documents: linker.link_messages(documents).indices.tolist(),
        split_at_gaps,
    ]
    rows = [
        (name, *(f"{compute_overlap(read_logs(path), link):.3f}" for link in linkers))
        for name, path in paths.items()
    ]
    print_table(("one-to-one overlap", "Pizzabot", "split at 10-minute gaps"), rows)


def measure_speed(data_directory: Path) -> None:
    """Print the CPU time of a whole summary and of encoding alone, and the summary's peak allocation."""
    logs = read_logs(data_directory / "conversations" / "ubuntu.train.jsonl.gz")
    # The logs have placeholder dates, so one long channel needs new times.
    documents = [document for log in logs for document, _ in log]
    documents = [replace(document, sent_at=15.0 * index) for index, document in enumerate(documents)]
    summarize = partial(summarize_chat, options=CatchupOptions(), food_weights=FOOD.get_shipped_weights())
    summarize(documents[:100])  # Loads the models.
    rows = []
    for count in MESSAGE_COUNTS:
        texts = [document.text for document in documents[:count]]
        encoding_seconds = measure_cpu_seconds(partial(load_linker().encoder.embed_batch, texts))
        seconds = measure_cpu_seconds(partial(summarize, documents[:count]))
        tracemalloc.start()
        summarize(documents[:count])
        peak_bytes = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        rows.append(
            (f"{count:,}", seconds, encoding_seconds, f"{seconds / encoding_seconds:.2f}", peak_bytes >> 20)
        )
    print_table(("messages", "seconds", "encoding alone", "ratio", "peak MiB allocated"), rows)


def main() -> None:
    data_directory = parse_data_directory(__doc__)
    measure_accuracy(data_directory)
    measure_speed(data_directory)


if __name__ == "__main__":
    main()
