"""Stage 1: fine-tunes the pretrained encoder on the public datasets and the templates."""

import random
from collections.abc import Sequence
from copy import deepcopy
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from models.sentiment.training.examples import PRIOR_CORRECTIONS, TARGETS, Example, expand_templates
from models.sentiment.training.network import EMOTION_COLUMNS, PADDING_ID, SENTIMENT_COLUMNS, SentimentNetwork
from models.sentiment.training.optimization import (
    build_targets,
    create_batches,
    run_training_steps,
    tokenize_batch,
)
from nlp.sentiment.tokens import ChatTokenizer

TEMPLATE_NAMES = (
    "circumstances",
    "emoji",
    "identity",
    "negation",
    "opinions",
    "reviews",
    "slang",
    "viewpoint",
)
EPOCH_COUNT = 3
BATCH_SIZE = 48
LEARNING_RATE = 2e-4
LAYER_DECAY = 0.85  # Ratio of each layer's learning rate to that of the layer above.
WARMUP_FRACTION = 0.03
TOKEN_DROPOUT = 0.05
MIN_DROPOUT_TOKENS = 11  # Dropping a token of a shorter text would often change its label.
EMOTION_LOSS_WEIGHT = 0.3
POOLING_LOSS_WEIGHT = 0.1
SELF_TRAINING_WEIGHT = 0.35  # Of the previous epoch's prediction in the target of a noisy public row.
# Both chosen on the dev splits.
INTERPOLATION_WEIGHT = 0.85  # Of the fine-tuned encoder, against the pretrained one.
NEGATIVE_LOGIT_OFFSET = -0.3


def run_finetuning(
    network: SentimentNetwork, examples: list[Example], tokenizer: ChatTokenizer, emotion_names: Sequence[str]
) -> None:
    """Train `network` in place on the public `examples`, and set it to the average of its epochs' weights."""
    salience = _compute_salience(examples, tokenizer, network.token_features)
    previous_predictions: dict[Example, Tensor] = {}

    def compute_loss(batch: Sequence[Example]) -> Tensor:
        token_ids = tokenize_batch([example.text for example in batch], tokenizer)
        mask = token_ids != PADDING_ID
        is_public = torch.tensor([example.source in PRIOR_CORRECTIONS for example in batch])
        is_droppable = (is_public & (mask.sum(1) >= MIN_DROPOUT_TOKENS)).unsqueeze(1)
        mask &= ~(is_droppable & (torch.rand(mask.shape) < TOKEN_DROPOUT))
        logits, log_weights = network(token_ids, mask)

        targets = build_targets(batch, emotion_names)
        sentiment_logits = logits[:, SENTIMENT_COLUMNS] + torch.tensor(
            [example.logit_offsets for example in batch]
        )
        for index in is_public.nonzero()[:, 0].tolist():
            if (prediction := previous_predictions.get(batch[index])) is not None:
                targets[index, SENTIMENT_COLUMNS].lerp_(prediction, SELF_TRAINING_WEIGHT)
            previous_predictions[batch[index]] = sentiment_logits[index].detach().softmax(0)
        sentiment_loss = functional.cross_entropy(
            sentiment_logits, targets[:, SENTIMENT_COLUMNS], label_smoothing=0.02
        )
        binary_losses = functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
        emotion_loss = (binary_losses[:, EMOTION_COLUMNS].sum(1) * targets[:, EMOTION_COLUMNS].amax(1)).mean()
        # Unconstrained pooling weights do not identify the opinion words, which highlights require.
        target_weights = functional.normalize(salience[token_ids] * mask, p=1, dim=1)
        pooling_loss = functional.kl_div(log_weights, target_weights, reduction="batchmean")
        return sentiment_loss + EMOTION_LOSS_WEIGHT * emotion_loss + POOLING_LOSS_WEIGHT * pooling_loss

    optimizers = _create_optimizers(network)
    states = [deepcopy(network.state_dict())]
    for epoch in range(EPOCH_COUNT):
        rng = random.Random(epoch)
        batches = create_batches(examples + expand_templates(TEMPLATE_NAMES, rng), BATCH_SIZE, rng)
        run_training_steps(compute_loss, batches, optimizers, partial(_get_rate_factor, epoch))
        states.append(deepcopy(network.state_dict()))
    network.load_state_dict(_average_states(states[0], states[1:]))


def _create_optimizers(network: SentimentNetwork) -> list[torch.optim.Optimizer]:
    layers = [network.encoder.embeddings, *network.encoder.encoder.layer]
    groups = [
        {"params": layer.parameters(), "lr": LEARNING_RATE * LAYER_DECAY**depth}
        for depth, layer in enumerate(reversed(layers))
    ]
    head_parameters = [
        *network.pooling.parameters(),
        *network.output.parameters(),
        network.feature_embeddings,
    ]
    groups.append({"params": head_parameters, "lr": 1e-3})
    return [
        torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=0.05, fused=True),
        torch.optim.SparseAdam([network.word_embeddings.weight], lr=3e-4),
    ]


def _get_rate_factor(epoch: int, epoch_fraction: float) -> float:
    fraction = (epoch + epoch_fraction) / EPOCH_COUNT
    return min(fraction / WARMUP_FRACTION, 1 - fraction)


def _average_states(pretrained: dict[str, Tensor], states: Sequence[dict[str, Tensor]]) -> dict[str, Tensor]:
    """Average `states` and interpolate the encoder with `pretrained`, to fit less label noise."""
    average = {name: torch.stack([state[name] for state in states]).mean(0) for name in pretrained}
    for name in average:
        if name.startswith(("encoder", "word_embeddings")):
            average[name] = pretrained[name].lerp(average[name], INTERPOLATION_WEIGHT)
    average["output.bias"][0] += NEGATIVE_LOGIT_OFFSET
    return average


def _compute_salience(
    examples: Sequence[Example], tokenizer: ChatTokenizer, token_features: Tensor
) -> Tensor:
    """Return each token's polarity strength: the larger of its lexicon valence and its smoothed log-odds."""
    counts = torch.zeros(len(token_features), 3)
    for example in examples:
        counts[tokenize_batch([example.text], tokenizer)[0]] += torch.tensor(TARGETS[example.label])
    prior = counts.sum(0) / counts.sum()
    negative, _, positive = ((counts + 30 * prior) / prior).log().T
    return 0.02 + torch.maximum((positive - negative).abs() / 2, 2 * token_features[:, :2].sum(1)) ** 2
