"""Separates a chat into conversations with the reply-link model.

The first pass scores each message's candidate parents. The second pass scores them again with features of
the conversations that the first pass implies. A message then joins the conversation with the highest total
probability, unless it is an explicit reply.
"""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import batched, pairwise
from statistics import median

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from nlp.arrays import Indexes
from nlp.catchup.addressees import AddressedText, extract_addressees
from nlp.catchup.block import build_block
from nlp.catchup.context import LOOKAHEAD, add_context_features
from nlp.catchup.features import MAX_LINK_DISTANCE, LinkFeatures, extract_features
from nlp.encoder import DIMENSIONS, Encoder, Vectors
from nlp.text.document import Document, ProgressCallback, discard_progress

BLOCK_SIZE = 384  # Messages linked at a time, not counting the context on either side.
ENCODER_BATCH_SIZE = 1000
START_WEIGHT = 1.3  # Multiplies the probability of starting a conversation. Selected on the dev sets.
MAX_CHAT_MEDIAN_GAP_SECONDS = 1800
MAX_CHAT_MEDIAN_CHARACTERS = 300
MIN_CHAT_MESSAGES_PER_AUTHOR = 2


@dataclass(frozen=True)
class Conversations:
    """The result of linking. `indices`, `texts` and `vectors` have one entry per document."""

    indices: Indexes  # The conversation of each document, or -1 for an excluded one.
    members: list[list[int]]  # The document indices of each conversation, in chronological order.
    texts: list[AddressedText]
    vectors: NDArray[np.float16]

    def lookup_embeddings(self, texts: Sequence[str], encoder: Encoder) -> Vectors:
        """Return the embeddings of `texts`, encoding only those that were not encoded for linking."""
        indices = {addressed.text: index for index, addressed in enumerate(self.texts)}
        rows = np.array([indices.get(text, -1) for text in texts])
        vectors = self.vectors[rows].astype(np.float32)
        vectors[rows < 0] = encoder.embed_batch([text for text in texts if text not in indices])
        return vectors


class LinkScorer:
    """One pass of the model: a two-layer perceptron with a softmax over each message's candidates."""

    def __init__(self, weights: Mapping[str, Vectors]) -> None:
        self._weights = weights

    def predict_probabilities(self, features: LinkFeatures) -> Vectors:
        """Return the probability that each of `features.candidates` is the parent of its message."""
        messages = np.hstack([features.messages, np.tanh(self._apply_layer("projection", features.vectors))])
        hidden = self._apply_layer("pair", features.pairs)
        hidden += self._apply_layer("parent", messages)[features.candidates]
        hidden += self._apply_layer("child", messages)[:, None]
        logits = self._apply_layer("output", self._apply_layer("hidden", hidden.clip(0)).clip(0))[..., 0]
        probabilities: Vectors = softmax(np.where(features.is_valid, logits, -np.inf), axis=1)
        return probabilities

    def _apply_layer(self, name: str, inputs: Vectors) -> Vectors:
        outputs: Vectors = np.tensordot(inputs, self._weights[f"{name}.weight"].T, axes=1)
        return outputs + self._weights[f"{name}.bias"]


