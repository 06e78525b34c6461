import json

import pytest

from common.errors import UserError
from handlers.commands.completion.analysis import ANALYSIS
from handlers.core import dispatch
from handlers.core.command import MAX_TEXT
from tests.support.chat import get_card_text
from tests.support.process import run_pizzabot


def get_control_labels(card):
    return [control.label for control in card.controls]


async def test_next_card_shows_five_words_with_their_sources(chat):
    card = await chat.run_command("next", text="Well, thank you so")
    assert len(card.fields[0].bars) == 5
    assert "“thank you so much”" in get_card_text(card)


async def test_next_buttons_extend_and_finish_the_draft(chat):
    card = await chat.click_button(await chat.run_command("next", text="Hi, thank you so"), "much")
    assert card.copy == "Hi, thank you so much"
    finished = await chat.click_button(await chat.click_button(card, "End with"), "Done")
    assert finished.copy[:-1] == "Hi, thank you so much"
    assert finished.copy[-1] in ".!"
    assert finished.shareable
    assert not finished.fields


async def test_next_edit_opens_a_form_with_the_draft(chat):
    form = await chat.click_button(await chat.run_command("next", text="I want a"), "Edit")
    assert form.inputs[0].value == "I want a"
    assert (await chat.run_command(form.call.command, text="I need a")).copy == "I need a"


async def test_next_without_text_suggests_first_words(chat):
    card = await chat.run_command("next")
    assert "I" in get_control_labels(card)
    assert len(card.controls) == 5


async def test_profanity_is_masked_and_has_no_button(chat):
    card = await chat.run_command("next", text="what the actual")
    assert "f***" in get_card_text(card)
    assert not any("*" in label or "fuck" in label for label in get_control_labels(card))


async def test_next_omits_buttons_that_exceed_the_text_limit(chat):
    card = await chat.run_command("next", text=("so " * MAX_TEXT)[: MAX_TEXT - 4] + " the")
    assert get_control_labels(card) == ["Done"]


async def test_non_english_text_gets_a_warning_card(chat):
    card = await chat.run_command("next", text="я очень хочу пиццу с")
    assert "English" in card.text
    assert not card.fields


async def test_autocomplete_preserves_a_long_draft(chat):
    draft = "we talked for ages and " * 50 + "see you on "
    assert (await dispatch.suggest_values(chat.create_context(), "next", "text", draft + "mond"))[
        0
    ] == draft + "Monday"


@pytest.mark.parametrize("row", [{"engine": "gpt"}, {"engine": ["mixed"]}, {"complete": "perhaps"}])
def test_parse_query_error_names_the_invalid_option(row):
    with pytest.raises(UserError, match=next(iter(row))):
        ANALYSIS.parse_query(row)


def test_cli_prints_one_result_per_row(tmp_path):
    rows = [{"text": "thank you so mu"}, {"text": ""}, {"text": "how are you today ", "engine": "backoff"}]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    result = run_pizzabot(tmp_path, "next", "--complete", "--json", "--input", "rows.jsonl")
    partial, blank, whole = map(json.loads, result.stdout.splitlines())
    assert partial["start"] == 13
    assert partial["suggestions"][0].items() >= {"word": "much", "ngram": "thank you so much"}.items()
    assert len(blank["suggestions"]) == 5
    assert whole["sentence_end"]["mark"] == "?"
    assert all(entry["source"].endswith("-gram") for entry in whole["suggestions"])
