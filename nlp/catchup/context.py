"""Conversation-level features, derived from the link probabilities of the model's first pass."""

from dataclasses import replace

import numpy as np

from nlp.arrays import Indexes
from nlp.catchup.block import MessageBlock
from nlp.catchup.features import MAX_LINK_DISTANCE, LinkFeatures, scale_gap
from nlp.encoder import Vectors

LOOKAHEAD = 32  # In messages.


def add_context_features(block: MessageBlock, features: LinkFeatures, probabilities: Vectors) -> LinkFeatures:
    """Extend `features.pairs` with how each message relates to the conversation of each candidate."""
    candidates = features.candidates
    rows = np.arange(len(block))[:, None]
    comembership = _compute_comembership(candidates, probabilities)

    offsets = np.arange(-MAX_LINK_DISTANCE, LOOKAHEAD + 1)
    window = (rows + offsets).clip(0, len(block) - 1)
    is_past, is_future = (
        (window == rows + offsets) & (offsets < 0),
        (window == rows + offsets) & (offsets > 0),
    )
    recency = np.exp(-np.abs(offsets) / 20, dtype=np.float32)
    same_author = block.same_author[rows, window]
    is_named, names_back = block.names_author[rows, window], block.names_author[window, rows]
    cosine = block.cosine[rows, window].clip(0)
    relations = [
        is_past,
        is_past * cosine,
        is_past * cosine**3 * 10,
        is_past * block.word_overlap[rows, window] * 5,
        is_past * recency,
        is_past * (offsets >= -3),
        is_past * np.exp(-4 * scale_gap(block.seconds[rows] - block.seconds[window])),
        is_past * same_author,
        is_past * same_author * recency,
        is_past * same_author * (np.cumsum((is_past * same_author)[:, ::-1], axis=1)[:, ::-1] == 1),
        is_past * is_named * recency,
        is_past * names_back * recency,
        is_future * recency,
        is_future * same_author * recency,
        is_future * names_back * recency,
        is_future * cosine**3 * 10,
    ]
    stacked = np.stack(relations, axis=-1, dtype=np.float32)
    # [message, candidate, relation]: each relation summed over the conversation of the candidate.
    totals = comembership[candidates[:, :, None], window[:, None, :]] @ stacked
    fractions = totals / (stacked.sum(axis=1, keepdims=True) + 0.1)

    reply_counts = np.zeros((len(block), len(block)), np.float32)
    reply_counts[rows, candidates[:, 1:]] = probabilities[:, 1:]
    reply_counts = reply_counts.cumsum(axis=0) - reply_counts
    columns = [
        probabilities,
        np.log(probabilities + 1e-4) / 5,
        comembership[rows, candidates],
        probabilities[candidates, 0],
        reply_counts[rows, candidates],
        totals[..., 1] / (totals[..., 0] + 0.1) * 3,
    ]
    pairs = np.concatenate([features.pairs, np.log1p(totals), fractions, np.stack(columns, axis=-1)], axis=-1)
    return replace(features, pairs=pairs)


def _compute_comembership(candidates: Indexes, probabilities: Vectors) -> Vectors:
    """Return the probability that two messages share a conversation, if links are drawn independently."""
    comembership = np.eye(len(candidates), dtype=np.float32)
    for index in range(1, len(candidates)):
        row = probabilities[index, 1:] @ comembership[candidates[index, 1:], :index]
        comembership[index, :index] = comembership[:index, index] = row
    return comembership
