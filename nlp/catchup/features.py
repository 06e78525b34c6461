"""Candidate parents of each message, and the features that the reply-link model scores them by.

Everything is computed with dense matrices over one block of consecutive messages. Blocks have a bounded
size, so the cost of a whole log is linear in its length.
"""

from dataclasses import dataclass

import numpy as np

from nlp.arrays import Indexes, select_top_k
from nlp.catchup.block import DEFAULT_GAP_SECONDS, MAX_GAP_SECONDS, Array, MessageBlock
from nlp.encoder import Vectors, normalize_vectors

MAX_LINK_DISTANCE = 128  # In messages.
CANDIDATE_COUNT = 24  # Including the message itself, which stands for "starts a conversation".
DECAY_MESSAGES = 25  # The weight of a neighbouring message falls by a factor of e over this distance.


@dataclass(frozen=True)
class LinkFeatures:
    """The input of the network for one block."""

    candidates: Indexes  # [message, candidate]. Column 0 is the message itself.
    is_valid: Array  # [message, candidate]. False for padding at the start of a block.
    pairs: Vectors  # [message, candidate, feature]
    messages: Vectors  # [message, feature]
    vectors: Vectors  # [message, dimension]


def extract_features(block: MessageBlock) -> LinkFeatures:
    """Select each message's candidate parents and compute their features."""
    is_earlier = (block.distance > 0) & (block.distance <= MAX_LINK_DISTANCE)
    # [i, j]: how many messages the author of j sent after j and before i.
    later_own_counts = np.cumsum(block.same_author & (block.distance > 0), axis=0, dtype=np.float32)
    later_own_counts -= block.same_author & is_earlier
    priority = (
        (2 * block.same_author + 3 * block.names_author + 2 * block.names_author.T).astype(np.float32)
        + 2 * block.cosine
        + 3 * block.word_overlap
    )
    priority -= 1.2 * np.log1p(np.abs(block.distance), dtype=np.float32) + 0.6 * np.log1p(later_own_counts)
    priority[~is_earlier] = -np.inf
    np.fill_diagonal(priority, np.inf)
    candidates = select_top_k(priority, CANDIDATE_COUNT)
    rows = np.arange(len(block))[:, None]
    is_valid = priority[rows, candidates] > -np.inf
    candidates = np.where(is_valid, candidates, rows)

    decay = np.exp(-block.distance.clip(0).astype(np.float32) / DECAY_MESSAGES) * is_earlier
    previous = _find_nearest(block.same_author & is_earlier, last=True)
    following = _find_nearest(block.same_author & is_earlier.T, last=False)
    pair_columns = [
        np.log1p(later_own_counts[rows, candidates]),
        later_own_counts[rows, candidates] == 0,
        *_extract_position_features(block, candidates, previous),
        *_extract_naming_features(block, candidates, decay, previous, following),
        *_extract_similarity_features(block, candidates, decay, previous, following),
    ]
    is_self = candidates == rows
    pairs = np.stack([is_self, *(column * ~is_self for column in pair_columns)], axis=-1, dtype=np.float32)
    messages = np.column_stack(
        [block.text_features, *_extract_activity_features(block, decay, previous, following)]
    )
    return LinkFeatures(candidates, is_valid, pairs, messages.astype(np.float32), block.vectors)


def scale_gap(seconds: Array) -> Array:
    """Map a time difference in seconds to a logarithmic scale from 0 to about 2."""
    result: Array = np.log1p(np.abs(seconds).clip(max=MAX_GAP_SECONDS) / 30) / 4
    return result


def _find_nearest(mask: Array, *, last: bool) -> Indexes:
    """Return the column of the first or `last` True in each row of `mask`, or -1 if there is none."""
    columns = mask.shape[1] - 1 - mask[:, ::-1].argmax(axis=1) if last else mask.argmax(axis=1)
    return np.where(mask.any(axis=1), columns, -1)


def _get_cells(matrix: Array, rows: Indexes, columns: Indexes) -> Array:
    """Return `matrix[rows, columns]`, with 0 wherever an index is -1."""
    values: Array = matrix[rows, columns] * ((rows >= 0) & (columns >= 0))
    return values


def _extract_position_features(block: MessageBlock, candidates: Indexes, previous: Indexes) -> list[Array]:
    rows = np.arange(len(block))[:, None]
    gaps = block.seconds[rows] - block.seconds[candidates]
    return [
        np.log1p(rows - candidates) / 3,
        rows - candidates == 1,
        scale_gap(gaps),
        np.exp(-gaps / 120),
        block.same_author[rows, candidates],
        candidates > previous[rows],
        previous[candidates] > previous[rows],
        candidates == previous[rows] + 1,
        candidates == previous[rows] - 1,
    ]


