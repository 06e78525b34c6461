"""Converts a block of consecutive messages to the arrays that the link features are computed from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from nlp.arrays import Indexes
from nlp.catchup.addressees import AddressedText
from nlp.encoder import Vectors
from nlp.text.document import Document
from nlp.topics.words import STOP_WORDS, WORD

DEFAULT_GAP_SECONDS = 30  # Assumed before a message without a timestamp.
MAX_GAP_SECONDS = 86_400
STEM_LENGTH = 6
type Array = NDArray[Any]


@dataclass(frozen=True)
class MessageBlock:
    """Consecutive messages as arrays. Each square matrix has one row and one column per message."""

    vectors: Vectors
    text_features: Vectors
    seconds: Array
    authors: Indexes
    named_authors: Array  # [message, author]: the message names the author.
    distance: Array  # The row index minus the column index.
    same_author: Array
    names_author: Array  # The row's message names the author of the column's message.
    cosine: Vectors
    word_overlap: Vectors

    def __len__(self) -> int:
        return len(self.authors)


def build_block(
    messages: Sequence[Document], texts: Sequence[AddressedText], vectors: Vectors
) -> MessageBlock:
    """Convert `messages`, in chronological order, with their name-free `texts` and embeddings."""
    author_keys = [message.author or index for index, message in enumerate(messages)]
    author_indices = {key: index for index, key in enumerate(dict.fromkeys(author_keys))}
    authors = np.array([author_indices[key] for key in author_keys])
    named_authors = np.zeros((len(messages), len(author_indices)), bool)
    for index, text in enumerate(texts):
        named_authors[index, [author_indices[key] for key in text.addressees if key in author_indices]] = True
    timestamps = np.array([message.sent_at for message in messages], float)
    gaps = np.nan_to_num(np.diff(timestamps), nan=DEFAULT_GAP_SECONDS).clip(0, MAX_GAP_SECONDS)
    indices = np.arange(len(messages), dtype=np.int32)
    return MessageBlock(
        vectors=vectors,
        text_features=np.array([_extract_text_features(text) for text in texts], np.float32),
        seconds=np.r_[0, gaps.cumsum()],
        authors=authors,
        named_authors=named_authors,
        distance=indices[:, None] - indices,
        same_author=authors[:, None] == authors,
        names_author=named_authors[:, authors],
        cosine=vectors @ vectors.T,
        word_overlap=_compute_word_overlap(texts),
    )


def _extract_text_features(addressed: AddressedText) -> list[float]:
    text = addressed.text
    return [
        np.log1p(len(text)) / 4,
        text.count(" ") < 2,
        not text,
        "?" in text,
        text.endswith("?"),
        text.endswith(("..", ",", ":")),
        text.startswith(("!", "/")),
        "://" in text,
        bool(addressed.addressees),
        len(addressed.addressees) > 1,
        addressed.starts_with_name,
    ]


def _compute_word_overlap(texts: Sequence[AddressedText]) -> Vectors:
    """Return the TF-IDF cosine of each pair of `texts`, over word stems that are not stop words."""
    stem_indices: dict[str, int] = {}
    rows, columns = [], []
    for row, addressed in enumerate(texts):
        words = WORD.findall(addressed.text.lower())
        stems = (
            word.removesuffix("s")[:STEM_LENGTH] for word in words if word.replace("'", "") not in STOP_WORDS
        )
        for stem in dict.fromkeys(stems):
            rows.append(row)
            columns.append(stem_indices.setdefault(stem, len(stem_indices)))
    weights = np.log1p(len(texts) / np.bincount(np.array(columns, np.intp))[columns])
    weights /= np.sqrt(np.bincount(np.array(rows, np.intp), weights**2))[rows]
    matrix = csr_array((weights.astype(np.float32), (rows, columns)), (len(texts), len(stem_indices)))
    overlap: Vectors = (matrix @ matrix.T).toarray()
    return overlap
