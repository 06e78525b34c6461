import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlp.next.completions import build_draft_queries, rank_completions
from nlp.next.draft import Draft


@pytest.fixture(scope="module")
def complete_text(model):
    return lambda text: rank_completions(text, model.predict(build_draft_queries(text)))


def test_prefix_is_completed_and_gets_no_next_word(complete_text):
    completions = complete_text("thanks so mu")
    assert completions[0].startswith("thanks so much")
    assert not any(completion.startswith("thanks so mu ") for completion in completions)


def test_ambiguous_last_word_gets_completions_and_next_words(complete_text):
    completions = complete_text("do you want to be")
    assert "do you want to be a" in completions
    assert any(not completion.startswith("do you want to be ") for completion in completions)


def test_trailing_space_gets_only_next_words(complete_text):
    completions = complete_text("I want a ")
    assert len(completions) == 5
    assert all(completion.startswith("I want a ") and "  " not in completion for completion in completions)


def test_confident_look_ahead_phrase_ranks_first(complete_text):
    assert complete_text("nice to m")[:2] == ["nice to meet you", "nice to meet"]


def test_non_english_text_gets_no_completions(complete_text):
    assert complete_text("я очень хочу пиццу с") == []


@given(st.text("abdehinost '’.,\n🍕", max_size=30))
def test_completions_are_distinct_non_blank_and_preserve_the_draft(complete_text, text):
    completions = complete_text(text)
    unchanged_text = text.removesuffix(Draft.from_text(text, complete=True).prefix)
    assert len(set(completions)) == len(completions)
    assert all(
        completion.strip() and completion != text and completion.startswith(unchanged_text)
        for completion in completions
    )


def test_finished_word_gets_next_words_before_longer_words(complete_text):
    assert all(
        completion.startswith("I talked to the ") for completion in complete_text("I talked to the")[:3]
    )


@pytest.mark.parametrize("text", ["I think its", "they were", "fill in the form", "I saw a duck", "get well"])
def test_correct_word_is_not_replaced_by_the_first_completion(complete_text, text):
    assert complete_text(text)[0].startswith(text)


def test_mistyped_word_is_corrected_by_the_first_completion(complete_text):
    assert complete_text("sorry I didnt")[0].startswith("sorry I didn't")
