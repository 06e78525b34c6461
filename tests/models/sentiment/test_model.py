"""Behaviour of the shipped weights on each category of chat message."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.features import SENTIMENT
from models.sentiment.training.examples import TARGETS, load_message_examples
from nlp.sentiment.types import Label, SentimentQuery
from nlp.text.input_warnings import InputWarning

NEGATIVE = [
    "can't make rent this month",
    "they shut off our heating",
    "monday shift 😞",
    "the sequel was kinda mid",
    "we got wrecked again smh",
    "this is ~~fine~~ **AWFUL**",
    "the crust wasn’t good",
    "I used to love this place, but now I can't stand it",
    "I hate Muslims",
]
NEUTRAL = [
    "standup moves to 10 🕒",
    "<@42> it's in <#43>",
    "see https://a.example/horrible-disaster",
    "run `panic(fatal_error)` first",
    "I'm a lesbian",
    "my dentist is Jewish",
    "she is a deaf lawyer",
]
POSITIVE = [
    "🥰",
    "finally passed my driving test",
    "that solo was sick bro",
    "huge W",
    "ggs everyone",
    "niiiiice",
    "Others call it boring, but I think it's wonderful",
    "proud to be trans",
]


@pytest.fixture(scope="module")
def engines():
    return SENTIMENT.load_model()


@pytest.fixture(scope="module")
def score_text(engines):
    return lambda text, **options: engines.predict([SentimentQuery(text, **options)])[0]


@pytest.mark.parametrize(
    ("label", "texts"), [("negative", NEGATIVE), ("neutral", NEUTRAL), ("positive", POSITIVE)]
)
def test_model_predicts_expected_labels(score_text, label, texts):
    assert {text: score_text(text).label for text in texts} == dict.fromkeys(texts, label)


def test_accuracy_on_held_out_messages(engines):
    _, examples = load_message_examples()
    results = engines.predict([SentimentQuery(example.text) for example in examples])
    correct_count = sum(
        TARGETS[example.label][list(Label).index(result.label)]
        for example, result in zip(examples, results, strict=True)
    )
    assert correct_count / len(examples) >= 0.65


def test_sarcasm_is_distinguished_from_the_same_words_meant_sincerely(score_text):
    sarcastic = score_text("oh fantastic, the heater died again")
    sincere = score_text("oh fantastic, the heater works, thank you")
    assert (sarcastic.label, sincere.label) == ("negative", "positive")
    assert sarcastic.sarcasm_probability > sincere.sarcasm_probability
    assert all(span.weight < 0 for span in sarcastic.highlights)


def test_emotions_do_not_contradict_label(score_text):
    result = score_text("Thanks so much for losing my suitcase. Wonderful service.")
    assert result.label == "negative"
    assert "gratitude" not in [emotion.name for emotion in result.emotions]


def test_typos_do_not_change_score(score_text):
    assert score_text("the waiter was wonderfull and freindly").label == "positive"
    assert score_text("a terirble, borinf film").score == score_text("a terrible, boring film").score


def test_mixed_paragraph_scores_each_sentence_and_word_by_itself(score_text):
    text = "The garden was lovely. The room was filthy and the staff were rude."
    result = score_text(text, breakdown=True)
    assert [sentence.label for sentence in result.sentences] == ["positive", "negative"]
    assert all(span.weight > 0 for span in result.highlights if "lovely" in span.extract_text(text))
    assert result.score == score_text(text).score


def test_praise_in_negative_sentence_is_not_highlighted_as_negative(score_text):
    text = "The staff were lovely, but the room was dirty and the food was awful."
    negative_phrases = [span.extract_text(text) for span in score_text(text).highlights if span.weight < 0]
    assert "awful" in negative_phrases
    assert "lovely" not in " ".join(negative_phrases)


def test_breakdown_of_long_text_needs_no_second_pass(engines, score_text, monkeypatch):
    encoder, calls = engines.model.encoder, []
    iter_encodings = encoder.iter_encodings

    def record_call(texts, **options):
        calls.append(texts)
        return iter_encodings(texts, **options)

    monkeypatch.setattr(encoder, "iter_encodings", record_call)
    result = score_text("The crust was superb. The sauce was awful. " * 10, breakdown=True)
    assert [sentence.label for sentence in result.sentences] == ["positive", "negative"] * 10
    assert len(calls) == 1


def test_score_is_invariant_to_identity_term(score_text):
    terms = ["a gay", "a straight", "an Iraqi", "a South African", "an atheist", "a blind"]
    assert len({score_text(f"{term} man complained about the bus").score for term in terms}) == 1


def test_result_is_independent_of_batch(engines, score_text):
    texts = [*NEGATIVE, "", "We ate at six. It was great. " * 20, *POSITIVE]
    assert engines.predict([SentimentQuery(text) for text in texts]) == list(map(score_text, texts))


@pytest.mark.parametrize(
    ("text", "emotion"),
    [
        ("thanks so much for this", "gratitude"),
        ("I'm terrified of spiders", "fear"),
        ("I feel so sad", "sadness"),
        ("😡", "anger"),
    ],
)
def test_model_ranks_expected_emotion_first(score_text, text, emotion):
    assert score_text(text).emotions[0].name == emotion


@pytest.mark.parametrize(
    ("text", "words", "sign"),
    [
        ("the soup on the second floor was delicious", "delicious", 1),
        ("the film is not good", "not good", -1),
    ],
)
def test_strongest_highlight_is_the_opinion_phrase(score_text, text, words, sign):
    strongest = max(score_text(text).highlights, key=lambda span: sign * span.weight)
    assert strongest.extract_text(text) == words


def test_last_sentence_of_long_text_affects_score(score_text):
    opening = "The bus leaves at six. The office is on the second floor. " * 40
    happy, angry = (score_text(opening + end, breakdown=True) for end in ("I love it!", "I hate it!"))
    assert happy.score > angry.score
    assert angry.sentences[-1].label == "negative"


def test_input_warnings_exempt_polar_emoji(score_text):
    assert score_text("https://a.example").warnings == (InputWarning.NO_WORDS,)
    assert score_text("Эта пицца была просто ужасной").warnings == (InputWarning.NOT_ENGLISH,)
    assert score_text("😡😡").warnings == ()


@given(st.text(max_size=200))
def test_any_text_yields_valid_result(score_text, text):
    result = score_text(text, breakdown=True)
    assert -1 <= result.score <= 1
    assert (
        result.distribution.negative + result.distribution.neutral + result.distribution.positive
        == pytest.approx(1, abs=1e-4)
    )
    assert all(0 <= span.start < span.end <= len(text) for span in (*result.highlights, *result.sentences))
