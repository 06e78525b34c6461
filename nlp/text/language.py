"""Detects text that is not English, the only language that the models support."""

import re
import threading
import unicodedata
from functools import cache
from importlib import resources
from typing import Any

_SAMPLE_LENGTH = 600  # characters
_WORD = re.compile(r"(?<![@#\w])[^\W\d_]+(?:'[^\W\d_]+)?")
_LATIN_LETTER = re.compile("[a-z\u00c0-\u024f\u1e00-\u1eff]")
_MIN_COMMON_WORD_FRACTION = 0.15  # From this fraction of common English words, the identifier is skipped.
_MIN_LOG_ODDS = 12.0  # against English; a lower threshold misclassifies names and shell commands
_OTHER_LANGUAGES = "ca cs da de es et fi fr hr hu id it lt lv ms nl no pl pt ro sk sl sq sv sw tl tr vi"
# Ignored, because they are no evidence of another language.
_LOANWORDS = {"pizza", "pizzas", "pepperoni", "mozzarella", "margherita", "calzone", "pasta", "taco", "tacos"}
_identifier_lock = threading.Lock()


def is_non_english(text: str) -> bool:
    """Return whether the start of `text`, which has no markup, is clearly in another language."""
    sample = unicodedata.normalize("NFKC", text.strip()[:_SAMPLE_LENGTH]).lower().replace("’", "'")
    words = [word for word in _WORD.findall(sample) if word not in _LOANWORDS]
    common_word_count = sum(word in _load_common_words() for word in words)
    if common_word_count >= _MIN_COMMON_WORD_FRACTION * len(words):
        return False
    distinct_words = list(dict.fromkeys(words))
    letters = "".join(distinct_words)
    if 2 * len(_LATIN_LETTER.findall(letters)) < len(letters):
        return True
    if len(distinct_words) < 2:
        return False
    with _identifier_lock:
        identifier = _load_identifier()
    scores = dict(identifier.rank(" ".join(distinct_words)))
    return bool(max(scores.values()) - scores["en"] > _MIN_LOG_ODDS)


@cache
def _load_common_words() -> frozenset[str]:
    _heading, *lines = (
        resources.files("nlp.text").joinpath("english_words.txt").read_text("utf-8").splitlines()
    )
    return frozenset(" ".join(lines).split())


@cache
def _load_identifier() -> Any:
    """Load the identifier on first use, because it costs 0.5 s and 60 MB."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # start-up boundary

    full = LanguageIdentifier.from_model_file(MODEL_FILE)
    full.set_languages(["en", *_OTHER_LANGUAGES.split()])
    # Rebuilding from the reduced tables releases the weights of the other languages.
    tables = (full.nb_ptc, full.nb_pc, full.nb_classes, full.tk_nextmove, full.tk_output)
    return LanguageIdentifier(*tables, tk_row=full.tk_row)
