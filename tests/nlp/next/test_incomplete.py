import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlp.next.incomplete import find_incomplete_sentence


def should_offer(predict_next, message):
    sentence = find_incomplete_sentence(message)
    return sentence is not None and sentence.is_incomplete(predict_next(sentence.text))


@pytest.mark.parametrize(
    "message",
    [
        "tonight I feel like having a...",
        "we should probably go to the",
        "honestly I was going to…",
        "do you think we could . . . ",
        "<@12> can you send me your..",
    ],
)
def test_unfinished_message_is_detected(predict_next, message):
    assert should_offer(predict_next, message)


@pytest.mark.parametrize(
    "message",
    [
        "I guess we will never know...",
        "well that was a long day...",
        "I can't believe it's over…",
        "I think we lost...",
        "I went to the shop",
        "that is what I was thinking of",
        "who are you going with",
        "we are going with plan A",
        "I got an a.",
        "so...",
        "...",
        "counting 1, 2, 3...",
        "look at https://a.example/the...",
        "try `cd the`...",
        "no sé si quiero comer pizza esta noche con el...",
    ],
)
def test_finished_message_is_not_detected(predict_next, message):
    assert not should_offer(predict_next, message)


@given(st.text(), st.sampled_from(["", "...", " the", " go to a …"]))
def test_candidate_text_is_the_message_without_its_ellipsis(start, end):
    if sentence := find_incomplete_sentence(start + end):
        assert (start + end).startswith(sentence.text)
        assert not (start + end)[len(sentence.text) :].strip(".… \t\r\n")
