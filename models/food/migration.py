"""Migrates a food model that was retrained with release 0.1.0 (version format 1)."""

import json
from dataclasses import replace

from models.food.load import LINEAR_FILE
from models.weights import Weights

# Parts of the feature names that format 1 lacks. Without their weights, a version would list sales as free.
_NEW_FEATURE_MARKERS = ("not called free", "charge", "housekeeping", "barter", "joke", "personal_plan")


def migrate_linear_weights(weights: Weights) -> dict[str, bytes]:
    """Return the retrained linear weights, with the shipped weights of the features that they lack."""
    shipped_weights = replace(weights, override_files={}).read_json(LINEAR_FILE)
    new_weights = {
        name: weight
        for name, weight in shipped_weights.items()
        if any(marker in name for marker in _NEW_FEATURE_MARKERS)
    }
    return {LINEAR_FILE: json.dumps(new_weights | weights.read_json(LINEAR_FILE)).encode()}
