import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlp.next.draft import MAX_CONTEXT_CHARACTERS, Draft, append_text, get_last_tokens, insert_word
from nlp.next.tokens import tokenize_text


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("I don’t know, y'all", ["I", "don’t", "know", ",", "y'all"]),
        ("hi <@123> and [NAME] 🍕🍕 <:pie:99>", ["hi", "<name>", "and", "<name>", "<emoji>", "<emoji>"]),
        ("at 5:30pm see https://a.example/b", ["at", "<number>", "see", "<link>"]),
        ("wait.... what?!", ["wait", "...", "what", "?"]),
        ("run `rm x` **now**", ["run", "<unknown>", "now"]),
    ],
)
def test_tokenizer_normalizes_markup_and_punctuation(text, tokens):
    assert tokenize_text(text) == tokens


@pytest.mark.parametrize(
    ("text", "prefix"),
    [("a piz", "piz"), ("a piz ", ""), ("i don'", "don'"), ("a pizza,", ""), ("hi <@1>", ""), ("", "")],
)
def test_prefix_is_only_a_word_that_ends_the_text(text, prefix):
    assert Draft.from_text(text, complete=True).prefix == prefix


def test_draft_contains_only_the_last_line():
    assert Draft.from_text("one two\nthree").tokens == ("three",)


@pytest.mark.parametrize(
    ("text", "word", "expected"),
    [
        ("", "the", "The"),
        ("Done. 🍕 ", "the", "The"),
        ("Done, ", "the", "the"),
        ("on mon", "Monday", "Monday"),
        ("a Piz", "pizza", "Pizza"),
        ("a PIZ", "pizza", "PIZZA"),
        ("", "iPhone", "iPhone"),
        ("i don’", "don't", "don’t"),
    ],
)
def test_apply_case_follows_prefix_and_sentence_position(text, word, expected):
    assert Draft.from_text(text, complete=True).apply_case(word) == expected


@pytest.mark.parametrize(
    ("text", "addition", "expected"),
    [("", "I", "I"), ("a", "b", "a b"), ("a ", "b", "a b"), ("a (", "b", "a (b"), ("a b ", "?", "a b?")],
)
def test_append_text_inserts_a_space_where_required(text, addition, expected):
    assert append_text(text, addition) == expected


def test_get_last_tokens_preserves_the_original_text():
    assert get_last_tokens("So  I’d like, um ", 3) == "like, um"
    assert get_last_tokens("hello", 3) == "hello"
    assert get_last_tokens("hello", 0) == ""


@given(st.text(), st.booleans())
def test_insert_word_replaces_only_the_prefix(text, complete):
    start = len(text) - len(Draft.from_text(text, complete).prefix)
    extended = insert_word(text, start, "word")
    assert extended.startswith(text[:start])
    assert extended.endswith("word")


@given(st.text())
def test_draft_ignores_text_before_the_context_limit(start):
    tail = "so " * (MAX_CONTEXT_CHARACTERS // 3)
    assert Draft.from_text(start + tail) == Draft.from_text(tail)
