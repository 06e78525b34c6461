"""A hierarchical fair queue, weighted by cost."""

import heapq
import itertools
from collections import deque
from collections.abc import Hashable, Sequence


class FairQueue[Item]:
    """Gives each flow an equal share of the total cost, and within a flow each subflow likewise.

    This is weighted fair queueing: the flow with the earliest virtual finish time is served next, so a cheap
    item overtakes the expensive ones of other flows. Items with the same path keep their order.
    """

    def __init__(self) -> None:
        self._items: deque[tuple[Item, float]] = deque()
        self._flows: dict[Hashable, FairQueue[Item]] = {}
        self._schedule: list[tuple[float, int, Hashable]] = []
        self._sequence = itertools.count()
        self._virtual_time = 0.0

    def __bool__(self) -> bool:
        return bool(self._items or self._flows)

    def push_item(self, path: Sequence[Hashable], item: Item, cost: float) -> None:
        """Queue `item` in the flow that `path` names, outermost key first. All paths have one length."""
        if not path:
            self._items.append((item, cost))
            return
        if path[0] not in self._flows:
            self._flows[path[0]] = FairQueue()
            heapq.heappush(self._schedule, (self._virtual_time + cost, next(self._sequence), path[0]))
        self._flows[path[0]].push_item(path[1:], item, cost)

    def pop_item(self) -> tuple[Item, float]:
        """Remove and return the next item with its cost. Raises `IndexError` if the queue is empty."""
        if not self._flows:
            return self._items.popleft()
        finish_time, _, key = heapq.heappop(self._schedule)
        item, cost = self._flows[key].pop_item()
        self._virtual_time += cost / len(self._flows)
        if self._flows[key]:
            heapq.heappush(self._schedule, (finish_time + cost, next(self._sequence), key))
        else:
            del self._flows[key]
        return item, cost
