"""Migrates a head that was retrained on the format 1 encoder to the current encoder."""

from dataclasses import asdict, replace

from models.sentiment.weight_files import HEAD_FILE, load_head
from models.weights import Weights, pack_arrays
from nlp.sentiment.heads import SentimentHead

MIGRATION_FILE = "format_1_map.npz"


def migrate_format_1(weights: Weights) -> dict[str, bytes]:
    """Return the current shipped head plus the change that retraining made to the format 1 shipped head.

    The change is composed with the affine map from current to format 1 vectors.
    """
    arrays, retrained_head = weights.read_arrays(MIGRATION_FILE), load_head(weights)
    weight_change = retrained_head.weight - arrays["head_weight"]
    bias_change = retrained_head.bias - arrays["head_bias"]
    shipped_head = load_head(replace(weights, override_files={}))
    migrated_head = SentimentHead(
        shipped_head.weight + arrays["weight"] @ weight_change,
        shipped_head.bias + arrays["bias"] @ weight_change + bias_change,
    )
    return {HEAD_FILE: pack_arrays(asdict(migrated_head))}
