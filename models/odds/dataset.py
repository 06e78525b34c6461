"""Labelled requests, their encoded samples and cross-validation splits."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedKFold

from common.errors import UserError
from common.files import read_records
from common.files.values import is_unknown, parse_bool
from models.odds.queries import Fields, parse_odds_query
from nlp.encoder import Encoder, Vectors
from nlp.odds.features import Features, FloatArray, parse_request
from nlp.odds.types import OddsQuery

type Indices = NDArray[np.intp]
type Split = tuple[Indices, Indices]  # Training rows and test rows.

OUTCOME_COLUMNS = ("requester_received_pizza", "received_pizza", "outcome", "success")


@dataclass(frozen=True, slots=True)
class Sample:
    """A request's features and outcome."""

    features: Features
    succeeded: bool


@dataclass(frozen=True, slots=True)
class LabelledRequest:
    """A request and its outcome."""

    query: OddsQuery
    succeeded: bool

    @classmethod
    def from_fields(cls, fields: Fields) -> Self:
        """Parse a row. Raises `UserError` if the request or its outcome is missing or invalid."""
        if is_unknown(fields.get("label")):
            raise UserError('The outcome is missing. Name its column "outcome".')
        return cls(parse_odds_query(fields), parse_bool(fields["label"], "outcome"))

    def encode_sample(self, encoder: Encoder) -> Sample:
        """Extract the features."""
        return Sample(parse_request(self.query, encoder).features, self.succeeded)


def read_reddit_requests(data_directory: Path) -> list[LabelledRequest]:
    """Read the Random Acts of Pizza data set."""
    return list(
        map(LabelledRequest.from_fields, read_records(data_directory / "odds" / "raop.train.json.gz"))
    )


def get_labels(samples: Sequence[Sample | LabelledRequest]) -> FloatArray:
    """Return 1.0 for each success and 0.0 for each failure."""
    return np.array([sample.succeeded for sample in samples], np.float64)


def stack_vectors(samples: Sequence[Sample]) -> Vectors:
    """Return the embeddings, one row per sample."""
    return np.array([sample.features.vector for sample in samples])


def split_samples(samples: Sequence[Sample], fold_count: int, seed: int = 0) -> list[Split]:
    """Return stratified folds in which samples with identical terms (reposts) are never separated.

    Raises:
        UserError: There are fewer than two distinct requests per fold.
    """
    first_indices: dict[bytes, int] = {}
    groups = [
        first_indices.setdefault(sample.features.terms.tobytes(), index)
        for index, sample in enumerate(samples)
    ]
    distinct = np.array(list(first_indices.values()))
    if len(distinct) < 2 * fold_count:
        raise UserError(f"At least {2 * fold_count} distinct requests are required, not {len(distinct)}.")
    # Equivalent to StratifiedGroupKFold, which loops over the groups in Python.
    splitter = StratifiedKFold(fold_count, shuffle=True, random_state=seed)
    with warnings.catch_warnings(
        action="ignore", category=UserWarning
    ):  # A class may be rarer than the folds.
        test_masks = [
            np.isin(groups, distinct[test_indices])
            for _, test_indices in splitter.split(distinct, get_labels(samples)[distinct])
        ]
    return [(np.flatnonzero(~mask), np.flatnonzero(mask)) for mask in test_masks]
