"""Migrates a retrained topic head from version format 1."""

from collections.abc import Mapping

import numpy as np

from models.topics.load import HEAD_FILE
from models.weights import Weights, pack_arrays
from nlp.topics.slang import SLANG_PATTERNS


def migrate_format_1(weights: Weights) -> Mapping[str, bytes]:
    """Append zero coefficients for the slang features, which leaves every prediction unchanged."""
    arrays = weights.read_arrays(HEAD_FILE)
    arrays["coefficients"] = np.pad(arrays["coefficients"], ((0, 0), (0, len(SLANG_PATTERNS))))
    return {HEAD_FILE: pack_arrays(arrays)}
