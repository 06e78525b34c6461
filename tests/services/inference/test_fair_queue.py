from hypothesis import given
from hypothesis import strategies as st

from services.inference.fair_queue import FairQueue


def pop_items(queue):
    items = []
    while queue:
        items.append(queue.pop_item()[0])
    return items


def test_cheap_item_overtakes_expensive_items_of_one_or_many_users():
    for user_count in (1, 40):
        queue = FairQueue()
        for index in range(40):
            queue.push_item(("server", index % user_count), "long", 6000)
        queue.pop_item()
        queue.push_item(("server", "other"), "short", 20)
        assert queue.pop_item()[0] == "short"


def test_server_with_many_users_gets_no_larger_share():
    queue = FairQueue()
    for index in range(50):
        queue.push_item(("large", index), "large", 100)
        queue.push_item(("small", 0), "small", 100)
    assert pop_items(queue)[:20].count("small") == 10


@given(st.lists(st.tuples(st.tuples(st.integers(0, 2), st.integers(0, 2)), st.integers(1, 6000))))
def test_every_item_is_returned_once_and_in_order_within_its_flow(entries):
    queue = FairQueue()
    for index, (path, cost) in enumerate(entries):
        queue.push_item(path, (path, index), cost)
    popped = sorted(pop_items(queue), key=lambda item: item[0])
    assert popped == sorted((path, index) for index, (path, _) in enumerate(entries))
