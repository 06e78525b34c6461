"""Reads the weight files of the next-word model."""

from models.weights import Weights
from nlp.next.community import CommunityAdapter
from nlp.next.language_model import LanguageModel
from nlp.next.model import NextWordModel
from nlp.next.names import NameBigram, NameTable
from nlp.next.ngrams import NgramTable
from nlp.next.profanity import ProfanityFilter
from nlp.next.vocabulary import Vocabulary

VOCABULARY_FILE, NGRAMS_FILE, LSTM_FILE = "vocabulary.json", "ngrams.npz", "lstm.onnx"
SPELLING_FILE = "spelling.json"
COMMUNITY_FILE = "community.npz"  # Only in a retrained version.


def load_model(weights: Weights) -> NextWordModel:
    """Build the model from `weights`."""
    word_lists, spelling = weights.read_json(VOCABULARY_FILE), weights.read_json(SPELLING_FILE)
    vocabulary = Vocabulary(word_lists["words"], word_lists["withheld"] + spelling["misspellings"])
    shipped = LanguageModel(
        vocabulary,
        NgramTable.from_arrays(weights.read_arrays(NGRAMS_FILE)),
        NameTable(map(NameBigram._make, spelling["names"]), vocabulary),
        weights.directory / LSTM_FILE,
    )
    return NextWordModel(shipped, ProfanityFilter(word_lists["profanity"]), load_community(weights, shipped))


def load_community(weights: Weights, shipped: LanguageModel) -> CommunityAdapter | None:
    """Parse `COMMUNITY_FILE`. Return None if `weights` is not a retrained version."""
    if COMMUNITY_FILE not in weights.override_files:
        return None
    arrays = weights.read_arrays(COMMUNITY_FILE)
    vocabulary = shipped.vocabulary.append_words(arrays["words"].tolist())
    return CommunityAdapter(shipped, vocabulary, NgramTable.from_arrays(arrays))
