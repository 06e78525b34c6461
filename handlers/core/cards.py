"""The output of a command. Every string is plain text, which each renderer escapes.

Field names are the JSON keys of the HTTP API.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from nlp.text.span import WeightedSpan

Style = Literal["plain", "good", "bad", "warning"]


@dataclass(frozen=True)
class Highlight:
    """Emphasized text. A `good` or `bad` tone shows the sign of its contribution to a result."""

    text: str
    tone: Style = "plain"


@dataclass(frozen=True)
class Link:
    """A hyperlink. `url` must never come from a user's text."""

    text: str
    url: str


@dataclass(frozen=True)
class Time:
    """A timestamp, displayed in each reader's time zone."""

    at: datetime
    style: Literal["full", "time", "relative"] = "full"


InlineElement = str | Highlight | Link | Time
Text = str | Sequence[InlineElement]


@dataclass(frozen=True)
class Meter:
    """A value on a scale from `low` to `high`."""

    value: float
    label: str
    low: float = 0.0
    high: float = 1.0
    reference: float | None = None  # a value to compare with, such as a base rate
    reference_label: str = ""

    def normalize_value(self, value: float) -> float:
        """Map `value` from the scale to the range 0 to 1, clamping it."""
        return min(1.0, max(0.0, (value - self.low) / (self.high - self.low)))


@dataclass(frozen=True)
class Bar:
    """One labelled row of a bar chart."""

    label: str
    share: float  # from 0 to 1
    tone: Style = "plain"
    detail: Text = ""


@dataclass(frozen=True)
class Field:
    """A titled section of a card."""

    name: str
    text: Text = ""
    bars: Sequence[Bar] = ()


@dataclass(frozen=True)
class File:
    """An attachment."""

    name: str
    content: bytes
    description: str = ""  # alternative text


@dataclass(frozen=True)
class CommandInvocation:
    """A command name with JSON-serializable arguments."""

    command: str
    arguments: Mapping[str, Any] = field(default_factory=dict)

    def add_arguments(self, arguments: Mapping[str, Any]) -> CommandInvocation:
        """Return a copy in which `arguments` extend or override the existing ones."""
        return CommandInvocation(self.command, {**self.arguments, **arguments})


@dataclass(frozen=True)
class Button:
    """Invokes `call` as the clicking user. It survives a restart if `call` fits the platform's action id."""

    label: str
    call: CommandInvocation
    replaces: bool = False  # the reply replaces this card, if the card is private
    tone: Style = "plain"


@dataclass(frozen=True)
class Choice:
    """One entry of a `Menu`."""

    label: str
    value: str
    selected: bool = False


@dataclass(frozen=True)
class Menu:
    """A multi-select. Invokes `call` with the selected values as `chosen`; the reply replaces the card."""

    label: str
    call: CommandInvocation
    choices: Sequence[Choice]


@dataclass(frozen=True)
class RoleMenu:
    """A `Menu` of the server's roles, with at most one selection. Requires `Capability.ROLES`."""

    label: str
    call: CommandInvocation
    selected: str | None = None


type Control = Button | Menu | RoleMenu


@dataclass(frozen=True)
class Card:
    """One structured message."""

    title: str
    text: Text = ""
    tone: Style = "plain"
    meter: Meter | None = None
    quote: Text = ""  # the user's text; see `highlight_spans`
    legend: Text = ""  # explains the highlights in `quote`
    fields: Sequence[Field] = ()
    copy: str = ""  # text to be copied exactly
    chart: File | None = None  # a PNG
    download: File | None = None
    footer: str = ""
    controls: Sequence[Control] = ()
    shareable: bool = False  # a private reply gets a Share button


@dataclass(frozen=True)
class Input:
    """One text field of a `Form`."""

    name: str
    label: str
    value: str = ""
    hint: str = ""
    required: bool = False
    long: bool = False
    max_length: int = 4000


@dataclass(frozen=True)
class Form:
    """Up to five inputs. Submitting invokes `call` with the non-blank values added to its arguments."""

    title: str
    call: CommandInvocation
    inputs: Sequence[Input]
    live: bool = False  # `call` has no side effects, so an adapter may preview its meter during typing


@dataclass(frozen=True)
class Reply:
    """What an adapter sends for a command: cards or a form, and who may see them.

    An adapter that cannot deliver a private reply in the channel uses a direct message or reports an
    error. It never posts it publicly.
    """

    cards: Sequence[Card] = ()
    form: Form | None = None
    is_private: bool = True


type CommandOutput = Card | Sequence[Card] | Form | Reply  # private, unless a `Reply` says otherwise


def list_elements(text: Text) -> Sequence[InlineElement]:
    """Return `text` as a sequence of inline elements."""
    return [text] if isinstance(text, str) else text


def join_lines(rows: Iterable[Text]) -> list[InlineElement]:
    """Join `rows` with line breaks."""
    return [element for row in rows for element in ("\n", *list_elements(row))][1:]


def highlight_spans(text: str, spans: Iterable[WeightedSpan]) -> list[InlineElement]:
    """Highlight each span by the sign of its weight. Of two overlapping spans, the earlier is kept."""
    elements: list[InlineElement] = []
    offset = 0
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if span.start >= offset:
            elements += [
                text[offset : span.start],
                Highlight(span.extract_text(text), "good" if span.weight > 0 else "bad"),
            ]
            offset = span.end
    return [element for element in (*elements, text[offset:]) if element]


def truncate_text(text: str, limit: int) -> str:
    """Cut `text` to at most `limit` characters, ending in an ellipsis if it was longer."""
    return text if len(text) <= limit else text[: limit - 1] + "…"
