"""A newcomer's first minute in Chromium: the sample conversation and dropped files."""

import json
from dataclasses import replace

from playwright.async_api import expect

from common.ids import LOCAL_ID
from tests.support.posters import SINGLE_EVENT, encode_png, render_poster
from tests.support.waiting import wait_until

SUBJECTS = ("calculus", "wifi", "football", "hiking", "pizza")


async def test_sample_conversation_works_with_every_history_command(phone_page, web_services):
    await phone_page.send_line("hello")  # the sample is older than the user's own last message
    await phone_page.press_button("Add the sample conversation")
    await phone_page.press_button("/food list")
    for food in ("sandwiches", "bagels", "pizza"):
        await expect(phone_page.cards.last).to_contain_text(food)
    await phone_page.reload_page()
    await expect(await phone_page.run_command("/mood")).to_contain_text("positive")
    await expect(await phone_page.run_command("/catchup")).to_contain_text("calculus exam")
    card = await phone_page.run_command("/trending")
    await expect(card).to_contain_text("Most typical")
    topics = await card.locator("section").all_inner_texts()
    subjects_by_topic = [[subject for subject in SUBJECTS if subject in topic] for topic in topics]
    assert sorted(filter(None, subjects_by_topic)) == [[subject] for subject in sorted(SUBJECTS)]

    async def is_board_empty():
        return not await web_services.board.list_active_listings(LOCAL_ID)

    await phone_page.page.get_by_label("Clear the conversation").press("Enter")
    await phone_page.press_button("Clear", "Tab")
    await wait_until(is_board_empty)


async def test_attached_export_and_dropped_poster_are_analyzed(phone_page, web_services):
    await web_services.server_settings.update_settings(
        LOCAL_ID, lambda old: replace(old, disabled_commands=frozenset({"trending"}))
    )
    await phone_page.reload_page()
    page = phone_page.page
    texts = ("the wifi in the dorm is down", "what a great football match", "I love this bread recipe")
    rows = [{"text": f"{texts[index % 3]} {index}", "author": f"user{index % 4}"} for index in range(30)]
    async with page.expect_file_chooser() as chooser_info:
        await phone_page.press_button("Analyse a chat export or a poster")
    content = "\n".join(map(json.dumps, rows)).encode()
    await (await chooser_info.value).set_files({"name": "club.jsonl", "mimeType": "", "buffer": content})
    await expect(phone_page.cards.locator("h2")).to_contain_text(
        ["What happened in club.jsonl", "mood in club.jsonl"]
    )

    transfer = await page.evaluate_handle(
        """bytes => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], "poster.png", { type: "image/png" }));
            return transfer;
        }""",
        list(encode_png(render_poster(SINGLE_EVENT))),
    )
    await page.dispatch_event("main", "dragover", {"dataTransfer": transfer})
    await expect(page.locator("#drop-overlay")).to_be_visible()
    await page.dispatch_event("#drop-overlay", "drop", {"dataTransfer": transfer})
    await expect(phone_page.cards.last).to_contain_text("Maple Hall 204")
    await expect(page.locator("#drop-overlay")).to_be_hidden()
    await expect(phone_page.cards).to_have_count(3)  # the disabled /trending was skipped
