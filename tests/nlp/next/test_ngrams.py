import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlp.next.ngrams import NgramTable, compute_stupid_backoff, interpolate_counts
from nlp.next.vocabulary import Vocabulary

VOCABULARY = Vocabulary(["want", "a", "pizza", "nap", "need"])
MESSAGES = ["want a pizza", "want a pizza", "want a nap", "need a nap", "nap"]


def build_table(messages=MESSAGES, **options):
    return NgramTable.from_messages(
        (VOCABULARY.encode_message(message.split()) for message in messages), **options
    )


def score_words(table, context):
    successors = table.iter_successors(VOCABULARY.encode_context(context.split()))
    scores = compute_stupid_backoff(table.get_unigram_frequencies(len(VOCABULARY)), successors)
    return {word: scores[VOCABULARY.get_id(word)] for word in VOCABULARY.words}


def test_stupid_backoff_matches_its_definition():
    scores = score_words(build_table(), "need a")
    assert scores["nap"] == 1
    assert scores["pizza"] == pytest.approx(0.4**2 * 2 / 4)
    assert scores["want"] == pytest.approx(0.4**3 * 3 / 18)


def test_pruning_drops_rare_ngrams_and_keeps_the_context_count():
    *_, longest = build_table(min_count=2).iter_successors(VOCABULARY.encode_context(["want", "a"]))
    assert longest.get_relative_frequency(VOCABULARY.get_id("pizza")) == pytest.approx(2 / 3)
    assert longest.get_relative_frequency(VOCABULARY.get_id("nap")) == 0


def test_ngrams_do_not_cross_message_boundaries():
    assert list(build_table().iter_successors(VOCABULARY.encode_message(["nap"]))) == []


def test_table_round_trips_through_arrays():
    assert score_words(NgramTable.from_arrays(build_table().to_arrays()), "want a") == score_words(
        build_table(), "want a"
    )


_SENTENCES = st.lists(st.sampled_from(VOCABULARY.words), max_size=6)


@given(st.lists(_SENTENCES.map(" ".join), min_size=1), _SENTENCES)
def test_interpolated_probabilities_sum_to_one(messages, context):
    uniform = np.full(len(VOCABULARY), 1 / len(VOCABULARY), np.float32)
    probabilities = interpolate_counts(
        uniform, build_table(messages).iter_successors(VOCABULARY.encode_context(context)), prior_count=1
    )
    assert probabilities.min() > 0
    assert probabilities.sum() == pytest.approx(1, abs=1e-4)
