"""Cross-validation folds."""

import math
import warnings
from collections import Counter
from collections.abc import Hashable, Mapping

import numpy as np
from sklearn.model_selection import StratifiedKFold

FOLD_COUNT = 5
TARGET_TEST_ROWS = 5000
_RARE_STRATUM = -1


def split_folds(labels: Mapping[int, Hashable]) -> list[list[int]]:
    """Return the test rows of each stratified fold, given `labels` by row index.

    Folds are omitted once `TARGET_TEST_ROWS` rows are covered, so that a large file is fitted fewer times.
    """
    counts = Counter(labels.values())
    strata = {label: index for index, label in enumerate(counts) if counts[label] >= FOLD_COUNT}
    row_indices = np.array(list(labels))
    row_strata = [strata.get(label, _RARE_STRATUM) for label in labels.values()]
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # The rare stratum may be small.
        splits = list(StratifiedKFold(FOLD_COUNT).split(row_indices, row_strata))
    fold_count = math.ceil(FOLD_COUNT * TARGET_TEST_ROWS / len(labels))
    return [row_indices[test_positions].tolist() for _, test_positions in splits[:fold_count]]
