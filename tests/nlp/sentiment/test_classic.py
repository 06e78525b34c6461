import pytest
from hypothesis import given
from hypothesis import strategies as st
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from common.errors import UserError
from nlp.sentiment.lexicon import LexiconScorer
from nlp.sentiment.scoring import score_query
from nlp.sentiment.svm import SvmScorer
from nlp.sentiment.types import Label, SentimentQuery
from nlp.sentiment.vader import VaderScorer

LIBRARY, VADER = SentimentIntensityAnalyzer(), VaderScorer()
WORDS = [
    "not",
    "no",
    "never",
    "so",
    "this",
    "at",
    "least",
    "very",
    "kind",
    "of",
    "the",
    "bomb",
    "GOOD",
    "awful",
    "love",
    "but",
    "without",
    "doubt",
    "or",
    "😭",
    "!",
]


@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=25).map(" ".join))
def test_vader_scores_match_library(text):
    result, expected = VADER.score_text(text), LIBRARY.polarity_scores(text)
    assert (result.score, result.distribution.negative, result.distribution.positive) == pytest.approx(
        (expected["compound"], expected["neg"], expected["pos"])
    )


def test_vader_passes_only_context_window_to_library(monkeypatch):
    lengths = []

    def record_length(valence, words, start, index):
        lengths.append(len(words))
        return valence

    monkeypatch.setattr(SentimentIntensityAnalyzer, "_negation_check", staticmethod(record_length))
    assert VADER.score_text("😭" * 2000).label is Label.NEGATIVE
    assert max(lengths) <= 7


def test_vader_by_sentence_averages_sentence_scores():
    sentences = ["What a lovely day.", "The bus is at six.", "I hate rain!"]
    expected = sum(LIBRARY.polarity_scores(sentence)["compound"] for sentence in sentences) / 3
    assert VaderScorer(by_sentence=True).score_text(" ".join(sentences)).score == pytest.approx(expected)


def test_threshold_overrides_engine_label():
    labels = [
        score_query(VADER, SentimentQuery("nice", threshold=threshold)).label for threshold in (None, 0.9)
    ]
    assert labels == [Label.POSITIVE, Label.NEUTRAL]


@pytest.mark.parametrize(
    ("text", "stars"),
    [
        ("Tasty and top-notch", 5),
        ("tasty, tasty, soggy", 4),
        ("round", 3),
        ("it isn’t tasty", 1),
        ("Not now. Tasty", 5),
        ("soggy soggy tasty", 2),
    ],
)
def test_lexicon_score_maps_to_stars(text, stars):
    assert LexiconScorer(["tasty", "top-notch"], ["soggy"]).score_text(text).stars == stars


@pytest.mark.parametrize("labels", [list(Label), [Label.NEGATIVE, Label.POSITIVE]])
def test_svm_learns_training_vocabulary(labels):
    words = {Label.NEGATIVE: "blorp", Label.NEUTRAL: "quux", Label.POSITIVE: "zing"}
    svm = SvmScorer([f"{words[label]} {filler}" for label in labels for filler in "abc"], sorted(labels * 3))
    assert [svm.score_text(words[label]).label for label in labels] == labels
    assert svm.score_text("blorp").score < 0 < svm.score_text("zing").score


def test_svm_requires_both_polarities():
    with pytest.raises(UserError, match="both negative and positive"):
        SvmScorer(["a", "b"], [Label.POSITIVE, Label.NEUTRAL])
