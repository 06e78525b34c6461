"""Stage 2: adapts the fine-tuned network to natural chat, sarcasm and typos.

A sample of public rows is replayed with the stage 1 network's predictions as targets, which limits the
loss of accuracy. The sarcasm output is an auxiliary task: the shipped sarcasm head is fitted after export.
"""

import random
from collections.abc import Sequence
from copy import deepcopy

import torch
from torch import Tensor
from torch.nn import functional

from models.sentiment.training.augmentation import add_typos
from models.sentiment.training.examples import (
    PRIOR_CORRECTIONS,
    Example,
    expand_emoji_emotions,
    expand_templates,
)
from models.sentiment.training.network import (
    EMOTION_COLUMNS,
    PADDING_ID,
    SARCASM_COLUMN,
    SENTIMENT_COLUMNS,
    SentimentNetwork,
)
from models.sentiment.training.optimization import (
    build_targets,
    create_batches,
    run_training_steps,
    tokenize_batch,
)
from nlp.sentiment.tokens import ChatTokenizer

TEMPLATE_NAMES = ("emoji", "identity", "negation", "opinions", "ratings", "viewpoint")
TEMPLATE_ROW_COUNT = 4500
REDDIT_ROW_COUNT = 6000
TWEET_ROW_COUNT = 7000
MESSAGE_REPEAT_COUNT = 5
IRONY_REPEAT_COUNT = 2
BATCH_SIZE = 32
LEARNING_RATE = 1e-4
HEAD_LEARNING_RATE = 5e-4
WARMUP_FRACTION = 0.05
SARCASM_LOSS_WEIGHT = 0.5
EMOTION_LOSS_WEIGHT = 0.3
# Weight of an example's label in its target, against the stage 1 prediction.
PUBLIC_LABEL_WEIGHT = 0.15
MODEL_LABEL_WEIGHT = 0.95
# An ironic tweet has no sentiment label; its positive probability is redistributed by these factors.
IRONY_REDISTRIBUTION = (0.54, 0.36, -0.9)
# Public rows that are not negative are assumed literal; some are not, so their sarcasm loss is scaled down.
ASSUMED_LITERAL_WEIGHT = 0.3
# Both chosen on the dev splits. A larger weight gains on chat and sarcasm, and loses on the public datasets.
INTERPOLATION_WEIGHT = 0.4  # Of the adapted parameters, against those of stage 1.
LOGIT_SCALE = 0.9


def sample_adaptation_examples(
    public: list[Example], irony: list[Example], messages: list[Example]
) -> list[Example]:
    """Return the examples of one pass: `messages` and `irony` repeated, and samples of the other sources."""
    rng = random.Random(0)
    return [
        *rng.sample([example for example in public if example.source == "goemotions"], REDDIT_ROW_COUNT),
        *rng.sample([example for example in public if example.source != "goemotions"], TWEET_ROW_COUNT),
        *IRONY_REPEAT_COUNT * irony,
        *MESSAGE_REPEAT_COUNT * messages,
        *rng.sample(expand_templates(TEMPLATE_NAMES, rng) + expand_emoji_emotions(rng), TEMPLATE_ROW_COUNT),
    ]


def run_adaptation(
    network: SentimentNetwork, examples: list[Example], tokenizer: ChatTokenizer, emotion_names: Sequence[str]
) -> None:
    """Train the output layer and all transformer layers but the first, then interpolate with stage 1."""
    rng = random.Random(0)
    teacher = deepcopy(network).requires_grad_(False)
    network.requires_grad_(False)
    layers, output = network.encoder.encoder.layer[1:].requires_grad_(), network.output.requires_grad_()

    def compute_loss(batch: Sequence[Example]) -> Tensor:
        clean_ids = tokenize_batch([example.text for example in batch], tokenizer)
        targets = _blend_targets(batch, teacher(clean_ids, clean_ids != PADDING_ID)[0], emotion_names)
        token_ids = tokenize_batch([add_typos(example.text, rng) for example in batch], tokenizer)
        logits, _ = network(token_ids, token_ids != PADDING_ID)
        binary_losses = functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
        sarcasm_weights = torch.tensor(list(map(_get_sarcasm_weight, batch)))
        return (
            functional.cross_entropy(logits[:, SENTIMENT_COLUMNS], targets[:, SENTIMENT_COLUMNS])
            + SARCASM_LOSS_WEIGHT * (sarcasm_weights * binary_losses[:, SARCASM_COLUMN]).mean()
            + EMOTION_LOSS_WEIGHT * binary_losses[:, EMOTION_COLUMNS].sum(1).mean()
        )

    groups = [
        {"params": layers.parameters(), "lr": LEARNING_RATE},
        {"params": output.parameters(), "lr": HEAD_LEARNING_RATE},
    ]
    run_training_steps(
        compute_loss,
        create_batches(examples, BATCH_SIZE, rng),
        [torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)],
        lambda fraction: min(fraction / WARMUP_FRACTION, 1 - fraction),
        max_gradient_norm=1.0,
    )
    network.requires_grad_(False)
    for parameter, initial_parameter in zip(network.parameters(), teacher.parameters(), strict=True):
        parameter.lerp_(initial_parameter, 1 - INTERPOLATION_WEIGHT)
    for parameter in output.parameters():
        parameter[SENTIMENT_COLUMNS] *= LOGIT_SCALE


def _blend_targets(
    examples: Sequence[Example], teacher_logits: Tensor, emotion_names: Sequence[str]
) -> Tensor:
    labels, targets = build_targets(examples, emotion_names), teacher_logits.sigmoid()
    targets[:, SENTIMENT_COLUMNS] = teacher_logits[:, SENTIMENT_COLUMNS].softmax(1)
    targets[:, SARCASM_COLUMN] = labels[:, SARCASM_COLUMN]
    for example, target, label in zip(examples, targets, labels, strict=True):
        sentiment = target[SENTIMENT_COLUMNS]
        if example.source in PRIOR_CORRECTIONS:
            sentiment.lerp_(label[SENTIMENT_COLUMNS], PUBLIC_LABEL_WEIGHT)
        elif example.label == "ironic":
            sentiment += sentiment[-1] * torch.tensor(IRONY_REDISTRIBUTION)
        elif example.label != "literal":
            sentiment.lerp_(label[SENTIMENT_COLUMNS], MODEL_LABEL_WEIGHT)
            if example.emotions:
                target[EMOTION_COLUMNS] = label[EMOTION_COLUMNS]
    return targets


def _get_sarcasm_weight(example: Example) -> float:
    if example.source not in PRIOR_CORRECTIONS:
        return 1.0
    return 0.0 if example.label == "negative" else ASSUMED_LITERAL_WEIGHT
