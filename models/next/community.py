"""Builds the file that adds a community's words and n-grams to the shipped model."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from models.next.vocabulary import find_excluded_words, restore_case
from models.weights import pack_arrays
from nlp.next.ngrams import MAX_VOCABULARY_SIZE, NgramTable
from nlp.next.tokens import is_word, normalize_word
from nlp.next.vocabulary import Vocabulary

MIN_MESSAGE_COUNT = 2  # A word in only one message is probably a typo.
MAX_WORD_LENGTH = 30


def pack_community(shipped: Vocabulary, messages: Sequence[Sequence[str]]) -> bytes:
    """Serialize `COMMUNITY_FILE` from one or more tokenized `messages`."""
    words = _find_new_words(shipped, messages)
    table = NgramTable.from_messages(map(shipped.append_words(words).encode_message, messages))
    return pack_arrays({**table.to_arrays(), "words": np.array(words, str)})


def _find_new_words(shipped: Vocabulary, messages: Sequence[Sequence[str]]) -> list[str]:
    message_counts = Counter(
        word
        for message in messages
        for word in dict.fromkeys(map(normalize_word, message))
        if word not in shipped and is_word(word) and len(word) <= MAX_WORD_LENGTH
    )
    candidates = message_counts.most_common(MAX_VOCABULARY_SIZE - len(shipped))
    words = restore_case([word for word, count in candidates if count >= MIN_MESSAGE_COUNT], messages)
    excluded_words = set(find_excluded_words(words, messages))
    return [word for word in words if word not in excluded_words]
