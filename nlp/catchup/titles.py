"""Extracts a conversation's title as one contiguous span of one of its messages."""

import heapq
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from nlp.text.markup import mask_markup
from nlp.text.span import Span
from nlp.topics.words import iter_content_runs, normalize_word

MAX_TITLE_CHARACTERS = 52
MAX_SOURCE_MESSAGES = 6
MAX_SOURCE_CHARACTERS = 400
POSITION_DISCOUNT = 0.4  # Multiplies the score for each earlier message with content words.
CLAUSE_DISCOUNT = 0.75  # Multiplies the score for each earlier clause with content words.
FALLBACK_TITLE = "Small talk"

_NOT_PROSE = re.compile(r"\|\|.+?\|\||(?<!\w)@[\w.]+|:[a-z][\w+-]+:", re.DOTALL)  # Spoilers, mentions, emoji.
_CLAUSE_BREAK = re.compile(r"[,;:.!?…]+(?:\s+|$)|\s[-–—]+\s|\s{2,}|[\n()]|\s(?=(?:but|because|so that)\s)")
_ANNOUNCEMENT_PREFIX = re.compile(
    r"\W*(?:heads[ -]up|(?:quick |friendly )?reminder|announcement|psa)\b", re.IGNORECASE
)
# Dropping one of these from the start of a title would reverse or overstate its meaning.
_QUALIFIER = re.compile(
    r"\b(?:no|not|never|nobody|none|without|cannot|cant|wont|dont|didnt|doesnt|isnt|\w+n['’]t"
    r"|if|unless|maybe|might|wish|almost|probably|apparently|hopefully|used to"
    r"|think|thought|heard|hope|guess|wonder|bet|said|says)\b(?! forget)",
    re.IGNORECASE,
)
_NEGATION = re.compile(r"\b(?:not|no|never)\b|n['’]t\b", re.IGNORECASE)
_MODIFIER = re.compile(r"(?:\b(?:new|first|last|best|big|good|next|\d+)\s)+$", re.IGNORECASE)
_COMPLEMENT = re.compile(
    r"(?:\s(?:is |are |was |at |on |in |by )?"
    r"(?:down|up|off|out|back|over|today|tonight|tomorrow|\d[\w:.]*)\b)+",
    re.IGNORECASE,
)
_QUESTION_FORM = re.compile(
    r"\W*(?:(?:hey|hi|hello|so|ok|wait|also|btw|um|guys|all)\W+)*"
    r"(?:any(?:one|body)|(?:what|who|where|when|how|why)(?:['’]?s|\s(?:is|are|was|do|does|did|can|should|would))"
    r"|(?:does|did|is|are|has|can|could|should|would)\s(?:any\w*|some\w+|i|we|you|there|the|it|this|that)"
    r"|(?:do|have)\s(?:i|we|you))\b",
    re.IGNORECASE,
)


class Title(NamedTuple):
    """A title, and the index of the text that it is a span of."""

    text: str
    source_index: int


def extract_title(texts: Sequence[str]) -> Title:
    """Return the clause, early in `texts`, whose content words recur most, trimmed of filler words."""
    texts = [_NOT_PROSE.sub("  ", mask_markup(text[:MAX_SOURCE_CHARACTERS])) for text in texts]
    frequencies = Counter(stem for text in texts for stem in _list_stems(text))
    sources = (
        (index, clauses) for index, text in enumerate(texts) if (clauses := list(_extract_clauses(text)))
    )
    scores: dict[Title, float] = {}
    for rank, (index, clauses) in enumerate(islice(sources, MAX_SOURCE_MESSAGES)):
        for clause_rank, clause in enumerate(clauses):
            weights = (1 + math.log(frequencies[stem] or 1) for stem in _list_stems(clause))
            discount = POSITION_DISCOUNT**rank * CLAUSE_DISCOUNT**clause_rank
            scores[Title(format_label(clause), index)] = sum(heapq.nlargest(3, weights)) * discount
    return max(scores, key=scores.__getitem__, default=Title(FALLBACK_TITLE, 0))


def list_content_words(text: str) -> list[Span]:
    """Return the spans of the words of `text` that can name a subject."""
    return [span for run in iter_content_runs(text) for span in run]


def _list_stems(text: str) -> list[str]:
    words = (normalize_word(span.extract_text(text)).removesuffix("s") for span in list_content_words(text))
    return list(dict.fromkeys(words))


def _extract_clauses(text: str) -> Iterator[str]:
    """Yield each clause that has content words, from its first content word to its last."""
    start = prefix.end() if (prefix := _ANNOUNCEMENT_PREFIX.match(text)) else 0
    for separator in _CLAUSE_BREAK.finditer(text + "\n", start):
        clause, start = text[start : separator.start()], separator.end()
        if words := list_content_words(clause):
            yield _trim_clause(clause, words, is_question="?" in separator[0] or is_question_form(clause))


def _trim_clause(clause: str, words: Sequence[Span], *, is_question: bool) -> str:
    if len(words) == 1 and len(clause) <= MAX_TITLE_CHARACTERS:
        return clause.strip() + "?" * is_question
    prefix = clause[: words[0].start]
    kept_prefix = _QUALIFIER.search(prefix) or _MODIFIER.search(prefix)
    start = kept_prefix.start() if kept_prefix else words[0].start
    end = max((word.end for word in words if word.end - start <= MAX_TITLE_CHARACTERS), default=words[0].end)
    if end < words[-1].end:
        return clause[start:end] + "…"
    if _NEGATION.search(clause, end):
        end = len(clause.rstrip())
    elif complement := _COMPLEMENT.match(clause, end):
        end = complement.end()
    if end - start > 2 * MAX_TITLE_CHARACTERS:
        return clause[start : words[-1].end] + "…"
    return clause[start:end] + "?" * is_question


def is_question_form(text: str) -> bool:
    """Return whether `text` starts like a question, as in "anyone know" or "how do", with or without "?"."""
    return bool(_QUESTION_FORM.match(text))


def format_label(label: str) -> str:
    """Capitalize the first word of `label`, unless it has inner capitals, as "iPhone" does."""
    return label[:1].upper() + label[1:] if label.partition(" ")[0].islower() else label
