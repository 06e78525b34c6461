"""Trains the sentiment model in two stages, then exports it."""

from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer

from models.sentiment.training.adaptation import run_adaptation, sample_adaptation_examples
from models.sentiment.training.calibration import calibrate_emotion_threshold, calibrate_temperature
from models.sentiment.training.examples import (
    load_irony_examples,
    load_message_examples,
    load_public_examples,
)
from models.sentiment.training.export import export_network
from models.sentiment.training.finetuning import run_finetuning
from models.sentiment.training.heads import fit_emoji_emotions, fit_sarcasm_head
from models.sentiment.training.known_words import list_known_words
from models.sentiment.training.network import (
    BASE_MODEL,
    BASE_REVISION,
    EMOTION_COLUMNS,
    SENTIMENT_COLUMNS,
    SentimentNetwork,
)
from models.sentiment.training.optimization import tokenize_batch
from models.sentiment.training.vocabulary import extend_vocabulary
from models.sentiment.weight_files import (
    EMOTIONS_FILE,
    ENCODER_FILE,
    HEAD_FILE,
    KNOWN_WORDS_FILE,
    SARCASM_FILE,
    TOKENIZER_FILE,
    load_encoder,
)
from models.weights import Weights, pack_arrays
from nlp.sentiment.heads import EmotionHead, SentimentHead
from nlp.sentiment.tokens import ChatTokenizer

QUANTIZATION_EXAMPLE_COUNT = 150


def train_model(data_directory: Path, output_directory: Path) -> None:
    """Train on the datasets in `data_directory`, and write the weight files to `output_directory`."""
    torch.manual_seed(0)
    public, calibration = load_public_examples(data_directory)
    irony, (messages, _) = load_irony_examples(data_directory), load_message_examples()
    emotion_names = sorted({name for example in public for name in example.emotions})
    vocabulary = extend_vocabulary(Tokenizer.from_pretrained(BASE_MODEL, revision=BASE_REVISION))
    vocabulary.tokenizer.save(str(output_directory / TOKENIZER_FILE), pretty=False)
    known_words = list_known_words(data_directory, vocabulary, (example.text for example in messages))
    (output_directory / KNOWN_WORDS_FILE).write_text("\n".join(known_words), "utf-8")

    tokenizer, network = ChatTokenizer(vocabulary.tokenizer), SentimentNetwork(vocabulary, len(emotion_names))
    run_finetuning(network, public, tokenizer, emotion_names)
    calibrate_temperature(network, calibration, tokenizer)
    run_adaptation(network, sample_adaptation_examples(public, irony, messages), tokenizer, emotion_names)
    windows = [
        tokenize_batch([example.text], tokenizer) for example in calibration[:QUANTIZATION_EXAMPLE_COUNT]
    ]
    export_network(network, windows, output_directory / ENCODER_FILE)

    encoder = load_encoder(Weights(output_directory))
    weight, bias = network.output.weight.detach().numpy().T, network.output.bias.detach().numpy()
    emotion_head = EmotionHead(
        np.array(emotion_names), weight[:, EMOTION_COLUMNS], bias[EMOTION_COLUMNS], np.array(0.5, np.float32)
    )
    emotion_head = calibrate_emotion_threshold(emotion_head, encoder, calibration)
    head_arrays = {
        HEAD_FILE: asdict(SentimentHead(weight[:, SENTIMENT_COLUMNS], bias[SENTIMENT_COLUMNS])),
        EMOTIONS_FILE: asdict(fit_emoji_emotions(emotion_head, encoder, public)),
        SARCASM_FILE: asdict(fit_sarcasm_head(encoder, public, irony, messages)),
    }
    for name, arrays in head_arrays.items():
        (output_directory / name).write_bytes(pack_arrays(arrays))