@dataclass(frozen=True)
class ConversationLinker:
    """The sentence encoder and both passes of the reply-link model."""

    encoder: Encoder
    first_pass: LinkScorer
    second_pass: LinkScorer

    def link_messages(
        self,
        documents: Sequence[Document],
        report_progress: ProgressCallback = discard_progress,
        opener_indices: Container[int] = (),
    ) -> Conversations:
        """Group `documents` into conversations. Each channel is linked separately, in chronological order.

        A document at one of `opener_indices`, or one that mentions everyone, starts a conversation unless
        it is an explicit reply.
        """
        indices = np.full(len(documents), -1)
        members: list[list[int]] = []
        texts = [AddressedText("", frozenset())] * len(documents)
        vectors = np.zeros((len(documents), DIMENSIONS), np.float16)
        encoded_count = 0
        for rows in _group_by_channel(documents):
            messages = _add_reply_mentions([documents[row] for row in rows])
            for row, text in zip(rows, extract_addressees(messages), strict=True):
                texts[row] = text
            for batch in batched(rows, ENCODER_BATCH_SIZE, strict=False):
                report_progress(encoded_count / len(documents), f"Reading {len(documents):,} messages")
                vectors[list(batch)] = self.encoder.embed_batch([texts[row].text for row in batch])
                encoded_count += len(batch)
            links = self._score_links(messages, [texts[row] for row in rows], vectors[rows])
            is_opener = [row in opener_indices or documents[row].mentions_everyone for row in rows]
            channel_members = defaultdict(list)
            for row, root in zip(rows, _decode_roots(messages, links, is_opener), strict=True):
                channel_members[root].append(row)
            members += channel_members.values()
        for index, rows in enumerate(members):
            indices[rows] = index
        return Conversations(indices, members, texts, vectors)

    def _score_links(
        self, messages: Sequence[Document], texts: Sequence[AddressedText], vectors: NDArray[np.float16]
    ) -> Iterator[dict[int, float]]:
        """Yield each message's probability for each candidate parent. Its own index means "no parent"."""
        for start in range(0, len(messages), BLOCK_SIZE):
            window = slice(max(start - MAX_LINK_DISTANCE, 0), start + BLOCK_SIZE + 2 * LOOKAHEAD)
            block = build_block(messages[window], texts[window], vectors[window].astype(np.float32))
            features = extract_features(block)
            features = add_context_features(block, features, self.first_pass.predict_probabilities(features))
            probabilities = self.second_pass.predict_probabilities(features)
            for row in range(start - window.start, min(start - window.start + BLOCK_SIZE, len(block))):
                is_valid = features.is_valid[row]
                candidates = features.candidates[row, is_valid] + window.start
                yield dict(zip(candidates.tolist(), probabilities[row, is_valid].tolist(), strict=True))


def is_chat_log(
    documents: Sequence[Document], max_median_gap_seconds: float = MAX_CHAT_MEDIAN_GAP_SECONDS
) -> bool:
    """Return whether `documents` are short, timestamped, closely spaced and from recurring authors."""
    messages = [document for document in documents if document.is_prose]
    times = sorted(message.sent_at for message in messages if message.sent_at is not None)
    author_count = len({message.author for message in messages})
    if author_count < 2 or len(times) < max(0.9 * len(messages), MIN_CHAT_MESSAGES_PER_AUTHOR * author_count):
        return False
    return (
        median(later - earlier for earlier, later in pairwise(times)) <= max_median_gap_seconds
        and median(len(message.text) for message in messages) <= MAX_CHAT_MEDIAN_CHARACTERS
    )


def _group_by_channel(documents: Sequence[Document]) -> Iterator[list[int]]:
    """Yield the indices of each channel's messages from people, sorted by time if all of them have one."""
    channels = defaultdict(list)
    for index, document in enumerate(documents):
        if not document.is_automated and (document.author or document.text.strip()):
            channels[document.channel].append(index)
    for rows in channels.values():
        if all(documents[row].sent_at is not None for row in rows):
            rows.sort(key=lambda row: documents[row].sent_at or 0)
        yield rows


def _add_reply_mentions(messages: Sequence[Document]) -> list[Document]:
    """Treat an explicit reply as a mention of its parent's author, which informs the adjacent links."""
    authors = {message.id: message.author for message in messages if message.id}
    return [
        replace(message, mentions=(*message.mentions, author))
        if (author := authors.get(message.reply_to)) and author != message.author
        else message
        for message in messages
    ]


def _decode_roots(
    messages: Sequence[Document], links: Iterator[dict[int, float]], is_opener: Sequence[bool]
) -> list[int]:
    """Return, for each message, the index of the first message of its conversation."""
    roots: list[int] = []
    roots_by_id: dict[str, int] = {}
    for index, (message, probabilities) in enumerate(zip(messages, links, strict=True)):
        if message.reply_to:  # Replies to the same absent parent form one conversation.
            roots.append(roots_by_id.setdefault(message.reply_to, index))
        elif is_opener[index]:
            roots.append(index)
        else:
            totals = defaultdict(float, {index: START_WEIGHT * probabilities.pop(index)})
            for parent, probability in probabilities.items():
                totals[roots[parent]] += probability
            roots.append(max(totals, key=totals.__getitem__))
        if message.id:
            roots_by_id[message.id] = roots[index]
    return roots
