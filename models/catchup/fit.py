"""Fits one pass of the reply-link model with PyTorch. `LinkScorer` runs the same layers in NumPy."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from models.catchup.augmentation import Log
from nlp.catchup.block import Array
from nlp.catchup.features import LinkFeatures

PROJECTION_SIZE = 24
HIDDEN_SIZES = (96, 48)
EMBEDDING_DROPOUT = 0.3
LEARNING_RATE = 4e-3
WEIGHT_DECAY = 0.1
TYPICAL_LOG_LENGTH = 200  # A batch is one log. A constant divisor gives every message the same weight.


@dataclass(frozen=True)
class Example:
    """The features of one log, and which candidates are correct. A row without any is not trained on."""

    features: LinkFeatures
    is_parent: Array
    is_same_conversation: Array


def label_candidates(log: Log, features: LinkFeatures) -> Example:
    """Mark the candidates in `features` that are labelled parents, or in the labelled conversation."""
    candidates = features.candidates
    is_parent = np.array(
        [
            [
                log[candidate].message.id in (row.parent_ids or (row.message.id,))
                for candidate in row_candidates
            ]
            for row, row_candidates in zip(log, candidates.tolist(), strict=True)
        ]
    )
    conversations = np.array([row.conversation for row in log], float)  # None becomes NaN.
    is_same = conversations[candidates] == conversations[:, None]
    is_same[:, 0] = False
    mask = features.is_valid & ~np.isnan(conversations)[:, None]
    return Example(features, is_parent & mask, (is_parent | is_same) & mask)


class LinkNetwork(nn.Module):  # type: ignore[misc]  # torch is untyped here.
    """Scores each candidate from the pair's features and the features and embeddings of both messages."""

    def __init__(self, features: LinkFeatures) -> None:
        super().__init__()
        message_size = features.messages.shape[1] + PROJECTION_SIZE
        self.projection = nn.Linear(features.vectors.shape[1], PROJECTION_SIZE)
        self.child = nn.Linear(message_size, HIDDEN_SIZES[0])
        self.parent = nn.Linear(message_size, HIDDEN_SIZES[0])
        self.pair = nn.Linear(features.pairs.shape[2], HIDDEN_SIZES[0])
        self.hidden = nn.Linear(*HIDDEN_SIZES)
        self.output = nn.Linear(HIDDEN_SIZES[1], 1)

    def forward(self, features: LinkFeatures, rows: Array) -> torch.Tensor:
        """Return the log-probability of each candidate of the messages at `rows`."""
        vectors = nn.functional.dropout(torch.from_numpy(features.vectors), EMBEDDING_DROPOUT)
        messages = torch.cat([torch.from_numpy(features.messages), torch.tanh(self.projection(vectors))], 1)
        parents = nn.functional.embedding(torch.from_numpy(features.candidates[rows]), self.parent(messages))
        pairs = self.pair(torch.from_numpy(features.pairs[rows]).float())
        hidden = (pairs + parents + self.child(messages[rows])[:, None]).relu_()
        logits = self.output(self.hidden(hidden).relu_())[..., 0]
        return logits.masked_fill(torch.from_numpy(~features.is_valid[rows]), -1e4).log_softmax(1)


def fit_network(examples: Sequence[Example], epoch_count: int, seed: int = 0) -> dict[str, Array]:
    """Maximize the probability of the labelled parents plus that of the labelled conversation."""
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    network = LinkNetwork(examples[0].features)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, LEARNING_RATE, total_steps=epoch_count * len(examples), pct_start=0.1
    )
    for _ in range(epoch_count):
        for index in rng.permutation(len(examples)).tolist():
            example = examples[index]
            rows = np.flatnonzero(example.is_same_conversation.any(axis=1))
            log_probabilities = network(example.features, rows)
            loss = _compute_loss(log_probabilities, torch.from_numpy(example.is_parent[rows]))
            loss += _compute_loss(log_probabilities, torch.from_numpy(example.is_same_conversation[rows]))
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
    return {name: tensor.numpy() for name, tensor in network.state_dict().items()}


def _compute_loss(log_probabilities: torch.Tensor, is_target: torch.Tensor) -> torch.Tensor:
    """Return the negative log of the total probability of the targets, summed over the rows that have any."""
    totals = log_probabilities.masked_fill(~is_target, -1e4).logsumexp(1)
    return -totals[is_target.any(1)].sum() / TYPICAL_LOG_LENGTH
