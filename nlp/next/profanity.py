"""Detects profanity and slurs, from hashes of a public list and a regular expression."""

import hashlib
import re
from collections.abc import Iterable
from functools import lru_cache

from nlp.next.tokens import normalize_word

# Compounds, respellings and slurs that the public list lacks.
_PROFANE_ROOTS = re.compile(
    r"f+u+c+k|shit|bitch|whore|slut|porn|nigg[aeu]|fagg|dick(?:head|wad)|douche|wank|god+am|masturbat"
    r"|(?:dumb|jack|bad|smart|fat|kick)ass|ass(?:hat|wipe)"
    r"|^(?:f+c?u?k+(?:n|in|ing|ed|er)?|fck\w+|wtf|stfu|gtfo|omfg|lmfao|fml|mofo|mf|af|piss(?:e[sd])?|arse"
    r"|crap(?:py)?|damn(?:ed|it)?|dammit|bugger|cuck|hoe|thot|skank|twat|prick|pedo|(?:re|lib)?tard(?:ed)?"
    r"|spaz|midget|dyke|homo|lesbo|sissy|tranny|trannie|chink|chinaman|gook|jap|gypsy|redskin|squaw|injun)$"
)
_SUFFIX_REPLACEMENTS = (("", ""), ("'s", ""), ("s", ""), ("sses", "ss"), ("ies", "y"), ("ed", "e"))


def hash_word(word: str) -> str:
    """Return the digest under which `word` is stored, so that the weight files contain no profanity list."""
    return hashlib.blake2s(normalize_word(word).encode(), digest_size=6).hexdigest()


class ProfanityFilter:
    """A container of profane words and their inflections. `digests` are results of `hash_word`."""

    def __init__(self, digests: Iterable[str]) -> None:
        self._digests = frozenset(digests)
        self._is_profane = lru_cache(4096)(self._match_forms)

    def __contains__(self, word: str) -> bool:
        return self._is_profane(normalize_word(word))

    def _match_forms(self, word: str) -> bool:
        forms = [
            word.removesuffix(suffix) + replacement
            for suffix, replacement in _SUFFIX_REPLACEMENTS
            if word.endswith(suffix)
        ]
        return any(_PROFANE_ROOTS.search(form) or hash_word(form) in self._digests for form in forms)


def mask_word(word: str) -> str:
    """Replace every letter after the first by an asterisk."""
    return word[0] + "*" * (len(word) - 1)
