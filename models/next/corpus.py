"""The public training corpora and their sampling rates."""

import html
import random
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from common.files import read_records
from nlp.next.tokens import is_word, normalize_word, tokenize_text

Messages = list[list[str]]
EncodedCorpus = Mapping[str, list[list[int]]]  # Token ids of each message, by source name.
VOCABULARY_SIZE = 26_000
IN_DOMAIN_WEIGHT = 3
MAX_DUPLICATE_TOKENS = 5  # Short duplicates ("how are you?") are natural; longer ones are pasted.


@dataclass(frozen=True)
class Source:
    """A corpus. A sampling rate is the expected number of times that each message occurs per epoch."""

    path: str
    early_rate: float
    late_rate: float  # For the last part of training, which favors in-domain text.
    is_in_domain: bool = False  # Casual chat.
    field: str = "text"


SOURCES = {
    "reddit": Source("nextword/reddit.train.jsonl.gz", 1.3, 1.5, is_in_domain=True),
    "chitchat": Source("nextword/chitchat.train.jsonl.gz", 1, 0.85, is_in_domain=True),
    "tse": Source("sentiment/tse.train.jsonl.gz", 1, 0.4, is_in_domain=True),
    "raop": Source("odds/raop.train.json.gz", 1, 0.5, is_in_domain=True, field="request_text_edit_aware"),
    "casino": Source("nextword/casino.train.jsonl.gz", 1, 0.7, is_in_domain=True),
    "selfdialogue": Source("nextword/selfdialogue.train.jsonl.gz", 0.55, 0.15),
    "irc": Source("nextword/irc.train.jsonl.gz", 0.55, 0.2),
    "topical": Source("nextword/topical.train.jsonl.gz", 0.6, 0.15),
    "persona": Source("nextword/persona.train.jsonl.gz", 0.4, 0.1),
    "tweeteval": Source("sentiment/tweeteval.train.jsonl.gz", 0.55, 0.15),
    "titles": Source("topics/reddit.train.jsonl.gz", 0.7, 0.25),
    "stackexchange": Source("topics/stackexchange.train.jsonl.gz", 0.4, 0.1),
}


def read_corpus(data_directory: Path) -> dict[str, Messages]:
    """Return the tokenized messages of each source."""
    return {name: list(_read_messages(data_directory, source)) for name, source in SOURCES.items()}


def _read_messages(data_directory: Path, source: Source) -> Iterator[list[str]]:
    earlier_lines = set()
    for record in read_records(data_directory / source.path):
        for line in html.unescape(record[source.field]).replace("`", "'").splitlines():
            tokens = tokenize_text(line)
            if tokens and (line not in earlier_lines or len(tokens) <= MAX_DUPLICATE_TOKENS):
                earlier_lines.add(line)
                yield tokens


def select_words(corpus: Mapping[str, Messages]) -> list[str]:
    """Return the most frequent normalized words. Requiring two sources besides IRC excludes user names."""
    word_counts, source_counts = Counter[str](), Counter[str]()
    for name, messages in corpus.items():
        counts = Counter(normalize_word(token) for message in messages for token in message if is_word(token))
        weight = IN_DOMAIN_WEIGHT if SOURCES[name].is_in_domain else 1
        word_counts.update({word: weight * count for word, count in counts.items()})
        if name != "irc":
            source_counts.update(counts.keys())
    return [word for word, _ in word_counts.most_common() if source_counts[word] >= 2][:VOCABULARY_SIZE]


def sample_messages(messages: list[list[int]], rate: float, rng: random.Random) -> list[list[int]]:
    """Return `rate * len(messages)` messages. A `rate` above 1 repeats them."""
    repetitions, fraction = divmod(rate, 1)
    return messages * int(repetitions) + rng.sample(messages, int(fraction * len(messages)))
