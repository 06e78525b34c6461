"""MiniLM sentence embeddings."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from nlp.onnx import open_onnx_session

Vectors = NDArray[np.float32]
DIMENSIONS = 384
WINDOW_TOKENS = 256  # the encoder's maximum training length
BATCH_TOKENS = 512  # Larger batches exceed the CPU cache, and are no faster.


def normalize_vectors(vectors: Vectors) -> Vectors:
    """Return the L2-normalized `vectors`. A zero vector stays zero."""
    lengths = np.sqrt(np.vecdot(vectors, vectors, keepdims=True))
    scaled: Vectors = vectors / np.maximum(lengths, 1e-12)
    return scaled


@dataclass(frozen=True, slots=True)
class EncoderOutput:
    """A text's embedding, with each token's character offset and contribution."""

    vector: Vectors
    token_starts: NDArray[np.int64]
    token_contributions: NDArray[np.float32]  # projection of each token onto its window's embedding


class Encoder:
    """Runs the quantized ONNX `graph` on windows of at most `WINDOW_TOKENS` tokens."""

    def __init__(self, graph: Path, tokenizer: str) -> None:
        self._session = open_onnx_session(graph)
        self._tokenizer = Tokenizer.from_str(tokenizer)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(WINDOW_TOKENS)

    def embed_texts(self, texts: Sequence[str]) -> Vectors:
        """Return one unit vector per text: the mean over all of its tokens, in every window."""
        vectors = np.empty((len(texts), DIMENSIONS), np.float32)
        for row, text in enumerate(texts):
            sums = [self._embed_window(window).sum(axis=0) for window in self._split_windows(text)]
            vectors[row] = normalize_vectors(np.sum(sums, axis=0))
        return vectors

    def embed_batch(self, texts: Sequence[str]) -> Vectors:
        """Like `embed_texts` and faster on short texts, but each vector depends slightly on its batch."""
        # Windows are batched by length, which avoids padding.
        by_length: defaultdict[int, list[tuple[int, list[int]]]] = defaultdict(list)
        for row, text in enumerate(texts):
            for window in self._split_windows(text):
                by_length[len(window)].append((row, window.ids))
        sums = np.zeros((len(texts), DIMENSIONS), np.float32)
        for length, windows in by_length.items():
            for batch in batched(windows, BATCH_TOKENS // length, strict=False):
                rows, ids = zip(*batch, strict=True)
                np.add.at(sums, list(rows), self._run_session(ids).sum(axis=1))
        return normalize_vectors(sums)

    def encode_tokens(self, text: str) -> EncoderOutput:
        """Return the vector of `embed_texts`, with the offset and contribution of each token."""
        total = np.zeros(DIMENSIONS, np.float32)
        starts, contributions = [], []
        for window in self._split_windows(text):
            tokens = self._embed_window(window)
            direction = tokens.sum(axis=0)
            total += direction
            # The first and last tokens are [CLS] and [SEP], which are not in the text.
            starts += [start for start, _ in window.offsets[1:-1]]
            contributions.append(tokens[1:-1] @ normalize_vectors(direction))
        return EncoderOutput(
            normalize_vectors(total), np.array(starts, np.int64), np.concatenate(contributions)
        )

    def embed_tokens(self, text: str, max_window_count: int) -> tuple[Vectors, NDArray[np.int64]]:
        """Return the vector and the character offset of each token in the first `max_window_count` windows.

        The normalized sum of the vectors is the embedding. The offset of a special token is -1.
        """
        windows = self._split_windows(text)[:max_window_count]
        offsets = [start if end else -1 for window in windows for start, end in window.offsets]
        vectors = np.concatenate([self._embed_window(window) for window in windows])
        return vectors, np.array(offsets, np.int64)

    def _split_windows(self, text: str) -> list[Encoding]:
        first = self._tokenizer.encode(text)
        return [first, *first.overflowing]

    def _embed_window(self, window: Encoding) -> Vectors:
        # The batch size is 1, because the int8 graph computes one quantization scale per batch:
        # other rows and padding would change a text's vector.
        vectors: Vectors = self._run_session([window.ids])[0]
        return vectors

    def _run_session(self, batch: Sequence[list[int]]) -> Vectors:
        ids = np.array(batch, np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vectors: Vectors = self._session.run(None, inputs)[0]
        return vectors
