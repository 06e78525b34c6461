"""Trains the LSTM on a CPU, in bfloat16. Needs the `train` extra."""

import logging
import random
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

import torch
from torch import Tensor
from torch.nn import functional

from models.next.corpus import SOURCES, EncodedCorpus, sample_messages
from models.next.network import Network, load_pretrained_embeddings
from nlp.next.vocabulary import Vocabulary

log = logging.getLogger(__name__)
Batch = tuple[Tensor, Tensor]  # Token ids of shape (time, batch), and each sequence's domain.

BATCH_TOKENS, BATCHES_PER_STEP = 1_536, 4
MAX_SEQUENCE_LENGTH = 48
LATE_PHASE_START = 0.8
DOMAIN_DROPOUT = 0.1  # Out-of-domain messages relabelled as domain 0, as a regularizer.
NEGATIVE_SAMPLE_COUNT = 1_500


def initialize_network(vocabulary: Vocabulary, corpus: EncodedCorpus) -> Network:
    """Return a seeded network with pretrained embeddings and the unigram log-frequencies as bias."""
    torch.manual_seed(0)
    counts = 1 + sum(
        source.early_rate * torch.tensor(list(chain(*corpus[name]))).bincount(minlength=len(vocabulary))
        for name, source in SOURCES.items()
    )
    frequencies = functional.normalize(counts, p=1, dim=0)
    return Network(load_pretrained_embeddings(vocabulary.spellings), frequencies, len(SOURCES) + 1)


def _generate_batches(corpus: EncodedCorpus, is_late: bool, rng: random.Random) -> Iterator[Batch]:
    """Yield batches over unlimited epochs. A batch has sequences of one length, so none is padded."""
    while True:
        by_length = defaultdict(list)
        for domain, (name, source) in enumerate(SOURCES.items(), 1):
            for message in sample_messages(
                corpus[name], source.late_rate if is_late else source.early_rate, rng
            ):
                uses_default_domain = source.is_in_domain or rng.random() < DOMAIN_DROPOUT
                for start in range(0, len(message) - 1, MAX_SEQUENCE_LENGTH):
                    sequence = message[start : start + MAX_SEQUENCE_LENGTH + 1]
                    by_length[len(sequence)].append((sequence, 0 if uses_default_domain else domain))
        groups = []
        for length, sequences in by_length.items():
            rng.shuffle(sequences)
            size = BATCH_TOKENS // length
            groups += [sequences[start : start + size] for start in range(0, len(sequences), size)]
        rng.shuffle(groups)
        for group in groups:
            ids, domains = zip(*group, strict=True)
            yield torch.tensor(ids).T, torch.tensor(domains)


def fit_network(network: Network, corpus: EncodedCorpus, step_count: int) -> None:
    """Train `network` in candidate_indices, with warm-up and linear decay of the learning rate."""
    optimizers = _create_optimizers(network)
    rates = [(group, group["lr"]) for optimizer in optimizers for group in optimizer.param_groups]
    early_batches, late_batches = (
        _generate_batches(corpus, is_late, random.Random(0)) for is_late in (False, True)
    )
    mean_loss = 0.0
    for step in range(1, step_count + 1):
        progress = step / step_count
        for group, rate in rates:
            group["lr"] = rate * min(step / 40, 1, (1.01 - progress) / 0.8)
        stream = late_batches if progress >= LATE_PHASE_START else early_batches
        loss = _compute_loss(network, [next(stream) for _ in range(BATCHES_PER_STEP)])
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.lstm.parameters(), 1)
        for optimizer in optimizers:
            optimizer.step()
            optimizer.zero_grad()
        mean_loss += loss.item() / 50
        if step % 50 == 0:
            log.info("step %d (%.0f%%): loss %.3f", step, 100 * progress, mean_loss)
            mean_loss = 0


def _create_optimizers(network: Network) -> list[torch.optim.Optimizer]:
    lstm = network.lstm
    layers = (network.merge, network.expand, network.shrink)
    matrices = [lstm.weight_ih_l0, lstm.weight_hh_l0, *(layer.weight for layer in layers)]
    other_parameters = [
        network.projection,
        network.bias,
        network.gain,
        network.domains.weight,
        lstm.bias_ih_l0,
    ]
    groups = [
        {"params": [network.residuals], "lr": 0.015, "weight_decay": 0.03},
        {"params": other_parameters, "lr": 0.008, "weight_decay": 0},
    ]
    lstm.bias_hh_l0.requires_grad_(False)
    return [
        torch.optim.Muon(matrices, lr=0.012, weight_decay=0.05, momentum=0.9, ns_steps=4),
        torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True),
    ]


def _compute_loss(network: Network, batches: list[Batch]) -> Tensor:
    """Sampled softmax over the tokens in `batches` and a sample of the other tokens."""
    frequencies = network.frequencies
    token_ids = torch.cat([ids.flatten() for ids, _ in batches])
    sampling_probabilities = (
        NEGATIVE_SAMPLE_COUNT * functional.normalize(frequencies.sqrt(), p=1, dim=0)
    ).clamp(max=1)
    is_candidate = (torch.rand_like(sampling_probabilities) < sampling_probabilities).index_fill(
        0, token_ids, True
    )
    inclusion_probabilities = 1 - (1 - sampling_probabilities) * torch.exp(-len(token_ids) * frequencies)
    candidates, candidate_indices = is_candidate.nonzero()[:, 0], is_candidate.cumsum(0) - 1
    vectors = network.embed_tokens(candidates)
    bias = (network.bias - inclusion_probabilities.log())[candidates].bfloat16()
    lookup, losses = vectors.float(), []
    with torch.autocast("cpu", torch.bfloat16):
        states = [
            network(
                (
                    functional.embedding(candidate_indices[ids[:-1]], lookup) + network.domains(domains)
                ).bfloat16()
            )
            for ids, domains in batches
        ]
    for state, (ids, _) in zip(states, batches, strict=True):
        logits = functional.linear(state.flatten(0, 1), vectors, bias)
        losses.append(
            functional.cross_entropy(logits, candidate_indices[ids[1:]].flatten(), reduction="none")
        )
    return torch.cat(losses).float().mean()
