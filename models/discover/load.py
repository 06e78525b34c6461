"""Loads the encoder that topic discovery uses."""

from models.weights import Weights
from nlp.discover.embedding_clustering import ProjectedEncoder

PROJECTION = "projection.npz"


def load_projected_encoder(topics_weights: Weights) -> ProjectedEncoder:
    """Load the projection from the topics model's weights, which are trained on the same titles."""
    return ProjectedEncoder(
        topics_weights.load_encoder(), topics_weights.read_arrays(PROJECTION)["projection"]
    )
