"""An odds prediction as a card and as JSON."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from handlers.commands.odds.labels import format_advice, format_violation, get_reason_name
from handlers.core.analysis import build_warning_card, format_warnings
from handlers.core.cards import (
    Card,
    Field,
    Highlight,
    Meter,
    Text,
    highlight_spans,
    join_lines,
    truncate_text,
)
from nlp.odds.types import Odds, OddsQuery, Rule
from nlp.text.input_warnings import InputWarning

MAX_QUOTE_CHARACTERS = 1500
MAX_REASONS_PER_DIRECTION = 4
MIN_REASON_POINTS = 0.5
TRAINING_DATA = "Reddit's Random Acts of Pizza, 2011-2013"
LEGEND = ("Marked phrases ", Highlight("raise", "good"), " or ", Highlight("lower", "bad"), " the odds.")
MIN_REPORTED_IGNORED_WORDS = 15  # Fewer are usually the title, repeated in the body.


def serialize_odds(query: OddsQuery, odds: Odds) -> dict[str, Any]:
    """Return the JSON form of `odds`."""
    return {
        "probability": round(odds.probability, 5),
        "base_rate": round(odds.base_rate, 4),
        "percentile": odds.percentile,
        "reasons": [
            {
                "factor": reason.factor,
                "name": get_reason_name(reason, query.full_text),
                "points": round(reason.points, 2),
                "phrases": [phrase.extract_text(query.full_text) for phrase in reason.phrases],
            }
            for reason in odds.reasons
        ],
        "stories": list(odds.stories),
        "suggestions": [
            {
                "factor": suggestion.factor,
                "advice": format_advice(suggestion, query.full_text),
                "points": round(suggestion.points, 2),
            }
            for suggestion in odds.suggestions
        ],
        "rule_violations": [
            {"rule": violation.rule, "warning": format_violation(violation, query.full_text)}
            for violation in odds.rule_violations
        ],
        "similar": asdict(odds.neighbors),
        "ignored_words": odds.ignored_word_count,
        "notes": format_warnings(odds.warnings),
    }


def build_odds_card(query: OddsQuery, odds: Odds, previous_probability: float | None = None) -> Card:
    """Return the card. `previous_probability` is that of the draft before the last edit."""
    violations = [format_violation(violation, query.full_text) for violation in odds.rule_violations]
    rule_fields = (
        [Field("Forum rules (not counted in the odds)", join_lines(violations))] if violations else []
    )
    if InputWarning.NOT_A_REQUEST in odds.warnings:
        advice = "Say that you would like one, who you are and why you ask, and I'll give you the odds."
        return Card(
            "No request here",
            " ".join([*format_warnings(odds.warnings), advice]),
            tone="warning",
            fields=rule_fields,
        )
    if odds.warnings:
        return build_warning_card(odds.warnings)
    highlights = [span for span in odds.highlights if span.end < MAX_QUOTE_CHARACTERS]
    operator_note = (
        f" and {odds.operator_request_count:,} requests that this bot's operator added"
        if odds.operator_request_count
        else ""
    )
    return Card(
        f"{odds.probability:.0%} chance of pizza",
        join_lines(
            [*_format_change(previous_probability, odds.probability), _format_percentile(odds.percentile)]
        ),
        meter=Meter(
            odds.probability,
            f"{odds.probability:.0%}",
            reference=odds.base_rate,
            reference_label=f"{odds.base_rate:.0%} of all requests succeed",
        ),
        quote=highlight_spans(truncate_text(query.full_text, MAX_QUOTE_CHARACTERS), highlights),
        legend=LEGEND if highlights else "",
        fields=[*rule_fields, *(field for field in _build_fields(odds, query.full_text) if field.text)],
        footer=f"Odds, not a verdict: they come from {TRAINING_DATA}{operator_note}.",
        shareable=all(violation.rule is not Rule.CONTACT_DETAILS for violation in odds.rule_violations),
    )


def _format_change(before: float | None, after: float) -> list[Text]:
    if before is None:
        return []
    points = round(100 * after) - round(100 * before)
    change = _format_points(points) if points else "no change"
    return [[f"Before {before:.0%}, after {after:.0%}: ", change, "."]]


def _format_percentile(percentile: int) -> str:
    if not percentile:
        return "Among the lowest odds of any past request."
    return f"Better odds than {percentile}% of past requests."


def _build_fields(odds: Odds, text: str) -> Iterator[Field]:
    for name, sign in (("Moves it up", 1), ("Moves it down", -1)):
        reasons = [reason for reason in odds.reasons if sign * reason.points > MIN_REASON_POINTS][
            :MAX_REASONS_PER_DIRECTION
        ]
        yield Field(
            name,
            join_lines(
                [_format_points(reason.points), f" {get_reason_name(reason, text)}"] for reason in reasons
            ),
        )
    advice = join_lines(
        [_format_points(suggestion.points), f" {format_advice(suggestion, text)}"]
        for suggestion in odds.suggestions
    )
    yield Field("Worth adding", advice or "Nothing that reliably helps is missing.")
    neighbors = odds.neighbors
    details = [
        f"Stories it tells: {', '.join(odds.stories) or 'none of money, job, student, family or craving'}.",
        f"Of the {neighbors.count} most similar past requests, {neighbors.succeeded} got pizza.",
    ]
    if odds.ignored_word_count >= MIN_REPORTED_IGNORED_WORDS:
        details.append(f"{odds.ignored_word_count:,} words did not count: repeats, filler or later edits.")
    yield Field("Details", join_lines(details))


def _format_points(points: float) -> Highlight:
    magnitude = round(abs(points))
    return Highlight(
        f"{'+' if points > 0 else '−'}{magnitude} point{'s' * (magnitude != 1)}",
        "good" if points > 0 else "bad",
    )
