"""Normalizes chat text into words with character offsets."""

import html
import re
import unicodedata
from collections.abc import Container, Iterator
from importlib.resources import files
from itertools import product
from typing import NamedTuple

from nlp.sentiment.spelling import SpellingCorrector
from nlp.text.markup import MARKUP

IDENTITY = "xidentityx"  # Replaces every identity term; one token in the model's vocabulary.
MENTION = "@"
NEGATION_WINDOW = 3  # Number of words that a negator applies to.
MAX_IDENTITY_WORDS = 5
MAX_REPEATS = 3


def _read_resource_lines(name: str) -> list[str]:
    lines = files("nlp.sentiment").joinpath(name).read_text("utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


IDENTITY_TERMS = [term for line in _read_resource_lines("identities.txt") for term in line.split(", ")]
EMOTICONS = {
    "💔": r"</3+",
    "❤": r"<3+",
    "😢": r"[:;=]'-?\(+|T[_.]T|;[_-];",
    "🙁": r"[:=;]-?[(\[]+|(?<!\S)\)+:|(?<!\S)D:|:c",
    "😀": r"[:=]-?D+|[xX]D+|\\o/",
    "🙂": r"[:=]'?-?[)\]]+|(?<!\S)\(:|\^[_.-]*\^|:3",
    "😉": r";-?[)D]+",
    "😛": r"[:;=]-?[pP]",
    "😕": r"[:=]-?[/\\|sS]",
    "😑": r"-[_.]{1,9}-|>[_.]<",
}
_EMOTICON_EMOJI = list(EMOTICONS)
_TOKEN = re.compile(
    MARKUP.pattern
    + r"|(?P<handle>(?<!\w)@\w+)|(?P<shortcode>(?<!\w):[a-zA-Z]\w{1,31}:)|(?P<entity>&(?:amp|lt|gt|quot);)|"
    + r"(?P<hashtag>(?<!\w)#[a-zA-Z]{2,60}\b)|(?P<censored>(?<![^\s(])\*{4}(?!\*))|"
    + "".join(
        rf"(?P<emoticon{index}>(?:{pattern})(?![^\W_]))|" for index, pattern in enumerate(EMOTICONS.values())
    )
    + r"(?P<word>[^\W_]+(?:['’`´][^\W\d_]{1,2}\b)?)|"
    + r"(?P<punctuation>[!?.])(?P=punctuation)*|(?P<symbol>[^\s*_|~\\>#])"
)
_APOSTROPHES = str.maketrans("’`´‘“”", "''''\"\"")
_ELONGATION = re.compile(r"([a-z])\1{2,}")
_NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SPELLINGS = {
    variant: form
    for form, variants in (line.split(": ") for line in _read_resource_lines("spellings.txt"))
    for variant in variants.split(", ")
}
_IDENTITIES = {tuple((term + ending).split()) for term in IDENTITY_TERMS for ending in ("", "s", "'s")}
_NEGATORS = frozenset(("no", "not", "never", "nothing", "nobody", "neither", "nor", "hardly", "without"))
_IDENTITY_WORDS = {word for term in _IDENTITIES for word in term}
_IDENTITY_STARTS = {term[0] for term in _IDENTITIES}


class Word(NamedTuple):
    """A normalized word and its offsets in the original text."""

    form: str
    start: int
    end: int


def parse_words(
    text: str, vocabulary: Container[str], corrector: SpellingCorrector | None = None
) -> list[Word]:
    """Drop code, links and formatting, normalize spellings, and replace identity terms with `IDENTITY`.

    `vocabulary` selects among the candidate spellings of an elongated word, and `corrector` corrects typos.
    """
    words = [
        Word(form, *match.span())
        for match in _TOKEN.finditer(text)
        if (form := _normalize_match(match, vocabulary))
    ]
    if corrector:
        words = [_correct_word(word, corrector) for word in words]
    return list(_collapse_repeats(_mask_identities(words)))


def is_negator(word: str) -> bool:
    """Return whether the lowercase `word` negates the words that follow it."""
    return _SPELLINGS.get(word, word).endswith("n't") or word in _NEGATORS


def _normalize_match(match: re.Match[str], vocabulary: Container[str]) -> str:
    token = match[0]
    match match.lastgroup:
        case "word":
            return _normalize_word(token, vocabulary)
        case "punctuation":
            return token[:3]
        case "symbol":
            return "" if _is_modifier(token) else token.translate(_APOSTROPHES)
        case "mention" | "handle":
            return MENTION
        case "custom_emoji" | "shortcode":
            return _normalize_name(token.split(":")[1], vocabulary)
        case "hashtag":
            return _normalize_name(token, vocabulary)
        case "censored":
            return "*"
        case "entity":
            return html.unescape(token)
        case str(group) if group.startswith("emoticon"):
            return _EMOTICON_EMOJI[int(group.removeprefix("emoticon"))]
    return ""


def _normalize_name(name: str, vocabulary: Container[str]) -> str:
    """Split a snake_case or CamelCase emoji name or hashtag into normalized words."""
    parts = (_normalize_word(part, vocabulary) for part in _NAME_PART.findall(name))
    return " ".join(IDENTITY if (part,) in _IDENTITIES else part for part in parts)


def _is_modifier(symbol: str) -> bool:
    """Return whether `symbol` is a joiner, variation selector, skin tone or regional indicator."""
    return unicodedata.category(symbol) in {"Cf", "Mn", "Me", "Sk", "Cc", "Cs"} or "🇦" <= symbol <= "🇿"


def _normalize_word(word: str, vocabulary: Container[str]) -> str:
    word = unicodedata.normalize("NFKC", word.translate(_APOSTROPHES)).lower()
    if _ELONGATION.search(word):
        word = _collapse_elongation(word, vocabulary)
    return _SPELLINGS.get(word, word)


def _correct_word(word: Word, corrector: SpellingCorrector) -> Word:
    if word.form in _IDENTITY_WORDS or (form := corrector.correct_word(word.form)) == word.form:
        return word
    return word._replace(form=_SPELLINGS.get(form, form))


def _collapse_elongation(word: str, vocabulary: Container[str]) -> str:
    """Reduce each run to two letters ("goooood") or one ("baaaad"), preferring a known word."""
    parts = _ELONGATION.split(word, maxsplit=4)
    choices = [(part * 2, part) if index % 2 else (part,) for index, part in enumerate(parts)]
    spellings = ["".join(choice) for choice in product(*choices)]
    known_forms = (
        form for form in spellings if form in vocabulary or form in _SPELLINGS or (form,) in _IDENTITIES
    )
    return next(known_forms, spellings[-1])


def _mask_identities(words: list[Word]) -> Iterator[Word]:
    index = 0
    while index < len(words):
        word = words[index]
        length = (
            _match_identity_length(words[index : index + MAX_IDENTITY_WORDS])
            if word.form in _IDENTITY_STARTS
            else 0
        )
        yield Word(IDENTITY, word.start, words[index + length - 1].end) if length else word
        index += length or 1


def _match_identity_length(words: list[Word]) -> int:
    """Return the word count, including hyphens, of the longest identity term that starts `words`; else 0."""
    for length in range(len(words), 0, -1):
        forms = [word.form for word in words[:length]]
        if tuple(form for form in forms if form != "-") in _IDENTITIES:
            return length
    return 0


def _collapse_repeats(words: Iterator[Word]) -> Iterator[Word]:
    """Limit a run of identity terms or mentions to one word, and any other run to `MAX_REPEATS`."""
    previous, run_length = "", 0
    for word in words:
        run_length = run_length + 1 if word.form == previous else 1
        previous = word.form
        if run_length <= (1 if word.form in (IDENTITY, MENTION) else MAX_REPEATS):
            yield word