def _extract_naming_features(
    block: MessageBlock, candidates: Indexes, decay: Vectors, previous: Indexes, following: Indexes
) -> list[Array]:
    rows = np.arange(len(block))[:, None]
    names = block.names_author
    has_addressee = block.named_authors.any(axis=1)
    last_naming = _find_nearest(block.same_author & (decay > 0) & has_addressee, last=True)
    last_named_by = _find_nearest(names.T & (decay > 0), last=True)
    next_named_by = _find_nearest(names.T & (decay.T > 0), last=False)
    columns = [
        (block.named_authors[rows] & block.named_authors[candidates]).any(axis=-1),
        (block.named_authors[last_naming[candidates]] & block.named_authors[rows]).any(axis=-1),
    ]
    for source, target in ((rows, candidates), (candidates, rows)):
        columns += [
            names[source, target],
            *(
                _get_cells(names, neighbors[source], target)
                for neighbors in (previous, following, last_naming)
            ),
            *(
                _get_cells(block.same_author, neighbors[source], target)
                for neighbors in (last_named_by, next_named_by)
            ),
        ]
    # How often, before and after each message, its author names, is named by or alternates with each author.
    is_author = np.eye(block.named_authors.shape[1], dtype=np.float32)[block.authors]
    is_adjacent = np.pad(is_author[1:], ((0, 1), (0, 0))) + np.pad(is_author[:-1], ((1, 0), (0, 0)))
    for weights in (decay, decay.T):
        own_weights = weights * block.same_author
        for counts in (
            own_weights @ block.named_authors.astype(np.float32),
            (weights * names.T) @ is_author,
            own_weights @ is_adjacent,
        ):
            columns.append(np.log1p(counts[rows, block.authors[candidates]]))
    return columns


def _extract_similarity_features(
    block: MessageBlock, candidates: Indexes, decay: Vectors, previous: Indexes, following: Indexes
) -> list[Array]:
    rows = np.arange(len(block))[:, None]
    centered = normalize_vectors(block.vectors - block.vectors.mean(axis=0))
    author_centroids = normalize_vectors((decay * block.same_author) @ centered + centered)
    centered_cosine = centered @ centered.T
    centroid_cosine = centered @ author_centroids.T
    columns = [
        2 * block.cosine[rows, candidates],
        2 * centroid_cosine[rows, candidates],
        2 * centroid_cosine[candidates, rows],
        block.word_overlap[rows, candidates] > 0,
    ]
    for similarity in (2 * centered_cosine, 3 * block.word_overlap):
        columns += [
            similarity[rows, candidates],
            _get_cells(similarity, previous[rows], candidates) * (previous[rows] != candidates),
            _get_cells(similarity, following[rows], candidates),
            _get_cells(similarity, rows, previous[candidates]),
        ]
    return columns


def _extract_activity_features(
    block: MessageBlock, decay: Vectors, previous: Indexes, following: Indexes
) -> list[Array]:
    rows = np.arange(len(block))
    gaps = np.diff(block.seconds, prepend=-MAX_GAP_SECONDS, append=block.seconds[-1] + DEFAULT_GAP_SECONDS)
    neighborhood = decay + decay.T + np.eye(len(block), dtype=np.float32)
    neighborhood /= neighborhood.sum(axis=1, keepdims=True)
    columns = [
        scale_gap(gaps[:-1]),
        scale_gap(gaps[1:]),
        neighborhood @ scale_gap(gaps[1:]).astype(np.float32) * 3,
        neighborhood @ np.exp(-gaps[1:] / 120).astype(np.float32) * 2,
        neighborhood @ block.named_authors.any(axis=1).astype(np.float32) * 2,
        neighborhood @ (previous < 0).astype(np.float32) * 3,
    ]
    for neighbors, weights in ((previous, decay), (following, decay.T)):
        is_missing = neighbors < 0
        columns += [
            is_missing,
            np.log1p(np.where(is_missing, MAX_LINK_DISTANCE, np.abs(rows - neighbors))) / 3,
            scale_gap(np.where(is_missing, MAX_GAP_SECONDS, block.seconds - block.seconds[neighbors])),
            np.log1p((weights * block.same_author).sum(axis=1)),
            np.log1p((weights * block.names_author.T).sum(axis=1)),
            2 * (np.sqrt(weights) * block.cosine).max(axis=1),
            2 * (np.sqrt(weights) * block.word_overlap).max(axis=1),
        ]
    return columns
