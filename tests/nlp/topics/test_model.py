import pytest

from models.features import TOPICS
from nlp.text.input_warnings import InputWarning
from nlp.topics.types import TopicsQuery


@pytest.fixture(scope="module")
def predict_topic():
    model = TOPICS.load_model()

    def predict_top_label(text, labels=()):
        query = TopicsQuery(text, labels)
        (result,) = model.predict([query])
        return None if InputWarning.NO_TOPIC in result.warnings else result.rank_topics(query)[0].label

    return predict_top_label


@pytest.mark.parametrize("text", ["this slaps", "thats bussinnn", "bro is built different", "lowkey elite"])
def test_slang_without_a_subject_has_no_topic(predict_topic, text):
    assert predict_topic(text) is None


@pytest.mark.parametrize(
    ("text", "expected_topic"),
    [
        ("that boss fight was sick", "Gaming"),
        ("top lane is inting", "Gaming"),
        ("im cooked for this exam", "Youth & Student Life"),
        ("i have 3 essays due friday", "Youth & Student Life"),
        ("this pizza slaps", "Food & Dining"),
        ("this song slaps", "Music"),
    ],
)
def test_slang_with_a_subject_gets_the_topic_of_the_subject(predict_topic, text, expected_topic):
    assert predict_topic(text) == expected_topic


@pytest.mark.parametrize(
    ("text", "expected_topic"),
    [
        ("the chicken is cooked", "Food & Dining"),
        ("my boss is annoying", "Diaries & Daily Life"),
        ("nba finals are tonight", "Sports"),
        ("tennis", "Sports"),
    ],
)
def test_literal_use_of_a_slang_word_keeps_its_topic(predict_topic, text, expected_topic):
    assert predict_topic(text) == expected_topic


def test_user_labels_are_ranked_for_slang(predict_topic):
    assert predict_topic("this is epic", ("enthusiasm", "invoices")) == "enthusiasm"
