"""The message input in Chromium: commands, completion and recovery of typed text."""

import asyncio
import re

from playwright.async_api import expect

SENTENCE = "I was charged twice"


async def test_command_menu_filters_and_keeps_the_draft(phone_page):
    keyboard, choices = phone_page.keyboard, phone_page.choices
    await keyboard.type("/admin r")
    await expect(choices).to_contain_text(["/admin retrain", "/admin rollback"])
    await keyboard.press("ArrowDown")
    option_id = await choices.last.get_attribute("id")
    await expect(phone_page.input).to_have_attribute("aria-activedescendant", option_id)
    await keyboard.press("Enter")
    await expect(phone_page.input).to_have_accessible_name("/admin rollback")
    await keyboard.press("Backspace")

    await keyboard.type(SENTENCE)
    await phone_page.press_button("Commands")
    await keyboard.type("zzz")
    await keyboard.press("Escape")
    await expect(phone_page.input).to_have_value(SENTENCE)
    await phone_page.press_button("Commands")
    await keyboard.type("topics")
    await expect(choices.first).to_contain_text("/topics")
    await keyboard.press("Tab")
    await expect(phone_page.input).to_have_accessible_name("/topics")
    await expect(phone_page.suggested_words.first).to_be_attached()
    await keyboard.press("Tab")
    await keyboard.type("billing, bug")
    await expect(phone_page.input).to_have_value(SENTENCE)
    await keyboard.press("Enter")
    await expect(phone_page.cards.get_by_role("listitem").first).to_contain_text("billing", ignore_case=True)


async def test_options_have_fields_suggestions_and_uploads(stub_commands, chat_page):
    page = chat_page.page
    await chat_page.keyboard.type("/order ")
    await chat_page.choices.get_by_text("large").click()
    await page.get_by_label("topping", exact=True).press_sequentially("o")
    await expect(chat_page.choices).to_have_text(["olive", "onion"])
    await chat_page.keyboard.press("ArrowUp")
    await chat_page.keyboard.press("Enter")
    await page.get_by_label("hot").select_option("yes")
    file = {"name": "menu.txt", "mimeType": "text/plain", "buffer": b"\xffcheese"}
    await page.get_by_label("A menu").set_input_files(file)
    await chat_page.get_button("Send").click()
    await expect(chat_page.cards).to_contain_text(["large onion 8 True ('menu.txt', b'\\xffcheese')"])


async def test_typed_line_mixes_positional_and_named_options(stub_commands, phone_page):
    await phone_page.keyboard.type(f"  /topics {SENTENCE} labels: billing, bug\n")
    await expect(phone_page.cards.get_by_role("listitem").first).to_contain_text("billing", ignore_case=True)
    card = await phone_page.run_command("/order small olives slices: 3")
    await expect(card).to_contain_text("small olives 3 False")
    card = await phone_page.run_command("/showcase the text: stays whole")
    await expect(card.locator("h2")).to_have_text("the text: stays whole")
    await expect(phone_page.messages).to_have_count(0)


async def test_rejected_input_is_kept_and_can_be_retried_or_recalled(stub_commands, phone_page):
    page, keyboard, text_input = phone_page.page, phone_page.keyboard, phone_page.input
    await phone_page.send_line("a" * 6001)
    await expect(page.get_by_role("alert")).to_contain_text("limit is 6,000")
    await expect(text_input).to_have_value("a" * 6001)
    await expect(await phone_page.run_command("/calzone please")).to_contain_text("Unknown command")
    await expect(text_input).to_have_value("/calzone please")
    await phone_page.send_line("/order ")
    await expect(page.get_by_role("alert")).to_have_text("Option size is required.")

    await page.context.set_offline(True)
    await phone_page.type_keys("small\tolive\n")
    await expect(phone_page.cards.last).to_contain_text("unreachable")
    await expect(phone_page.get_button("Retry").last).to_be_in_viewport()
    await expect(text_input).to_have_value("small")
    await expect(page.get_by_label("topping", exact=True)).to_have_value("olive")
    await page.context.set_offline(False)
    await phone_page.press_button("Retry")
    await expect(phone_page.cards.last).to_contain_text("small olive 8")
    await expect(text_input).to_have_value("")

    await keyboard.press("ArrowUp")
    await expect(page.get_by_label("topping", exact=True)).to_have_value("olive")
    await keyboard.press("ArrowUp")
    await expect(text_input).to_have_value("/calzone please")
    await keyboard.press("ArrowDown")
    await expect(await phone_page.run_command("/recall")).to_have_text("Recalled")  # replaces /order


async def test_tab_and_arrow_keys_never_send_or_insert_unchosen_words(phone_page):
    keyboard, text_input = phone_page.keyboard, phone_page.input
    await keyboard.type("I want to go ho now")
    for key in ("ArrowLeft",) * 4 + ("Tab",):
        await keyboard.press(key)
    await expect(phone_page.get_button("Send")).to_be_focused()
    await keyboard.type(" right")
    await expect(text_input).to_have_value("I want to go ho right now")

    await text_input.fill("🍕 thank you very m")
    await expect(phone_page.inline_completion).to_have_text(re.compile("^uch"))
    for _ in range(3):
        await keyboard.down("ArrowRight")
    await keyboard.up("ArrowRight")
    await expect(text_input).to_have_value("🍕 thank you very m")
    await phone_page.type_keys("\t,")
    await expect(text_input).to_have_value(re.compile(r"^🍕 thank you very much.*\b,$"))
    await expect(phone_page.inline_completion).not_to_be_empty()
    await keyboard.press("Escape")
    await keyboard.press("Tab")
    await expect(phone_page.get_button("Send")).to_be_focused()
    await expect(phone_page.messages).to_have_count(0)


async def test_completion_keeps_a_long_draft_and_ignores_a_late_response(chat_page):
    text_input, words = chat_page.input, chat_page.suggested_words
    prefix = "we talked about it all night. " * 40
    await text_input.fill(f"/next {prefix}see you on mond")
    await words.get_by_text("Monday", exact=True).click()
    await expect(text_input).to_have_value(f"{prefix}see you on Monday ")
    await expect(chat_page.inline_completion).not_to_be_empty()

    await text_input.fill("thank you very m")
    await expect(words.first).to_have_text("much")
    held_routes = asyncio.Queue()
    await chat_page.page.route("**/api/completions", lambda route: held_routes.put_nowait(route))
    await text_input.fill("see you on mond")
    late_route = await held_routes.get()
    await text_input.fill("see you on monster")
    await chat_page.type_keys("\t isl")  # Tab precedes the response
    await late_route.continue_()
    newest_route = await held_routes.get()  # sent only after the late response has been discarded
    assert newest_route.request.post_data_json == {"text": "see you on monster isl"}
    await expect(chat_page.inline_completion).to_be_empty()
    await words.first.click()  # suggested for an older draft
    await expect(text_input).to_have_value("see you on monster isl")
    await newest_route.continue_()
    await expect(chat_page.inline_completion).to_have_text(re.compile("^and"))
