import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlp.next.correction import ErrorModel
from nlp.next.vocabulary import Vocabulary

VOCABULARY = Vocabulary(["pizza", "pizzas", "because", "tomorrow", "don't", "restaurant", "zebra"])


@pytest.fixture(scope="module")
def suggest_words(predict_next):
    return lambda text: [suggestion.word for suggestion in predict_next(text, complete=True).insertable]


@given(st.sampled_from(VOCABULARY.words), st.integers(0, 3), st.sampled_from("aqz"), st.integers(0, 3))
def test_error_model_matches_every_single_edit(word, index, letter, edit_index):
    head, tail = word[:index], word[index + 1 :]
    swapped = head + tail[0] + word[index] + tail[1:]
    typed = [head + tail, head + letter + tail, head + letter + word[index:], swapped][edit_index]
    likelihoods = ErrorModel(VOCABULARY).compute_likelihoods(typed)
    assert likelihoods[VOCABULARY.get_id(word)] > 0
    assert (likelihoods[VOCABULARY.get_id(word)] == 1) == word.startswith(typed)


def test_error_model_rejects_an_unrelated_prefix():
    assert not ErrorModel(VOCABULARY).compute_likelihoods("window").any()


@pytest.mark.parametrize(
    ("text", "expected_word"),
    [
        ("we didnt", "didn't"),
        ("maybe Ive", "I've"),
        ("it wont", "won't"),
        ("call me tommor", "tomorrow"),
        ("I was late becuas", "because"),
        ("that is not neccesary", "necessary"),
        ("a nice restaraunt", "restaurant"),
        ("my best freind", "friend"),
        ("order a puzza", "pizza"),
    ],
)
def test_mistyped_prefix_is_corrected_first(suggest_words, text, expected_word):
    assert suggest_words(text)[0] == expected_word


@pytest.mark.parametrize("word", ["tommorow", "definately", "recieve", "alot", "thats", "sooo", "teh"])
def test_corpus_misspelling_is_never_suggested(suggest_words, word):
    assert word not in suggest_words(f"and {word}") + suggest_words(f"and {word[:-1]}")


@pytest.mark.parametrize("word", ["its", "form", "were", "favourite", "lol", "duck"])
def test_correct_word_ranks_above_its_corrections(suggest_words, word):
    assert suggest_words(f"and {word}")[0].startswith(word)


def test_correction_is_never_profane(predict_next):
    assert not any(
        suggestion.masked for suggestion in predict_next("what the duck", complete=True).suggestions
    )


@pytest.mark.parametrize(
    ("text", "expected_word"),
    [("she moved to New ", "York"), ("he lives in new yo", "York"), ("I rewatched Star ", "Wars")],
)
def test_second_word_of_a_name_is_capitalized(suggest_words, text, expected_word):
    assert expected_word in suggest_words(text)


@pytest.mark.parametrize(
    "text", ["Pick a fruit, e.g. ", "It is us vs. ", "Come at 5 p.m. ", "pens, ink etc. "]
)
def test_abbreviation_does_not_start_a_sentence(suggest_words, text):
    assert {"the", "a", "and"} & set(suggest_words(text))
