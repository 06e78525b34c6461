"""Decides whether food is available at the time of sending, whatever other times the text mentions."""

from collections.abc import Sequence
from itertools import pairwise

from nlp.food.clauses import TimedClause
from nlp.food.cues import FOOD, NormalizedClause
from nlp.food.lexicon import Lexicon, load_word_file, load_word_set
from nlp.temporal.expressions import TemporalExpression

MAX_IMMEDIATE_CHARACTERS = 300  # A longer text without a time is more likely to announce a future event.

_WORDS = load_word_file("availability")
_NOW_PHRASES = Lexicon({"now": _WORDS["now"], "not_now": _WORDS["not_now"]})
_FUTURE_WORDS = load_word_set("availability", "future_words")
_ANNOUNCEMENT_WORDS = load_word_set("availability", "announcement_words")
_OTHER_EVENT_WORDS = load_word_set("availability", "other_event_words") | load_word_set(
    "names", "event_nouns"
)
_ENDED_WORDS = load_word_set("availability", "ended_words")
_MAX_CUE_DISTANCE = 3  # Symbols between a leftover cue and its food.


def mark_immediate_offer(clauses: Sequence[TimedClause]) -> None:
    """Give the first clause that offers food now an immediate expression, if other times could misdate it.

    In "Our 9am event ended and there is pizza left", the attributive time is removed.
    """
    if not any(clause.expression for clause in clauses):
        return
    offer = next((clause for clause in clauses if _is_immediate(clause)), None)
    if offer is None:
        return
    for clause in clauses:
        if clause.expression and _is_attributive(clause.expression):
            clause.expression.time = clause.expression.date = None
            clause.expression = clause.expression if clause.expression.end else None
    other_times = [clause for clause in clauses if _has_start(clause.expression)]
    if _has_now_phrase(offer.normalized) or all(map(_is_other_event, other_times)):
        offer.expression = offer.expression or TemporalExpression()
        offer.expression.is_immediate = True


def is_available_now(clauses: Sequence[NormalizedClause], *, has_end: bool) -> bool:
    """Return whether an offer without a start time, described by `clauses`, is already available."""
    symbols = {
        symbol
        for clause in clauses
        for symbol, following in pairwise([*clause.symbols, ""])
        if (symbol, following) != ("next", "to")
    }
    if any(_has_now_phrase(clause) or is_leftover(clause) for clause in clauses) and symbols.isdisjoint(
        ("will", "next")
    ):
        return True
    is_short = sum(item.clause.end - item.clause.start for item in clauses) <= MAX_IMMEDIATE_CHARACTERS
    has_pickup_cue = any(clause.cue_kinds & {"leftover", "take"} for clause in clauses)
    is_future = not symbols.isdisjoint(_ANNOUNCEMENT_WORDS) or any(
        clause.food_kinds and not _FUTURE_WORDS.isdisjoint(clause.symbols) for clause in clauses
    )
    return is_short and (has_pickup_cue or has_end or not is_future)


def is_leftover(clause: NormalizedClause) -> bool:
    """Return whether `clause` describes its food as left over."""
    if "leftovers" in clause.food_kinds or (FOOD, "left") in pairwise(clause.symbols):
        return True
    return any(
        FOOD
        in clause.symbols[max(0, cue.start_index - _MAX_CUE_DISTANCE) : cue.stop_index + _MAX_CUE_DISTANCE]
        or clause.symbols[cue.start_index].startswith(("over", "ordered", "leftover"))
        for cue in clause.cues
        if cue.kind == "leftover"
    )


def _is_immediate(timed: TimedClause) -> bool:
    clause, expression = timed.normalized, timed.expression
    if not clause.food_kinds or not _FUTURE_WORDS.isdisjoint(clause.symbols):
        return False
    if expression and _has_start(expression) and not _is_attributive(expression):
        return False
    has_attributive_time = bool(expression and _is_attributive(expression))
    is_present = not clause.cue_kinds.isdisjoint(("present", "take", "leftover")) or not {
        "so",
        "over",
        "from",
    }.isdisjoint(clause.symbols)
    is_after_event = not _ENDED_WORDS.isdisjoint(clause.symbols)
    return (
        _has_now_phrase(clause)
        or is_leftover(clause)
        or is_after_event
        or (has_attributive_time and is_present)
    )


def _has_now_phrase(clause: NormalizedClause) -> bool:
    return any(phrase.kind == "now" for phrase in _NOW_PHRASES.find_phrases(clause.symbols))


def _has_start(expression: TemporalExpression | None) -> bool:
    return bool(expression and (expression.has_time or expression.has_date))


def _is_attributive(expression: TemporalExpression) -> bool:
    return bool(expression.time and expression.time.is_attributive)


def _is_other_event(timed: TimedClause) -> bool:
    """Return whether the time of `timed` belongs to another subject, rather than to collecting the food."""
    clause = timed.normalized
    return "take" not in clause.cue_kinds and not _OTHER_EVENT_WORDS.isdisjoint(clause.symbols)
