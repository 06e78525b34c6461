"""Attributes model work to the user and server that caused it, for fair scheduling."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple


class Requester(NamedTuple):
    """`user_id` is None for a listener, and `server_id` for a direct message."""

    user_id: str | None = None
    server_id: str | None = None


_ANONYMOUS = Requester()
current_requester = ContextVar("current_requester", default=_ANONYMOUS)


@contextmanager
def attribute_work(user_id: str | None, server_id: str | None) -> Iterator[None]:
    """Set `current_requester` for the block, and for the tasks that it starts."""
    token = current_requester.set(Requester(user_id, server_id))
    try:
        yield
    finally:
        current_requester.reset(token)
