"""Detects date-like text that the grammar parsed only in part or not at all."""

import re
from calendar import day_name
from collections.abc import Sequence
from difflib import get_close_matches

from nlp.temporal.expressions import TemporalExpression
from nlp.temporal.rules import MONTH_NAME, get_phrases, join_alternatives
from nlp.temporal.values import DateSpecificity, Mention

_CONTEXT_CHARACTERS = 32
_MIN_WEEKDAY_SIMILARITY = 0.8
_WEEKDAY_NAMES = [name.lower() for name in day_name]

# These patterns run on text in which every parsed mention is replaced by NUL characters.
_QUALIFIER_BEFORE_DATE = re.compile(
    r"\b(?:(?:days?|weeks?|months?|fortnight) (?:from|after|before|past)|following|every|each|other|alternate"
    r"|second|third|fourth|2nd|3rd|4th|next|or|either|maybe|probably|possibly|tentatively|likely|sometime)"
    r"(?: on| the)? \Z",
    re.IGNORECASE,
)
_QUALIFIER_AFTER_DATE = re.compile(
    r" (?:(?:after|before|following)\b(?! (?:class|school|work|lunch|dinner|practice|lectures?|\0))"
    r"(?=[^.!\n\0]{0,20}(?:break|that|next|finals|exams|midterms|holiday|week|\bwe\b|giving|easter|mas\b))"
    r"|of [^.!\n\0]{0,15}(?:week|month|break|semester|term)\b|or \0)",
    re.IGNORECASE,
)
_UNCERTAINTY = re.compile(
    r"\b(?:date|time|day) (?:is )?(?:tb[acd]|to be)\b|\btentative|\(\?\)|\bi think\b", re.IGNORECASE
)
_EXCEPTION = re.compile(r"\b(?:except|excluding|but not|apart from|other than|skipping)\b", re.IGNORECASE)
_UNPARSED_DATE = re.compile(
    rf"\b(?:{MONTH_NAME}\.? \d\d?(?:st|nd|rd|th)?\b|\d\d?/\d\d?(?:/\d+|(?<!24/7)(?=,? (?:at|@|\0)))"
    rf"|(?:on|this|next|of|after|before|during|in \w+) (?:\w+ )?"
    rf"{join_alternatives(get_phrases('unresolved_dates'))}\b)",
    re.IGNORECASE,
)
_UNPARSED_TIME = re.compile(r"\b\d[\d:.,;]{0,5} ?[ap]\.?m\b|\b\d\d?:\d\d\b|\0 at \d\d?h?\b", re.IGNORECASE)
_DIGITS_BEFORE_TIME = re.compile(r"\d[:.,;]\Z")
_WEEKDAY_LIKE_WORD = re.compile(r"\b[mtwfs][a-z]{2,7}(?:da?y|dya|ady|dat|dau)\b", re.IGNORECASE)


def mask_mentions(text: str, mentions: Sequence[Mention]) -> str:
    """Return `text` with the characters of each mention replaced by NUL."""
    pieces, offset = [], 0
    for mention in mentions:
        pieces += [text[offset : mention.start], "\0" * (mention.end - mention.start)]
        offset = mention.end
    return "".join([*pieces, text[offset:]])


def is_partly_parsed(expression: TemporalExpression, masked_text: str, start: int, end: int) -> bool:
    """Return whether `masked_text[start:end]` has unparsed words that could change `expression`.

    `masked_text` is the result of `mask_mentions`.
    """
    text = masked_text[start:end]
    is_series = expression.is_recurring or bool(expression.date and expression.date.last_date)
    if _UNCERTAINTY.search(text) or (is_series and _EXCEPTION.search(text)):
        return True
    if not expression.has_time and _UNPARSED_TIME.search(text):
        return True
    if not (expression.has_date or expression.instant or is_series) and _has_unparsed_date(text):
        return True
    is_calendar_date = bool(expression.date and expression.date.specificity is DateSpecificity.CALENDAR)
    for span in (span for span in expression.spans if start <= span.start < end):
        window = masked_text, max(start, span.start - _CONTEXT_CHARACTERS), span.start
        if _DIGITS_BEFORE_TIME.search(*window) or masked_text.startswith(" or \0", span.end):
            return True
        if not is_calendar_date and (
            _QUALIFIER_BEFORE_DATE.search(*window) or _QUALIFIER_AFTER_DATE.match(masked_text, span.end)
        ):
            return True
    return False


def _has_unparsed_date(text: str) -> bool:
    return bool(_UNPARSED_DATE.search(text)) or any(
        get_close_matches(word.lower(), _WEEKDAY_NAMES, 1, _MIN_WEEKDAY_SIMILARITY)
        for word in set(_WEEKDAY_LIKE_WORD.findall(text))
    )
