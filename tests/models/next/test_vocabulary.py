from models.features import NEXT
from models.next.vocabulary import find_excluded_words, restore_case
from nlp.next.tokens import tokenize_text


def test_restore_case_uses_mid_sentence_occurrences():
    messages = map(
        tokenize_text, ["See you on Monday", "Pizza is on Monday", "We like pizza", "on monday PIZZA"]
    )
    assert restore_case(["monday", "pizza", "see"], messages) == ["Monday", "pizza", "see"]


def test_author_names_and_single_letters_are_excluded():
    messages = map(tokenize_text, ["my name is Zed", "hi Zed", "I am in Paris", "my name is long"])
    assert find_excluded_words(["Zed", "Paris", "long", "I", "x"], messages) == ["Zed", "x"]


def test_shipped_weights_are_under_twenty_megabytes():
    assert sum(path.stat().st_size for path in NEXT.weights_directory.iterdir()) <= 20_000_000
