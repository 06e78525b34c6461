"""Fits the affine map from the current encoder's vectors to those of release 0.1.0 (version format 1).

Run it after each change of the encoder, with the weights directory of that release:

    python -m models.sentiment.training.format_1_map DATA_DIRECTORY FORMAT_1_WEIGHTS_DIRECTORY
"""

import sys
from pathlib import Path

import numpy as np
from sklearn.linear_model import Ridge
from tokenizers import Tokenizer

from models.features import SENTIMENT
from models.sentiment.migration import MIGRATION_FILE
from models.sentiment.training.examples import load_message_examples, load_public_examples
from models.sentiment.weight_files import ENCODER_FILE, TOKENIZER_FILE, load_encoder, load_head
from models.weights import Weights, pack_arrays
from nlp.onnx import open_onnx_session
from nlp.sentiment.encoder import Floats
from nlp.sentiment.tokens import WINDOW_TOKENS, ChatTokenizer

PUBLIC_ROW_COUNT = 3000
L2_PENALTY = 10.0


def embed_format_1_texts(texts: list[str], weights_directory: Path) -> Floats:
    """Return the pooled vector of the first window of each text, from the encoder in `weights_directory`."""
    session = open_onnx_session(weights_directory / ENCODER_FILE)
    tokenizer = ChatTokenizer(Tokenizer.from_file(str(weights_directory / TOKENIZER_FILE)))
    pooled_vectors = []
    for text in texts:
        token_ids = tokenizer.add_special_tokens(tokenizer.tokenize_text(text).ids[:WINDOW_TOKENS])
        (vectors,), (weights,) = session.run(None, {"ids": np.array([token_ids], np.int64)})
        pooled_vectors.append(weights @ vectors / weights.sum())
    return np.array(pooled_vectors)


def main(data_directory: Path, format_1_directory: Path) -> None:
    """Fit the map by ridge regression on training texts, and store it with the format 1 shipped head."""
    weights = SENTIMENT.get_shipped_weights()
    examples = load_public_examples(data_directory)[0][:PUBLIC_ROW_COUNT] + load_message_examples()[0]
    texts = [example.text for example in examples]
    regression = Ridge(L2_PENALTY).fit(
        load_encoder(weights).embed_texts(texts), embed_format_1_texts(texts, format_1_directory)
    )
    arrays = {
        "weight": regression.coef_.T.astype(np.float16),
        "bias": regression.intercept_.astype(np.float32),
    }
    head = load_head(Weights(format_1_directory))
    arrays |= {"head_weight": head.weight, "head_bias": head.bias}
    (weights.directory / MIGRATION_FILE).write_bytes(pack_arrays(arrays))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
