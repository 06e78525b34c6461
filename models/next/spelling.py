"""Derives the corpus misspellings and the two-word names. Needs the `train` extra."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

from spellchecker import SpellChecker

from models.next.corpus import Messages
from nlp.next.correction import collapse_spelling, strip_vowels
from nlp.next.names import NameBigram
from nlp.next.tokens import is_word, normalize_word
from nlp.next.vocabulary import Vocabulary

# A word missing from the dictionary is a misspelling if a similar word's frequency rank is this much lower.
MIN_RANK_RATIO, MIN_SHORT_WORD_RANK_RATIO = 1.5, 8
MAX_SHORT_WORD_LENGTH = 4
MAX_SLANG_RANK = 4000  # A short word that is this frequent ("lol", "bro") is intentional.
# Errors that the rules miss, some because the dictionary has them.
KNOWN_MISSPELLINGS = frozenset(
    """
    accidently advices allways aways brazillian cant childrens fourty fuschia heros hes hows incase
    knowledgable millenials millenium noticable potatos probly rythem shes softwares som wether whats
    wheres womens wont
    """.split()  # noqa: SIM905
)
# Not in the dictionary, but intentional.
INFORMAL_WORDS = frozenset(
    """
    admin bday bf bot bromance c'mon cafe calc camo chia comp fam fiance gif googled hmmm hmu hotkey hrs
    intro jk manga masala meh mins mmm orc pho rad repost stat texting vid voila
    """.split()  # noqa: SIM905
)
MIN_NAME_COUNT, MIN_NAME_SOURCE_COUNT, MIN_CAPITALIZED_FRACTION = 3, 2, 0.6
MIN_ALWAYS_NAME_COUNT = 25
NAME_SMOOTHING_COUNT = 3

# Substitutions that map a British spelling, a plural or a contraction to its dictionary form.
_VALID_VARIANTS = (
    (r"(?<=\w{3}[^s])s$", ""),
    (r"'(?:d|ve|ll|s)$", ""),
    ("our", "or"),
    (r"(?<=\w{3}[iy])s(?=e|ing|ation)", "z"),
    (r"(?<=[bt])re(?=s?$)", "er"),
    (r"(?<=\w{3}[ae])ll(?=ed|ing|er)", "l"),
    (r"(?<=def|off|lic)ence", "ense"),
)
_ELONGATION_OR_JOINED_WORDS = re.compile(
    r"(.)\1\1|^(?:a|at|as|in|of|after|each|even|every|more|thank)"
    r"(?:all|between|bit|course|fact|front|least|little|lot|other|so|though|time|well|you)$"
)


def pack_spelling(vocabulary: Vocabulary, corpus: Mapping[str, Messages]) -> bytes:
    """Serialize `SPELLING_FILE`."""
    misspellings = list(filter(MisspellingDetector(vocabulary.words).is_misspelled, vocabulary.words))
    content = {"misspellings": misspellings, "names": find_names(vocabulary, corpus)}
    return json.dumps(content, separators=(",", ":")).encode()


class MisspellingDetector:
    """Flags a word that is not in the dictionary and resembles a more frequent word that is.

    `words` are ordered by descending frequency.
    """

    def __init__(self, words: Sequence[str]) -> None:
        self._dictionary = SpellChecker()
        self._ranks = {word.lower(): rank for rank, word in enumerate(words, 1)}
        self._correct_words = {word for word in self._ranks if word in self._dictionary}
        self._contractions = {
            word.replace("'", "")
            for word in self._ranks
            if word in self._correct_words or word.endswith(("'ve", "'ll"))
        }
        by_descending_rank = sorted(self._correct_words, key=self._ranks.__getitem__, reverse=True)
        self._collapsed_ranks = {collapse_spelling(word): self._ranks[word] for word in by_descending_rank}
        self._consonant_ranks = {strip_vowels(word): self._ranks[word] for word in by_descending_rank}

    def is_misspelled(self, word: str) -> bool:
        """Return whether `word`, one of `words`, is a typo, an elongation or lacks an apostrophe."""
        key = word.lower()
        if key in KNOWN_MISSPELLINGS:
            return True
        if key in self._dictionary or key in INFORMAL_WORDS:
            return False
        if not word.islower():
            return word.istitle() and bool(_ELONGATION_OR_JOINED_WORDS.search(key))
        if key in self._contractions or _ELONGATION_OR_JOINED_WORDS.search(key):
            return True
        if any(re.sub(*rule, key) in self._dictionary for rule in _VALID_VARIANTS):
            return False
        return self._has_frequent_neighbor(key)

    def _has_frequent_neighbor(self, word: str) -> bool:
        rank = self._ranks[word]
        if len(word) > 2 and self._collapsed_ranks.get(collapse_spelling(word), rank) < rank:
            return True
        neighbors = self._correct_words.intersection(self._dictionary.edit_distance_1(word))
        if len(word) > MAX_SHORT_WORD_LENGTH:
            ranks = [
                self._consonant_ranks.get(strip_vowels(word), rank),
                *map(self._ranks.__getitem__, neighbors),
            ]
            return MIN_RANK_RATIO * min(ranks) < rank
        return any(
            MIN_SHORT_WORD_RANK_RATIO * self._ranks[neighbor] < rank
            and (rank > MAX_SLANG_RANK or (len(word) > 2 and sorted(neighbor) == sorted(word)))
            for neighbor in neighbors
        )


def find_names(vocabulary: Vocabulary, corpus: Mapping[str, Messages]) -> list[NameBigram]:
    """Return the bigrams whose second word is usually capitalized after a capitalized first word."""
    first_counts, bigram_counts = Counter[str](), Counter[tuple[str, str]]()
    successors = defaultdict[tuple[str, str], Counter[str]](Counter)  # Spellings after a capitalized word.
    sources = defaultdict[tuple[str, str], set[str]](set)
    for source, messages in corpus.items():
        for message in messages:
            if not message[0].istitle():  # Authors who use no capitals.
                continue
            for (previous, first), second in zip(pairwise(message), [*message[2:], "."], strict=False):
                if not (previous.islower() and is_word(previous)):  # Excludes title case and sentence starts.
                    continue
                key = normalize_word(first), normalize_word(second)
                bigram_counts[key] += 1
                if first.istitle():
                    first_counts[key[0]] += 1
                    successors[key][second.replace("’", "'")] += 1
                    sources[key].add(source)
    names = []
    for key, spellings in successors.items():
        ((spelling, count),) = spellings.most_common(1)
        if (
            spelling.istitle()
            and all(len(word) > 1 and vocabulary.is_suggestible(word) for word in key)
            and count >= max(MIN_NAME_COUNT, MIN_CAPITALIZED_FRACTION * spellings.total())
            and len(sources[key]) >= MIN_NAME_SOURCE_COUNT
        ):
            probability = round(count / (first_counts[key[0]] + NAME_SMOOTHING_COUNT), 3)
            is_always_name = count >= max(
                MIN_ALWAYS_NAME_COUNT, MIN_CAPITALIZED_FRACTION * bigram_counts[key]
            )
            names.append(NameBigram(key[0], spelling, probability, is_always_name))
    return sorted(names)
