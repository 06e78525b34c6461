"""Fits the projection of `ProjectedEncoder` on forum titles."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from common.files import read_records
from nlp.encoder import Encoder, Vectors

TITLES_PER_COMMUNITY = 60
SHRINKAGE = 4  # Times the mean variance. A lower value also suppresses subjects that no community covers.


def fit_projection(data_directory: Path, encoder: Encoder) -> Vectors:
    """Return the whitening matrix of the within-community covariance, which is mostly writing style."""
    communities = [encoder.embed_batch(titles) for titles in _iter_community_titles(data_directory)]
    deviations = np.vstack([vectors - vectors.mean(axis=0) for vectors in communities])
    variances, eigenvectors = np.linalg.eigh(deviations.T @ deviations / len(deviations))
    projection: Vectors = eigenvectors / np.sqrt(variances + SHRINKAGE * variances.mean())
    return projection


def _iter_community_titles(data_directory: Path) -> Iterator[list[str]]:
    for site in ("reddit", "stackexchange"):
        titles = defaultdict(list)
        for record in read_records(data_directory / "topics" / f"{site}.train.jsonl.gz"):
            titles[record["community"]].append(record["text"])
        yield from (texts[:TITLES_PER_COMMUNITY] for texts in titles.values())
