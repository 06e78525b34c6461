"""Counts of n-grams up to order 4, stored as sorted arrays of packed token ids."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nlp.next.vocabulary import START_ID, TokenIds

Scores = NDArray[np.float32]
Keys = NDArray[np.uint64]

ORDERS = range(1, 5)
ID_BITS = 16  # A 4-gram packs into one 64-bit key.
MAX_VOCABULARY_SIZE = 2**ID_BITS - 1
BACKOFF_FACTOR = 0.4  # Brants et al. 2007
DISCOUNT = 0.8


@dataclass(frozen=True, slots=True)
class SuccessorCounts:
    """The counts of the tokens that follow one context."""

    order: int
    ids: TokenIds
    counts: Scores
    context_count: float  # Includes the successors that were pruned.

    def get_relative_frequency(self, token_id: int) -> float:
        """Return the fraction of the context's occurrences that `token_id` follows."""
        index = self.ids.searchsorted(token_id)
        is_present = index < len(self.ids) and self.ids[index] == token_id
        return float(self.counts[index]) / self.context_count if is_present else 0.0


class NgramTable:
    """For each order, the sorted n-gram keys and their counts."""

    def __init__(self, keys: Sequence[Keys], counts: Sequence[NDArray[np.uint32]]) -> None:
        self._keys, self._counts = keys, counts
        self._frequencies = np.bincount(keys[0].astype(np.int64), counts[0]).astype(np.float32)
        self._frequencies[START_ID] = 0
        self.token_count = float(self._frequencies.sum())
        self._frequencies /= self.token_count

    @classmethod
    def from_messages(cls, messages: Iterable[Sequence[int]], min_count: int = 1) -> Self:
        """Count the results of `Vocabulary.encode_message`, pruning orders above 1 to `min_count`."""
        ids = np.fromiter(chain.from_iterable(messages), np.uint64)
        ngrams, is_within_message = ids, np.ones(len(ids), bool)
        keys, counts = [], []
        for order in ORDERS:
            order_keys, order_counts = np.unique(ngrams[is_within_message], return_counts=True)
            is_frequent = order_counts >= (min_count if order > 1 else 1)
            keys.append(order_keys[is_frequent])
            counts.append(order_counts[is_frequent].astype(np.uint32))
            ngrams = ngrams[:-1] << ID_BITS | ids[order:]
            is_within_message = is_within_message[:-1] & (ids[order:] != START_ID)
        return cls(keys, counts)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        """Deserialize the result of `to_arrays`."""
        keys = []
        for order in ORDERS:
            first_ids, *remaining_ids = arrays[f"ids{order}"]
            keys.append(first_ids.astype(np.uint64))
            for ids in remaining_ids:
                keys[-1] <<= ID_BITS
                keys[-1] |= ids
        return cls(keys, [arrays[f"counts{order}"] for order in ORDERS])

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """Serialize as one row of ids per n-gram position, which compresses better than the keys."""
        arrays: dict[str, NDArray[Any]] = {}
        for order, keys, counts in zip(ORDERS, self._keys, self._counts, strict=True):
            rows = [(keys >> ID_BITS * index).astype(np.uint16) for index in reversed(range(order))]
            arrays |= {f"ids{order}": np.stack(rows), f"counts{order}": counts}
        return arrays

    def get_unigram_frequencies(self, vocabulary_size: int) -> Scores:
        """Return each token's relative frequency, zero-padded to `vocabulary_size`."""
        return pad_scores(self._frequencies, vocabulary_size)

    def iter_successors(self, context: Sequence[int]) -> Iterator[SuccessorCounts]:
        """Yield the counts after the last 1, 2 and 3 ids of `context`, up to the first unobserved context."""
        key = 0
        for length, token_id in zip(ORDERS[:-1], reversed(context), strict=False):
            key |= token_id << ID_BITS * (length - 1)
            bounds = np.array([key << ID_BITS, (key + 1) << ID_BITS], np.uint64)
            start, end = self._keys[length].searchsorted(bounds)
            if start == end:
                return
            ids = (self._keys[length][start:end] - bounds[0]).astype(np.int64)
            counts = self._counts[length][start:end].astype(np.float32)
            context_count = self._counts[length - 1][self._keys[length - 1].searchsorted(np.uint64(key))]
            yield SuccessorCounts(length + 1, ids, counts, float(context_count))


def pad_scores(scores: Scores, size: int) -> Scores:
    """Return a copy of `scores`, zero-padded to `size`."""
    padded = np.zeros(size, np.float32)
    padded[: len(scores)] = scores
    return padded


def blend_scores(first: Scores, second: Scores, second_weight: float) -> Scores:
    """Return the linear interpolation of two score vectors."""
    return first + np.float32(second_weight) * (second - first)


def compute_stupid_backoff(unigram_frequencies: Scores, successors: Iterable[SuccessorCounts]) -> Scores:
    """Return each token's relative frequency in its longest context, times `BACKOFF_FACTOR` per backoff."""
    scores = unigram_frequencies.copy()
    for entry in successors:
        scores *= BACKOFF_FACTOR
        scores[entry.ids] = entry.counts / entry.context_count
    return scores


def interpolate_counts(prior: Scores, successors: Iterable[SuccessorCounts], prior_count: float) -> Scores:
    """Update `prior` with each longer context, by absolute discounting with `prior_count` pseudo-counts."""
    probabilities = prior.copy()
    for entry in successors:
        discounted = (entry.counts - DISCOUNT) / (entry.context_count + prior_count)
        probabilities *= 1 - discounted.sum()
        probabilities[entry.ids] += discounted
    return probabilities
