import pytest

from handlers.core.cards import Form
from tests.support.chat import MANAGER, get_card_text

REQUEST = "Down to my last tin of beans until payday. A pizza would be wonderful."


async def test_pizza_card_shows_probability_reasons_suggestions_and_data_source(chat):
    card = await chat.run_command("pizza", text=REQUEST)
    assert 0.2 < card.meter.reference < 0.3
    for expected in ("% chance of pizza", "Moves it up", "Worth adding", "20 most similar", "2011-2013"):
        assert expected in get_card_text(card)


async def test_pizza_without_text_opens_a_prefilled_form(chat):
    form = await chat.run_command("pizza", title="Hungry", karma=12)
    assert isinstance(form, Form)
    assert {form_input.name: form_input.value for form_input in form.inputs if form_input.value} == {
        "title": "Hungry",
        "karma": "12",
    }


async def test_pizza_edit_shows_previous_and_new_probability(chat):
    card = await chat.run_command("pizza", text=REQUEST)
    form = await chat.click_button(card, "Edit")
    assert REQUEST in [form_input.value for form_input in form.inputs]
    edited = await chat.run_command(
        form.call.command, **form.call.arguments, text=f"{REQUEST} I'll pay it forward!"
    )
    assert edited.meter.value > card.meter.value
    assert f"Before {card.meter.label}, after {edited.meter.label}" in get_card_text(edited)


async def test_pizza_shows_no_probability_for_a_greeting(chat):
    card = await chat.run_command("pizza", text="hello")
    assert (card.title, card.meter) == ("No request here", None)


async def test_pizza_error_names_a_non_numeric_detail(chat):
    assert 'karma "lots"' in get_card_text(await chat.run_command("pizza.rate", text=REQUEST, karma="lots"))


async def test_message_menu_shows_odds_for_a_request_unless_disabled(chat):
    assert "chance of pizza" in (await chat.run_command("message.analyse", text=REQUEST))[0].title
    await chat.run_command("settings.commands", MANAGER, chosen=["sentiment", "topics"])
    assert "chance of pizza" not in get_card_text(await chat.run_command("message.analyse", text=REQUEST))


@pytest.mark.parametrize(
    "text",
    [
        "Can someone help me move on Saturday?",
        "We had pizza last night",
        "Free pizza in room 12 at noon, please bring a plate",
        "Does anyone know how long pizza dough needs to rise?",
    ],
)
async def test_message_menu_shows_no_odds_for_other_messages(chat, text):
    card_text = get_card_text(await chat.run_command("message.analyse", text=text))
    assert "chance of pizza" not in card_text
    assert "No request" not in card_text


async def test_pizza_card_with_a_phone_number_warns_and_is_not_shareable(chat):
    card = await chat.run_command("pizza", text=f"{REQUEST} Call 555-010-4477.")
    assert card.fields[0].name.startswith("Forum rules")
    assert "“555-010-4477”" in get_card_text(card)
    assert not card.shareable
