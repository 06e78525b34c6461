"""Fits the sarcasm head and corrects the emotion head, on the exported encoder's vectors."""

import random
from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge

from models.sentiment.training.examples import Example, expand_emoji_emotions
from nlp.sentiment.encoder import SentimentEncoder
from nlp.sentiment.heads import EmotionHead, SarcasmHead

PUBLIC_ROW_COUNT = 3000
L2_PENALTY = 10.0
MESSAGE_SARCASM_WEIGHT = 5.0  # Sarcastic chat messages are few, and closest to what users type.
IRONY_WEIGHT = 0.5  # The irony dataset includes situational irony, which is not sarcasm.
EMOJI_LOGIT, MAX_OTHER_LOGIT = 1.5, -4.0  # Targets for an emoji's emotion, and for the other emotions.


def fit_sarcasm_head(
    encoder: SentimentEncoder, public: list[Example], irony: list[Example], messages: list[Example]
) -> SarcasmHead:
    """Fit a logistic regression. Rows of `public` that are not negative are assumed literal."""
    literal = [example for example in public[:PUBLIC_ROW_COUNT] if example.label != "negative"]
    examples = literal + irony + messages
    label_weights = {"sarcastic": MESSAGE_SARCASM_WEIGHT, "ironic": IRONY_WEIGHT}
    classifier = LogisticRegression(alpha=L2_PENALTY, max_iter=300).fit(
        encoder.embed_texts([example.text for example in examples]),
        [example.is_sarcastic for example in examples],
        sample_weight=[label_weights.get(example.label, 1.0) for example in examples],
    )
    return SarcasmHead(classifier.coef_[0].astype(np.float32), np.array(classifier.intercept_[0], np.float32))


def fit_emoji_emotions(head: EmotionHead, encoder: SentimentEncoder, public: list[Example]) -> EmotionHead:
    """Correct `head` by ridge regression, to predict each emoji's emotion and keep its logits on `public`."""
    examples = expand_emoji_emotions(random.Random(0))
    vectors = encoder.embed_texts([example.text for example in examples + public[:PUBLIC_ROW_COUNT]])
    logits = vectors[: len(examples)] @ head.weight + head.bias
    is_labelled = [[name in example.emotions for name in head.names] for example in examples]
    changes = np.zeros((len(vectors), len(head.names)), np.float32)
    changes[: len(examples)] = np.where(is_labelled, EMOJI_LOGIT, logits.clip(max=MAX_OTHER_LOGIT)) - logits
    regression = Ridge(L2_PENALTY).fit(vectors, changes)
    return replace(head, weight=head.weight + regression.coef_.T, bias=head.bias + regression.intercept_)
