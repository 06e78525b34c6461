"""Limits the commands in flight: in total, per server and per user."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from common.errors import ConcurrencyLimitError, OverloadedError

MAX_IN_FLIGHT, MAX_IN_FLIGHT_PER_SERVER, MAX_IN_FLIGHT_PER_USER = 5000, 2500, 100
LOAD_SHEDDING_THRESHOLD = 100


class AdmissionController:
    """Counts concurrent commands rather than a rate, so nothing is rejected while the bot keeps up."""

    def __init__(self) -> None:
        self.in_flight = 0
        self._user_counts: Counter[str] = Counter()
        self._server_counts: Counter[str | None] = Counter()

    @property
    def is_under_load(self) -> bool:
        """Whether optional work, such as completion offers, should be skipped."""
        return self.in_flight >= LOAD_SHEDDING_THRESHOLD

    @contextmanager
    def admit_request(self, user_id: str, server_id: str | None) -> Iterator[None]:
        """Count one command for the block. Raises `ConcurrencyLimitError` or `OverloadedError` at a limit."""
        if self._user_counts[user_id] >= MAX_IN_FLIGHT_PER_USER:
            raise ConcurrencyLimitError(
                f"Limit of {MAX_IN_FLIGHT_PER_USER} concurrent commands per user reached. Retry later."
            )
        if server_id is not None and self._server_counts[server_id] >= MAX_IN_FLIGHT_PER_SERVER:
            raise ConcurrencyLimitError(
                f"Limit of {MAX_IN_FLIGHT_PER_SERVER:,} concurrent commands per server reached. Retry later."
            )
        if self.in_flight >= MAX_IN_FLIGHT:
            raise OverloadedError
        self._update_counts(user_id, server_id, +1)
        try:
            yield
        finally:
            self._update_counts(user_id, server_id, -1)

    def _update_counts(self, user_id: str, server_id: str | None, delta: int) -> None:
        self.in_flight += delta
        _update_counter(self._user_counts, user_id, delta)
        _update_counter(self._server_counts, server_id, delta)


def _update_counter[Key](counts: Counter[Key], key: Key, delta: int) -> None:
    counts[key] += delta
    if not counts[key]:
        del counts[key]
