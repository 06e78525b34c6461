import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlp.next.tokens import WORD
from nlp.next.types import Engine, NextQuery


def get_words(result):
    return [suggestion.word for suggestion in result.insertable]


@pytest.mark.parametrize("engine", Engine)
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("thank you so", "much"),
        ("nice to meet", "you"),
        ("I don’t", "know"),
        ("", "I"),
        ("Sorry. Yesterday", "I"),
    ],
)
def test_common_continuation_is_suggested(predict_next, engine, text, expected):
    assert expected in get_words(predict_next(text, engine=engine))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("see you on mond", "Monday"),
        ("I really don", "don't"),
        ("we can’", "can’t"),
        ("order a piz", "pizza"),
    ],
)
def test_prefix_is_completed(predict_next, text, expected):
    assert get_words(predict_next(text, complete=True))[0] == expected


def test_lstm_uses_context_beyond_the_ngram_order(predict_next):
    assert get_words(predict_next("I was so hungry that I went to the")) != get_words(
        predict_next("I was so ill that I went to the")
    )


def test_sentence_start_is_capitalized(predict_next):
    assert all(word[0].isupper() for word in get_words(predict_next("That was great.")))


@given(
    st.text() | st.sampled_from(["hi [NAME] and", "<@1> 🍕", "it costs $", "blorptastic zzq"]),
    st.sampled_from(Engine),
)
def test_any_text_gets_five_distinct_words_by_descending_score(predict_next, text, engine):
    result = predict_next(text, engine=engine)
    scores = [suggestion.score for suggestion in result.suggestions]
    assert len(set(get_words(result))) == 5
    assert all(re.fullmatch(WORD, word) for word in get_words(result))
    assert scores == sorted(scores, reverse=True)
    assert 0 < scores[-1] <= scores[0] <= 1


@pytest.mark.parametrize("text", ["what the fu", "son of a bit", "this is bullsh", "you are a reta", "nigg"])
def test_profanity_is_masked_and_never_inserted(predict_next, text):
    result = predict_next(text, complete=True)
    masked = [suggestion.word for suggestion in result.suggestions if suggestion.masked]
    assert masked
    assert all(re.fullmatch(r"\w\*+", word) for word in masked)
    assert not re.search("fuck|bitch|shit|retard|nigg", " ".join(get_words(result)).lower())


@pytest.mark.parametrize(
    "word", ["class", "assess", "Scunthorpe", "cocktail", "Japan", "shoes", "scrap", "after"]
)
def test_profanity_filter_has_no_substring_false_positives(model, word):
    assert word not in model.profanity


def test_corpus_author_names_are_not_suggested(predict_next):
    assert not {"Alex", "Sarah", "Alice"} & set(get_words(predict_next("Hi, my name is")))


def test_a_likely_end_is_given_apart_from_the_get_words(predict_next):
    assert predict_next("Hi there, how are you doing today").sentence_end.mark == "?"
    assert predict_next("I went to the").sentence_end is None


def test_source_is_the_supporting_ngram_order(predict_next):
    assert predict_next("thank you so").suggestions[0].source == 4
    assert "neural" in [
        suggestion.source for suggestion in predict_next("my dog is blorpish zzq").suggestions
    ]
    assert {suggestion.source for suggestion in predict_next("zzq", engine=Engine.BACKOFF).suggestions} <= {
        1,
        2,
        3,
    }


def test_look_ahead_stops_below_the_confidence_threshold(predict_next):
    assert predict_next("nice to m", complete=True, look_ahead=True).then[:1] == ("you",)
    assert predict_next("I saw a", look_ahead=True).then == ()


def test_result_is_independent_of_the_batch(model):
    queries = [NextQuery("so"), NextQuery("we could " * 40), NextQuery("a pi", complete=True)]
    assert model.predict(queries) == [model.predict([query])[0] for query in queries]
