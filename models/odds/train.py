"""Rebuilds the shipped weights of the odds model."""

from dataclasses import asdict
from pathlib import Path

from models.encoder import load_encoder
from models.odds.classifier_fit import fit_request_classifier
from models.odds.dataset import Sample, get_labels, read_reddit_requests, stack_vectors
from models.odds.fit import fit_head
from models.odds.load import CLASSIFIER_FILE, HEAD_FILE, NEIGHBORS_FILE, pack_head, pack_neighbor_index
from models.weights import pack_arrays
from nlp.odds.features import parse_request


def train_model(data_directory: Path, output_directory: Path) -> None:
    """Fit on the public data in `data_directory` and write every weight file to `output_directory`."""
    encoder, requests = load_encoder(), read_reddit_requests(data_directory)
    queries = [request.query for request in requests]
    parsed_requests = [parse_request(query, encoder) for query in queries]
    samples = [
        Sample(parsed.features, request.succeeded)
        for parsed, request in zip(parsed_requests, requests, strict=True)
    ]
    classifier = fit_request_classifier(data_directory, queries, parsed_requests, encoder)
    files = {
        HEAD_FILE: pack_head(fit_head(samples)),
        NEIGHBORS_FILE: pack_neighbor_index(stack_vectors(samples), get_labels(samples) > 0),
        CLASSIFIER_FILE: pack_arrays(asdict(classifier)),
    }
    for name, content in files.items():
        (output_directory / name).write_bytes(content)
