"""Array utilities: top-k selection, sparse aggregation and seeded sampling."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from nlp.encoder import Vectors

type Indexes = NDArray[np.intp]
type Sparse = Any  # a `csr_array`; SciPy ships no types


def select_top_k(scores: Vectors, count: int) -> Indexes:
    """Return the column indices of the `count` highest scores in each row, in descending order."""
    count = min(count, scores.shape[1])
    top_columns = np.argpartition(scores, -count, axis=1)[:, -count:]
    order = np.argsort(-np.take_along_axis(scores, top_columns, axis=1), axis=1, kind="stable")
    return np.take_along_axis(top_columns, order, axis=1)


def build_mean_matrix(columns: Indexes, width: int) -> Sparse:
    """Return M such that `M @ values` equals `values[columns].mean(axis=1)`; `width` is `len(values)`."""
    row_count, columns_per_row = columns.shape
    weights = np.full(columns.size, 1 / columns_per_row, np.float32)
    row_offsets = np.arange(row_count + 1) * columns_per_row
    return csr_array((weights, columns.ravel(), row_offsets), shape=(row_count, width))


def build_sum_matrix(groups: Indexes, count: int, weights: Vectors | None = None) -> Sparse:
    """Return M such that `M @ values` sums the rows of each of `count` groups. Group -1 is excluded."""
    rows = np.flatnonzero(groups >= 0)
    values = np.ones(len(rows), np.float32) if weights is None else weights[rows]
    return csr_array((values, (groups[rows], rows)), shape=(count, len(groups)))


def sample_indices(size: int, max_count: int) -> Indexes:
    """Return a sorted, seeded sample of at most `max_count` indices below `size`, without replacement."""
    return np.sort(np.random.default_rng(0).permutation(size)[:max_count])
