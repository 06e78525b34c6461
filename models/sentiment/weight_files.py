"""Reads the parts of the neural sentiment model from its weight files."""

from tokenizers import Tokenizer

from models.weights import Weights
from nlp.onnx import open_onnx_session
from nlp.sentiment.encoder import SentimentEncoder
from nlp.sentiment.heads import SentimentHead
from nlp.sentiment.spelling import SpellingCorrector
from nlp.sentiment.tokens import ChatTokenizer

ENCODER_FILE = "encoder.onnx"
TOKENIZER_FILE = "tokenizer.json"
KNOWN_WORDS_FILE = "known_words.txt"
HEAD_FILE = "head.npz"
EMOTIONS_FILE = "emotions.npz"
SARCASM_FILE = "sarcasm.npz"


def load_encoder(weights: Weights) -> SentimentEncoder:
    """Load the spelling corrector, the tokenizer and the ONNX graph."""
    corrector = SpellingCorrector(weights.read_bytes(KNOWN_WORDS_FILE).decode().split())
    tokenizer = ChatTokenizer(Tokenizer.from_buffer(weights.read_bytes(TOKENIZER_FILE)), corrector)
    return SentimentEncoder(open_onnx_session(weights.directory / ENCODER_FILE), tokenizer)


def load_head(weights: Weights) -> SentimentHead:
    """Load the sentiment head, which is the only part that retraining replaces."""
    return SentimentHead(**weights.read_arrays(HEAD_FILE))
