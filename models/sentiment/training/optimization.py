"""Batching, targets and the optimization loop shared by both training stages."""

import logging
import random
from collections.abc import Callable, Sequence
from itertools import batched

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from models.sentiment.training.examples import TARGETS, Example
from models.sentiment.training.network import PADDING_ID
from nlp.sentiment.tokens import WINDOW_TOKENS, ChatTokenizer

log = logging.getLogger(__name__)

LOG_INTERVAL_STEPS = 200


def create_batches(
    examples: Sequence[Example], batch_size: int, rng: random.Random
) -> list[Sequence[Example]]:
    """Return shuffled batches of examples of similar length, which limits padding."""
    ordered = sorted(examples, key=lambda example: len(example.text) * rng.uniform(0.7, 1.3))
    batches: list[Sequence[Example]] = list(batched(ordered, batch_size, strict=False))
    rng.shuffle(batches)
    return batches


def tokenize_batch(texts: Sequence[str], tokenizer: ChatTokenizer) -> Tensor:
    """Return the padded token ids of the first window of each of `texts`."""
    rows = [tokenizer.add_special_tokens(tokenizer.tokenize_text(text).ids[:WINDOW_TOKENS]) for text in texts]
    return pad_sequence(list(map(torch.tensor, rows)), batch_first=True, padding_value=PADDING_ID)


def build_targets(examples: Sequence[Example], emotion_names: Sequence[str]) -> Tensor:
    """Return the labels of `examples` in the layout of the network's output; unlabelled columns are 0."""
    return torch.tensor(
        [
            [
                *TARGETS[example.label],
                example.is_sarcastic,
                *(name in example.emotions for name in emotion_names),
            ]
            for example in examples
        ]
    )


def run_training_steps(
    compute_loss: Callable[[Sequence[Example]], Tensor],
    batches: Sequence[Sequence[Example]],
    optimizers: Sequence[torch.optim.Optimizer],
    get_rate_factor: Callable[[float], float],
    max_gradient_norm: float | None = None,
) -> None:
    """Run one step per batch. `get_rate_factor` maps the completed fraction to a learning rate multiplier."""
    groups = [group for optimizer in optimizers for group in optimizer.param_groups]
    loss_sum = 0.0
    for step, batch in enumerate(batches, 1):
        for group in groups:
            group["lr"] = group.setdefault("peak_lr", group["lr"]) * get_rate_factor(step / len(batches))
        loss = compute_loss(batch)
        loss.backward()
        if max_gradient_norm:
            parameters = [parameter for group in groups for parameter in group["params"]]
            torch.nn.utils.clip_grad_norm_(parameters, max_gradient_norm)
        for optimizer in optimizers:
            optimizer.step()
            optimizer.zero_grad()
        loss_sum += loss.item()
        if step % LOG_INTERVAL_STEPS == 0:
            log.info("Step %d of %d: loss %.3f", step, len(batches), loss_sum / LOG_INTERVAL_STEPS)
            loss_sum = 0.0
