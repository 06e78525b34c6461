from contextlib import ExitStack

import pytest

from common.errors import ConcurrencyLimitError, OverloadedError
from services.inference.admission import (
    MAX_IN_FLIGHT,
    MAX_IN_FLIGHT_PER_SERVER,
    MAX_IN_FLIGHT_PER_USER,
    AdmissionController,
)


def admit_requests(stack, admission, requesters):
    for user_id, server_id in requesters:
        stack.enter_context(admission.admit_request(user_id, server_id))


@pytest.mark.parametrize(
    ("admitted", "rejected"),
    [
        ([("a", "s")] * MAX_IN_FLIGHT_PER_USER, ("a", "other")),
        ([(str(n), "s") for n in range(MAX_IN_FLIGHT_PER_SERVER)], ("new", "s")),
    ],
    ids=["user", "server"],
)
def test_limit_of_one_user_or_server_leaves_room_for_others(admitted, rejected):
    admission = AdmissionController()
    with ExitStack() as stack:
        admit_requests(stack, admission, admitted)
        with pytest.raises(ConcurrencyLimitError):
            admit_requests(stack, admission, [rejected])
        admit_requests(stack, admission, [("someone", "elsewhere")])
        assert admission.is_under_load
    with admission.admit_request(*rejected):
        assert admission.in_flight == 1


def test_direct_messages_count_toward_the_global_limit():
    admission = AdmissionController()
    with ExitStack() as stack:
        admit_requests(stack, admission, [(str(n), None) for n in range(MAX_IN_FLIGHT)])
        with pytest.raises(OverloadedError, match="is busy"):
            admit_requests(stack, admission, [("new", "s")])
