"""The tokenizer of the next-word model, shared by training and inference."""

import re
from collections.abc import Iterator

from nlp.text.markup import MARKUP

START, END = "<start>", "<end>"
UNKNOWN, NAME, NUMBER, EMOJI, LINK = "<unknown>", "<name>", "<number>", "<emoji>", "<link>"
PLACEHOLDERS = (START, END, UNKNOWN, NAME, NUMBER, EMOJI, LINK)
SENTENCE_ENDS = (".", "?", "!")
ELLIPSIS = "..."
PUNCTUATION = (*SENTENCE_ENDS, ELLIPSIS, ",", ":", ";", "-", "–", "“", "”", "(", ")", "/", "&", "$", "%")

WORD = r"[^\W\d_]+(?:['’][^\W\d_]+)*"
# Their period does not end a sentence. Each maps to a token that the model knows in the same role.
_ABBREVIATIONS = {
    "e.g.": "like",
    "i.e.": ",",
    "approx.": "about",
    "incl.": "including",
    "esp.": "especially",
    "cf.": "see",
    "u.s.": "USA",
    **{
        abbreviation: abbreviation.replace(".", "")
        for abbreviation in ("vs.", "etc.", "a.k.a.", "a.m.", "p.m.", "u.k.", "u.s.a.", "dept.", "ft.", "jr.")
    },
    **{f"{title.lower()}.": title for title in ("Mr", "Mrs", "Dr", "St")},
}
_ABBREVIATION = "|".join(map(re.escape, sorted(_ABBREVIATIONS, key=len, reverse=True)))
_TOKEN = re.compile(
    MARKUP.pattern
    + r"|(?P<name>(?:\[[A-Z]+\]|[@#]\w+|\b[ru]/\w+)(?:['’]s\b)?)"
    + r"|(?P<emoji>(?:[\u2600-\u27bf\U0001f000-\U0001faff][\ufe0f\u200d]*)+"
    + r"|(?<!\w):[a-z_]{2,32}:|[:;=]['-]?(?:[()]+|[DPp/](?![\w/]))|<3)"
    + rf"|(?P<abbreviation>(?<![\w.])(?ai:{_ABBREVIATION})(?![\w.]))"
    + r"|(?P<number>[^\W\d_]{0,8}\d+(?:[.,:]\d+)*[^\W_]*)"
    + f"|(?P<word>{WORD})"
    + r"|(?P<ellipsis>\.{2,}|…+)|(?P<question>[?!]*\?[?!]*)|(?P<exclamation>!+)"
    + r"|(?P<dash>(?<!\w)-+|-+(?!\w)|--+|[–—])"
    + r'|(?P<opening_quote>(?<![^\s(])"(?=\S)|“)|(?P<closing_quote>["”])'
    + r"|(?P<mark>[-.,:;()/&$%])"
)
_TOKENS_BY_GROUP = {
    "code": UNKNOWN,
    "mention": NAME,
    "name": NAME,
    "custom_emoji": EMOJI,
    "emoji": EMOJI,
    "time_stamp": NUMBER,
    "number": NUMBER,
    "link": LINK,
    "ellipsis": ELLIPSIS,
    "question": "?",
    "exclamation": "!",
    "dash": "–",
    "opening_quote": "“",
    "closing_quote": "”",
}


def scan_tokens(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    """Yield each token with its match. Words keep their spelling; other tokens are normalized."""
    for match in _TOKEN.finditer(text):
        if match.lastgroup == "abbreviation":
            yield _ABBREVIATIONS[match[0].lower()], match
        else:
            yield _TOKENS_BY_GROUP.get(match.lastgroup or "", match[0]), match


def tokenize_text(text: str) -> list[str]:
    """Return the tokens of `text`."""
    return [token for token, _ in scan_tokens(text)]


def is_word(token: str) -> bool:
    """Return whether `token` is neither punctuation nor a placeholder."""
    return token[0].isalpha()


def normalize_word(word: str) -> str:
    """Lowercase `word` and normalize its apostrophes."""
    return word.lower().replace("’", "'")
