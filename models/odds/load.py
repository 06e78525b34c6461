"""Reads and writes the weight files of the odds model."""

from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.weights import Weights, pack_arrays
from nlp.encoder import Vectors
from nlp.odds.head import Head, Vocabulary
from nlp.odds.model import NeighborIndex, OddsModel
from nlp.odds.request_classifier import RequestClassifier

HEAD_FILE, CLASSIFIER_FILE, NEIGHBORS_FILE = "head.npz", "gate.npz", "past.npz"
MAX_INDEXED_REQUESTS = 6000  # Prediction time is linear in the index size.
MAX_QUANTIZED_VALUE = 31


def load_model(weights: Weights) -> OddsModel:
    """Build the model from `weights`."""
    return OddsModel(
        weights.load_encoder(),
        load_head(weights),
        RequestClassifier(**_read_parameters(weights, CLASSIFIER_FILE)),
        NeighborIndex(**weights.read_arrays(NEIGHBORS_FILE)),
    )


def load_head(weights: Weights) -> Head:
    """Parse `HEAD_FILE`."""
    parameters = _read_parameters(weights, HEAD_FILE)
    vocabulary = Vocabulary(parameters.pop("terms"), parameters.pop("counts"), parameters.pop("requests"))
    return Head(vocabulary, **parameters)


def pack_head(head: Head) -> bytes:
    """Serialize `head` as `HEAD_FILE`."""
    parameters = asdict(head)
    return pack_arrays(parameters.pop("vocabulary") | parameters)


def pack_neighbor_index(vectors: Vectors, succeeded: NDArray[np.bool_], base: Weights | None = None) -> bytes:
    """Serialize `NEIGHBORS_FILE`: the last `MAX_INDEXED_REQUESTS` of the index in `base` and these rows."""
    scaled = MAX_QUANTIZED_VALUE * vectors / np.abs(vectors).max(axis=1, keepdims=True)
    arrays: dict[str, NDArray[Any]] = {"vectors": np.round(scaled).astype(np.int8), "succeeded": succeeded}
    if base:
        arrays = {key: np.r_[array, arrays[key]] for key, array in base.read_arrays(NEIGHBORS_FILE).items()}
    arrays = {key: array[-MAX_INDEXED_REQUESTS:] for key, array in arrays.items()}
    # Reordered so that a vector's index does not identify its row in the dataset.
    order = np.argsort(arrays["vectors"].sum(axis=1), kind="stable")
    return pack_arrays({key: array[order] for key, array in arrays.items()})


def _read_parameters(weights: Weights, name: str) -> dict[str, Any]:
    return {key: array if array.ndim else array.item() for key, array in weights.read_arrays(name).items()}
