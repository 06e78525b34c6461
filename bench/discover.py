"""Topic discovery beside BERTopic with the same encoder model, and its scaling to 100,000 texts."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from sklearn.metrics import adjusted_mutual_info_score

from bench.timing import measure_cpu_seconds, parse_data_directory, print_table
from common.files import read_records
from models.discover.run import find_topics
from models.features import SENTIMENT, TOPICS
from nlp.discover.types import DiscoveryOptions
from nlp.text.document import Document

type Clusterer = Callable[[list[str]], list[int]]


def assign_topics(texts: list[str]) -> list[int]:
    """Run the whole pipeline, including labels and moods, and return each text's topic."""
    weights = TOPICS.get_shipped_weights(), SENTIMENT.get_shipped_weights()
    discovery = find_topics(list(map(Document, texts)), DiscoveryOptions(), *weights)
    return [assignment.topic for assignment in discovery.assignments]


def compare_with_bertopic(data_directory: Path) -> None:
    """Print the CPU time and adjusted mutual information of both systems on 2,000 titles."""
    import torch
    from bertopic import BERTopic
    from sentence_transformers import SentenceTransformer

    torch.set_num_threads(1)
    encoder = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    records = list(read_records(data_directory / "topics" / "reddit20.dev.jsonl.gz"))
    texts, true_labels = ([record[name] for record in records] for name in ("text", "community"))

    def measure_clusterer(clusterer: Clusterer) -> tuple[float, str]:
        predicted_labels = clusterer(texts)  # Also serves as the warm-up run.
        score = adjusted_mutual_info_score(true_labels, predicted_labels)
        return measure_cpu_seconds(lambda: clusterer(texts)), f"{score:.3f}"

    result = measure_clusterer(assign_topics)
    peer_result = measure_clusterer(lambda texts: BERTopic(embedding_model=encoder).fit_transform(texts)[0])
    table = [("Pizzabot", *result, peer_result[0] / result[0]), ("BERTopic", *peer_result, 1.0)]
    print_table(("2,000 titles", "seconds", "AMI", "times BERTopic's speed"), table)


def measure_scaling(data_directory: Path) -> None:
    """Print the CPU time and peak memory of `pizzabot discover` on 10,000 and 100,000 titles."""
    records = read_records(data_directory / "topics" / "reddit.train.jsonl.gz")
    lines = [json.dumps(record["text"]) for record in records]
    table = []
    for stride in (10, 1):
        with tempfile.TemporaryDirectory() as directory:
            (path := Path(directory, "titles.jsonl")).write_text("\n".join(lines[::stride]))
            command = [Path(sys.executable).with_name("pizzabot"), "discover", "--input", path, "--json"]
            *_, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
        table.append((f"{len(lines[::stride]):,}", usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10))
    print_table(("texts", "seconds", "peak MB"), table)


def main() -> None:
    data_directory = parse_data_directory(__doc__)
    measure_scaling(data_directory)  # First, since a child's peak memory includes its parent's at the fork.
    compare_with_bertopic(data_directory)


if __name__ == "__main__":
    main()
