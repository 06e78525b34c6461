"""The tabular form of each feature's JSON result, for the terminal table and for CSV output."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

type _Result = Mapping[str, Any]
type Record = Sequence[object]  # one cell per column


@dataclass(frozen=True)
class ResultColumns:
    """The columns of one feature."""

    widths: Mapping[str, int]  # by column name; the terminal omits a column of width 0
    flatten_result: Callable[[_Result], list[Record]]  # returns at least one record
    filter_key: str = ""  # If set, the terminal omits the rows whose result is false for this key.

    @property
    def names(self) -> list[str]:
        return list(self.widths)


def _join_values(values: Iterable[str]) -> str:
    return ", ".join(values)


def _flatten_odds(result: _Result) -> list[Record]:
    advice = next((suggestion["advice"] for suggestion in result["suggestions"]), None)
    return [(result["probability"], result["percentile"], advice, " ".join(result["notes"]))]


def _flatten_sentiment(result: _Result) -> list[Record]:
    emotions = _join_values(emotion["name"] for emotion in result["emotions"])
    return [(result["label"], result["score"], emotions, " ".join(result["notes"]))]


def _flatten_topics(result: _Result) -> list[Record]:
    # With a warning, the card names no topic either.
    best = result["topics"][0] if result["topics"] and not result["notes"] else {}
    phrases = _join_values(result["key_phrases"])
    return [(best.get("label"), best.get("weight"), phrases, " ".join(result["notes"]))]


def _flatten_next(result: _Result) -> list[Record]:
    words = _join_values(suggestion["word"] for suggestion in result["suggestions"])
    return [(words, " ".join(result["notes"]))]


def _flatten_food(result: _Result) -> list[Record]:
    """Return one record per free-food event."""
    events = [event for event in result["events"] if event["free_food"]]
    return [
        (
            bool(events),
            event.get("probability", result["probability"]),
            *(event.get(key) for key in ("start", "end", "rrule", "name", "location")),
            *(_join_values(event.get(key, ())) for key in ("foods", "diet")),
            event.get("needs_confirmation"),
            " ".join(result["notes"]),
        )
        for event in events or [{}]
    ]


RESULT_COLUMNS = {
    "odds": ResultColumns({"probability": 11, "percentile": 10, "advice": 0, "notes": 0}, _flatten_odds),
    "sentiment": ResultColumns({"label": 8, "score": 5, "emotions": 18, "notes": 0}, _flatten_sentiment),
    "topics": ResultColumns({"topic": 24, "weight": 6, "key_phrases": 0, "notes": 0}, _flatten_topics),
    "next": ResultColumns({"suggestions": 40, "notes": 0}, _flatten_next),
    "food": ResultColumns(
        {"free_food": 0, "probability": 0, "start": 16, "end": 0, "rrule": 0, "name": 0, "location": 16}
        | {"foods": 16, "diet": 0, "needs_confirmation": 0, "notes": 0},
        _flatten_food,
        filter_key="free_food",
    ),
}
