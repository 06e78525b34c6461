"""Calibrates the network's outputs on held-out examples."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import batched

import numpy as np
import torch
from scipy.optimize import minimize_scalar
from sklearn.metrics import f1_score
from torch.nn import functional

from models.sentiment.training.examples import TARGETS, Example
from models.sentiment.training.network import PADDING_ID, SENTIMENT_COLUMNS, SentimentNetwork
from models.sentiment.training.optimization import tokenize_batch
from nlp.sentiment.encoder import SentimentEncoder
from nlp.sentiment.heads import EmotionHead
from nlp.sentiment.tokens import ChatTokenizer

BATCH_SIZE = 32


def calibrate_temperature(
    network: SentimentNetwork, examples: Sequence[Example], tokenizer: ChatTokenizer
) -> None:
    """Scale the sentiment logits of `network`, in place, to minimize the cross-entropy on `examples`."""
    offsets = torch.tensor([example.logit_offsets for example in examples])
    targets = torch.tensor([TARGETS[example.label] for example in examples])
    texts = [example.text for example in examples]
    batches = (tokenize_batch(batch, tokenizer) for batch in batched(texts, BATCH_SIZE, strict=False))
    with torch.no_grad():
        logits = torch.cat([network(ids, ids != PADDING_ID)[0][:, SENTIMENT_COLUMNS] for ids in batches])
        result = minimize_scalar(
            lambda scale: functional.cross_entropy(scale * logits + offsets, targets).item(), bounds=(0.2, 3)
        )
        for parameter in network.output.parameters():
            parameter[SENTIMENT_COLUMNS] *= result.x


def calibrate_emotion_threshold(
    head: EmotionHead, encoder: SentimentEncoder, examples: Sequence[Example]
) -> EmotionHead:
    """Set the threshold with the best micro F1. It is shared, as rare emotions have too few examples."""
    examples = [example for example in examples if example.emotions]
    probabilities = head.predict_probabilities(encoder.embed_texts([example.text for example in examples]))
    true_labels = [[name in example.emotions for name in head.names] for example in examples]
    best_threshold = max(
        np.arange(0.1, 0.55, 0.05, dtype=np.float32),
        key=lambda threshold: f1_score(true_labels, probabilities >= threshold, average="micro"),
    )
    return replace(head, threshold=np.array(best_threshold))
