"""Loads the reply-link model."""

from pathlib import Path

from models.weights import Weights
from nlp.catchup.linker import ConversationLinker, LinkScorer

WEIGHTS_DIRECTORY = Path(__file__).parent / "weights"
PASS_FILES = ("first_pass.npz", "second_pass.npz")


def load_linker(encoder_directory: Path | None = None) -> ConversationLinker:
    """Load the shipped weights, with the encoder from `encoder_directory` or else from the download cache."""
    weights = Weights(WEIGHTS_DIRECTORY, encoder_directory=encoder_directory)
    return ConversationLinker(
        weights.load_encoder(), *(LinkScorer(weights.read_arrays(name)) for name in PASS_FILES)
    )
