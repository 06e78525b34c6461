"""Rebuilds the vocabulary, the n-gram table and the LSTM."""

import json
import logging
import random
from itertools import chain
from pathlib import Path

from models.next.corpus import SOURCES, EncodedCorpus, read_corpus, sample_messages, select_words
from models.next.export import export_network
from models.next.fit import fit_network, initialize_network
from models.next.load import LSTM_FILE, NGRAMS_FILE, SPELLING_FILE, VOCABULARY_FILE
from models.next.spelling import pack_spelling
from models.next.vocabulary import find_excluded_words, restore_case
from models.weights import pack_arrays
from nlp.next.ngrams import NgramTable
from nlp.next.profanity import hash_word
from nlp.next.vocabulary import Vocabulary

log = logging.getLogger(__name__)
STEP_COUNT = 4_000


def train_model(data_directory: Path, output_directory: Path) -> None:
    """Fit on the public data in `data_directory` and write every weight file. Needs the `train` extra."""
    vocabulary, corpus = _write_tables(data_directory, output_directory)
    network = initialize_network(vocabulary, corpus)
    fit_network(network, corpus, STEP_COUNT)
    export_network(network, output_directory / LSTM_FILE)


def _write_tables(data_directory: Path, output_directory: Path) -> tuple[Vocabulary, EncodedCorpus]:
    log.info("Reading the corpora")
    sources = read_corpus(data_directory)
    messages = list(chain(*sources.values()))
    words = restore_case(select_words(sources), messages)
    excluded_words = find_excluded_words(words, messages)
    profanity = (data_directory / "nextword/profanity.txt").read_text("utf-8").splitlines()
    word_lists = {"words": words, "withheld": excluded_words, "profanity": sorted(map(hash_word, profanity))}
    output_directory.mkdir(parents=True, exist_ok=True)
    (output_directory / VOCABULARY_FILE).write_text(json.dumps(word_lists), "utf-8")
    vocabulary = Vocabulary(words, excluded_words)
    (output_directory / SPELLING_FILE).write_bytes(pack_spelling(vocabulary, sources))

    log.info("Counting n-grams")
    corpus = {name: list(map(vocabulary.encode_message, source)) for name, source in sources.items()}
    rng = random.Random(0)
    # No message is repeated, or its singleton n-grams would survive pruning.
    samples = [
        sample_messages(corpus[name], 1 if source.is_in_domain else source.late_rate, rng)
        for name, source in SOURCES.items()
    ]
    table = NgramTable.from_messages(chain(*samples), min_count=2)
    (output_directory / NGRAMS_FILE).write_bytes(pack_arrays(table.to_arrays()))
    return vocabulary, corpus
