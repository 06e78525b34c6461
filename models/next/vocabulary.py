"""Derives each word's usual case, and the words that must not be suggested, from tokenized messages."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from nlp.next.tokens import is_word, normalize_word

MIN_CAPITALIZED_FRACTION = 0.6
ONE_LETTER_WORDS = {"a", "I", "u"}
MARKUP_FRAGMENTS = {"amp", "gt", "lt", "rt", "http", "https", "www", "com", "unconvertable"}
INTRODUCTION_BIGRAMS = {("name", "is"), ("my", "name's"), ("call", "me"), ("meet", "you")}
GREETINGS = {"hi", "hey", "hello", "i'm", "thanks", "bye"}
MIN_NAME_CONTEXT_FRACTION = 0.04


def restore_case(words: Sequence[str], messages: Iterable[Sequence[str]]) -> list[str]:
    """Return the normalized `words` in their usual mid-sentence case: "the", "I", "Monday", "NASA"."""
    spelling_counts = defaultdict[str, Counter[str]](Counter)
    for message in messages:
        if message and message[0].istitle():  # Authors who use capitals at all.
            for previous_token, token in pairwise(message):
                # Excludes sentence starts, title case and all-caps text.
                if is_word(previous_token) and previous_token.islower():
                    spelling_counts[normalize_word(token)][token.replace("’", "'")] += 1
    return [_select_spelling(word, spelling_counts[word]) for word in words]


def _select_spelling(word: str, spelling_counts: Counter[str]) -> str:
    capitalized = Counter(
        {spelling: count for spelling, count in spelling_counts.items() if spelling != word}
    )
    if capitalized.total() > MIN_CAPITALIZED_FRACTION * spelling_counts.total():
        return capitalized.most_common(1)[0][0]
    return word


def find_excluded_words(words: Sequence[str], messages: Iterable[Sequence[str]]) -> list[str]:
    """Return the single letters, markup fragments and authors' first names among `words`."""
    counts, introduction_counts, greeting_counts = Counter[str](), Counter[str](), Counter[str]()
    for message in messages:
        tokens = [normalize_word(token) for token in message]
        counts.update(tokens)
        for first, second, word in zip(["", *tokens], tokens, tokens[1:], strict=False):
            if (first, second) in INTRODUCTION_BIGRAMS:
                introduction_counts[word] += 1
            elif second in GREETINGS:
                greeting_counts[word] += 1

    def is_name(word: str) -> bool:
        key = normalize_word(word).removesuffix("'s")
        name_context_count = introduction_counts[key] + greeting_counts[key]
        return (
            word[0].isupper()
            and introduction_counts[key] > 0
            and name_context_count >= MIN_NAME_CONTEXT_FRACTION * counts[key]
        )

    return [
        word
        for word in words
        if (len(word) == 1 and word not in ONE_LETTER_WORDS)
        or normalize_word(word) in MARKUP_FRAGMENTS
        or is_name(word)
    ]
