"""The result type of `pizzabot doctor`, importable without the services that it checks."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class DiagnosticResult:
    """The outcome of one configuration check. For a problem, `detail` says how to fix it."""

    subject: str
    state: Literal["ok", "note", "problem"]
    detail: str
