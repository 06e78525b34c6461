"""`pizzabot food --add`: collects the events of the analyzed rows, and adds them to a board."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import typer

from common.errors import UserError
from common.ids import LOCAL_ID
from handlers.adapters.cli.console import print_warning, stderr_console
from handlers.commands.food.extraction import FoodAnalysis
from handlers.core.adapter import AdapterFactory
from nlp.food.types import Food, FoodQuery
from services.board.details import EventDetails
from services.board.listing import MAX_PER_SERVER, Origin


@contextmanager
def collect_for_board(
    channel_link: str | None, factories: Sequence[AdapterFactory]
) -> Iterator[Callable[[FoodQuery, Food], None]]:
    """Yield a callback for each row's result, and save the events on exit, even if some rows were invalid."""
    collector = _EventCollector(_build_origin(channel_link, factories))
    try:
        yield collector.add_result
    except typer.Exit:
        collector.save_events()
        raise
    collector.save_events()


class _EventCollector:
    def __init__(self, origin: Origin) -> None:
        self._origin = origin
        self._events: dict[str, EventDetails] = {}  # by fingerprint
        self._omitted_count = 0

    def add_result(self, query: FoodQuery, result: Food) -> None:
        analysis = FoodAnalysis(query, result)
        events = [details for details in analysis.extract_events() if details.is_listable]
        self._omitted_count += len(analysis.offers) - len(events)
        if len(self._events) <= MAX_PER_SERVER:  # one more than the quota suffices to report a full board
            self._events |= {details.fingerprint: details for details in events}

    def save_events(self) -> None:
        added_count, rejected_count = asyncio.run(self._import_events())
        existing_count = len(self._events) - added_count - rejected_count
        existing_note = f" Already on it: {existing_count:,}." if existing_count else ""
        stderr_console.print(f"Added {_format_event_count(added_count)} to the board.{existing_note}")
        if added_count and (
            unconfirmed_count := sum(event.needs_confirmation for event in self._events.values())
        ):
            print_warning(f"Awaiting confirmation in /food list: {_format_event_count(unconfirmed_count)}.")
        if self._omitted_count:
            print_warning(
                f"Left out {_format_event_count(self._omitted_count)}: "
                "over already, more than a year off, or with no time."
            )
        if rejected_count:
            raise UserError(f"The other events were not added: a board's limit is {MAX_PER_SERVER} events.")

    async def _import_events(self) -> tuple[int, int]:
        # Start-up boundary: SQLAlchemy.
        from services.board.service import BoardService
        from services.database.engine import open_database
        from services.settings import read_settings

        async with open_database(read_settings()) as database:
            return await BoardService(database).import_events(self._origin, list(self._events.values()))


def _build_origin(channel_link: str | None, factories: Sequence[AdapterFactory]) -> Origin:
    if channel_link is None:
        return Origin(LOCAL_ID, LOCAL_ID, LOCAL_ID, public=True)
    for factory in factories:
        if ids := factory.parse_channel_link(channel_link):
            server_id, channel_id = ids
            return Origin(server_id, channel_id, channel_id)  # private until the bot has checked the channel
    raise UserError("--channel takes a channel's link: in Discord, right-click the channel and Copy Link.")


def _format_event_count(count: int) -> str:
    return f"{count:,} {'event' if count == 1 else 'events'}"
