"""A job is a module-level function, `def run_job(request, report_progress) -> result`, in `registry.JOBS`.

Its request and result cross the process boundary as JSON, according to their type annotations.
"""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, get_type_hints

from pydantic import ConfigDict, TypeAdapter

type ProgressCallback = Callable[[float, str], None]  # takes the completed fraction and a step label
type Job[Request, Result] = Callable[[Request, ProgressCallback], Result]

_BASE64_BYTES = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")


@dataclass
class Progress:
    """The latest progress report of a job."""

    fraction: float = 0.0
    step: str = "Starting"

    def record_progress(self, fraction: float, step: str) -> None:
        """A `ProgressCallback`."""
        self.fraction, self.step = fraction, step


class Codec:
    """Converts values of one annotated type to and from JSON."""

    def __init__(self, annotation: Any) -> None:
        # Wrapped in a tuple, because `TypeAdapter` accepts no config for a bare dataclass.
        self._adapter: TypeAdapter[tuple[Any]] = TypeAdapter(tuple[annotation], config=_BASE64_BYTES)

    def encode_value(self, value: Any) -> str:
        """Return `value` as one line of JSON."""
        return self._adapter.dump_json((value,)).decode()

    def decode_value(self, encoded: str | bytes) -> Any:
        """Reverse `encode_value`."""
        return self._adapter.validate_json(encoded)[0]


def generate_job_id() -> str:
    """Return an unguessable id; knowing it is what permits cancelling the job."""
    return secrets.token_hex(8)


def create_codecs(job: Job[Any, Any]) -> tuple[Codec, Codec]:
    """Return the codecs of the job's request and of its result."""
    hints = get_type_hints(job)
    return Codec(next(iter(hints.values()))), Codec(hints["return"])
