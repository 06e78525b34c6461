import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlp.sentiment.sentences import split_sentences
from nlp.sentiment.spelling import SpellingCorrector
from nlp.sentiment.words import IDENTITY, IDENTITY_TERMS, parse_words

CHAT_TEXTS = st.lists(
    st.sampled_from([*"`*:<>@#.!? \n😭)", "```", "<@1>", "www.a.b", "gay", "gooood", "Dr."])
    | st.text(max_size=4)
).map("".join)


def normalize_text(text):
    return " ".join(word.form for word in parse_words(text, {"good", "bad", "so"}))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("it's __really__ ~~not~~ ||ok||", "it's really not ok"),
        ("run `kill -9` or see https://a.example/hate", "run or see"),
        ("<@12> <@&34> @sam hi", "@ hi"),
        ("<a:sadCat:12> :happy_dog: #NotFun", "sad cat happy dog not fun"),
        ("WON’T, dont, can`t", "won't , don't , can't"),
        ("baaaaad but gooooood", "bad but good"),
        ("ok :) <3", "ok 🙂 ❤"),
        ("👍🏽 ❤️", "👍 ❤"),
        ("😭" * 50 + "!!!!!!!", "😭 😭 😭 !!!"),
        ("ｇｏｏｄ", "good"),
    ],
)
def test_parse_words_normalizes_chat_text(text, expected):
    assert normalize_text(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("graet grat greaat grwat", "great great great"),
        ("groat", "groat"),
        ("freat grt", "freat grt"),
        ("womna", "man"),
        ("muslmi sikhs", IDENTITY),
    ],
)
def test_parse_words_corrects_unknown_words_at_one_edit(text, expected):
    corrector = SpellingCorrector(["great", "groat", "woman", "muslim", "sighs"])
    assert " ".join(word.form for word in parse_words(text, (), corrector)) == expected


def test_parse_words_masks_every_identity_term():
    terms = [*IDENTITY_TERMS, "African-American", "NON-BINARY", "Muslims", "gaaaay"]
    assert {normalize_text(f"she met an {term} here") for term in terms} == {f"he met a {IDENTITY} here"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dr. Lee paid $3.50. Fine!\nNext", ["Dr. Lee paid $3.50.", "Fine!", "Next"]),
        ("We won! 🎉 Rain again.", ["We won! 🎉", "Rain again."]),
        ('He said "no." Then ```a.\nb``` ran', ['He said "no."', "Then ```a.\nb``` ran"]),
        (" \n ", []),
    ],
)
def test_split_sentences_finds_boundaries(text, expected):
    assert [span.extract_text(text) for span in split_sentences(text)] == expected


@given(CHAT_TEXTS)
def test_word_offsets_are_ordered_and_within_text(text):
    offsets = [0, *(offset for word in parse_words(text, ()) for offset in (word.start, word.end)), len(text)]
    assert offsets == sorted(offsets)


@given(CHAT_TEXTS, st.integers(1, 5))
def test_sentences_cover_text_at_any_max_count(text, max_count):
    spans = split_sentences(text, max_count)
    assert len(spans) <= max_count
    assert "".join("".join(span.extract_text(text) for span in spans).split()) == "".join(text.split())
