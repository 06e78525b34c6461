import pytest
from hypothesis import given
from hypothesis import strategies as st

from common.errors import UserError
from handlers.commands.registry import REGISTRY
from handlers.core.parser import parse_command_line


@pytest.mark.parametrize(
    ("line", "command", "arguments"),
    [
        ("  /HELP ", "help", {}),
        ("sentiment so\ngood", "sentiment", {"text": "so\ngood"}),
        (
            "/topics I paid twice labels: billing, bug",
            "topics",
            {"text": "I paid twice", "labels": "billing, bug"},
        ),
        ("/topics labels: a, b text: hello", "topics", {"text": "hello", "labels": "a, b"}),
        ("/topics the text: stays whole", "topics", {"text": "the text: stays whole"}),
        ("/topics text: my text: twice", "topics", {"text": "my text: twice"}),
        ("/sentiment note: see text://a", "sentiment", {"text": "note: see text://a"}),
        (
            "/food add tea When: 5:30pm place:Lobby",
            "food add",
            {"food": "tea", "when": "5:30pm", "place": "Lobby"},
        ),
        (
            "/admin retrain Sentiment my x.csv",
            "admin retrain",
            {"feature": "sentiment", "dataset": "my x.csv"},
        ),
        ("/admin retrain x.csv feature: food", "admin retrain", {"feature": "food", "dataset": "x.csv"}),
        (
            "/admin retrain feature: odds x.csv dry-run: yes",
            "admin retrain",
            {"feature": "odds", "dataset": "x.csv", "dry_run": "yes"},
        ),
        ("/mood 200", "mood", {"messages": "200"}),
        ("/pizza 3 kids to feed karma: 1,200", "pizza", {"text": "3 kids to feed", "karma": "1,200"}),
    ],
)
def test_parser_binds_positional_and_named_options(line, command, arguments):
    invocation = parse_command_line(REGISTRY, line)
    assert (invocation.command, invocation.arguments) == (command, arguments)


@pytest.mark.parametrize(
    ("line", "expected_message"),
    [
        ("/pineapple", "Unknown command"),
        ("", "Unknown command"),
        ("/pizza.edit", "Unknown command"),
        ("/food", "needs a subcommand: .*/food list"),
        ("/help me", "more arguments than it has options"),
    ],
)
def test_parser_rejects_invalid_lines(line, expected_message):
    with pytest.raises(UserError, match=expected_message):
        parse_command_line(REGISTRY, line)


@given(st.lists(st.sampled_from(["text:", "a", "1,2", ":", "😀", "https://b", "/c", "\n"]), max_size=8))
def test_parser_keeps_free_text_intact(words):
    text = " ".join(["start", *words]).strip()
    assert parse_command_line(REGISTRY, f"/sentiment {text}").arguments == {"text": text}


def test_validation_accepts_digit_grouping():
    assert REGISTRY.commands["pizza"].validate_arguments({"karma": "1,200"})["karma"] == 1200
