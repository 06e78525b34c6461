"""Rule declaration, the vocabulary, and the pattern fragments that rules share."""

import re
import tomllib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from nlp.temporal.types import ReferenceTime
from nlp.temporal.values import DayPart, TemporalValue

VOCABULARY = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text("utf-8"))
NUMBERS: dict[str, int] = VOCABULARY["numbers"]
NAMED_DAYS: dict[str, int] = VOCABULARY["named_days"]
MONTHS = {name: month for month, names in enumerate(VOCABULARY["months"], 1) for name in names.split()}
WEEKDAYS = {name: weekday for weekday, names in enumerate(VOCABULARY["weekdays"]) for name in names.split()}
DAY_PARTS = {name: DayPart[day_part.upper()] for name, day_part in VOCABULARY["day_parts"].items()}
_LOOKBEHIND_CHARACTERS = 45

type MatchParser = Callable[[re.Match[str], ReferenceTime], TemporalValue | None]


def join_alternatives(phrases: Iterable[str]) -> str:
    """Return a pattern that matches the longest of `phrases`, with a space or a hyphen between words."""
    longest_first = sorted(phrases, key=len, reverse=True)
    return "(?:" + "|".join(phrase.replace(" ", "[ -]") for phrase in longest_first) + ")"


def get_phrases(key: str) -> list[str]:
    """Return the entries of the list `key` in `vocabulary.toml`."""
    return [entry.strip() for entry in re.split("[,\n]", VOCABULARY[key]) if entry.strip()]


def parse_number(text: str) -> int:
    """Parse a cardinal or an ordinal, such as "22", "22nd" or "twenty-second"."""
    if text[0].isdigit():
        return int(text.rstrip("stndrhSTNDRH"))
    return sum(NUMBERS[word] for word in re.split("[ -]+", text.lower()))


def get_day_part(match: re.Match[str]) -> DayPart | None:
    """Return the part of the day in the optional group `day_part` of `match`."""
    return DAY_PARTS.get((match.groupdict().get("day_part") or "").lower())


# Every quantifier in the grammar is bounded, so the cost of a rule does not depend on the text's length.
SPACE = "[ ]{1,3}"
OPTIONAL_SPACE = "[ ]{0,3}"
# Pasted web pages lose their line breaks, as in "7 pmLocation:".
WORD_END = r"(?-i:(?![a-z]|\d(?!\d?:\d\d)|(?<=\d)\d|[A-Z](?![a-z]|[A-Z]{2,7}:)))"
NUMBER_END = r"(?![\d%]|[:./]\d|,\d{3})"
RANGE_SEPARATOR = (
    rf"(?:{OPTIONAL_SPACE}(?:--?>?|~|→){OPTIONAL_SPACE}"
    rf"|{SPACE}(?:to|until|untill|till?|'til|through|thru){SPACE})"
)
LIST_SEPARATOR = r"(?:,? (?:and|&|\+) | ?[,/&+] ?)"
WEEKDAY_NAME = join_alternatives(WEEKDAYS)
MONTH_NAME = join_alternatives(MONTHS)
OPTIONAL_DAY_PART = (
    rf"(?:{SPACE}(?:early |late |at (?=night|lunch))?(?P<day_part>{join_alternatives(DAY_PARTS)})s?)?"
)


@dataclass(frozen=True, slots=True)
class Rule:
    """A pattern, and a function that converts its match to a value or rejects it with None."""

    pattern: re.Pattern[str]
    parse_match: MatchParser


def register_rule[Parser: MatchParser](rules: list[Rule], pattern: str) -> Callable[[Parser], Parser]:
    """Return a decorator that appends the function to `rules` with the case-insensitive `pattern`."""

    def decorator(parse_match: Parser) -> Parser:
        rules.append(Rule(re.compile(pattern + WORD_END, re.IGNORECASE | re.ASCII), parse_match))
        return parse_match

    return decorator


def compile_lookbehind(pattern: str) -> Callable[[re.Match[str]], bool]:
    """Return a predicate that is true if `pattern` directly precedes a match."""
    compiled = re.compile(rf"(?<![a-z])(?:{pattern})[ :]{{0,4}}\Z", re.IGNORECASE)
    return lambda match: bool(
        compiled.search(match.string, max(0, match.start() - _LOOKBEHIND_CHARACTERS), match.start())
    )


def compile_lookahead(pattern: str) -> Callable[[re.Match[str]], bool]:
    """Return a predicate that is true if `pattern` directly follows a match."""
    compiled = re.compile(rf"{OPTIONAL_SPACE}(?:{pattern})", re.IGNORECASE)
    return lambda match: bool(compiled.match(match.string, match.end()))


def is_line_start(match: re.Match[str]) -> bool:
    """Return whether only list or heading markers precede `match` on its line."""
    return bool(_LINE_START.search(match.string, max(0, match.start() - 6), match.start()))


_LINE_START = re.compile(r"^[ #|-]{0,5}\Z", re.MULTILINE)
is_phrase_end = compile_lookahead(rf"[^\w ]|\Z|{join_alternatives(get_phrases('time_followers'))}\b")
is_before_count_unit = compile_lookahead(rf"-?{join_alternatives(get_phrases('count_units'))}\b")
is_before_clock = compile_lookahead(r"[.,:]? ?(?:(?:at|@|from|-) ?)?(?:\d|noon)")
