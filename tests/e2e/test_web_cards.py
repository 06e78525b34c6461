"""Cards, progress and forms in Chromium."""

import base64
import io
import re
from dataclasses import replace
from pathlib import Path

import pytest
from matplotlib.image import imread
from playwright.async_api import expect

from common.ids import LOCAL_ID

MARKUP = '<img src=x onerror="alert(1)"><b>&amp;</b>'
REQUEST = "Broke until Friday and down to plain rice. A pizza would make my week!"


async def test_card_renders_every_part_as_text_and_exports_it(stub_commands, chat_page):
    page = chat_page.page
    card = await chat_page.run_command(f"/showcase {MARKUP}")
    for selector in "h2 h3 .meter-value .reference mark.good mark.bad .detail .copy legend a".split():  # noqa: SIM905
        await expect(card.locator(selector)).to_have_text(MARKUP)
    await expect(card.get_by_role("link")).to_have_attribute("href", "https://example.org/a")
    await expect(card.locator("time")).to_have_text(re.compile(r"5 Mar.*2:30$"))  # in Tokyo
    await expect(card.get_by_role("listitem")).to_contain_text("25%")
    await expect(card).not_to_contain_text("Role")
    await chat_page.send_line(MARKUP)
    await expect(chat_page.messages).to_have_text([MARKUP])
    await expect(page.locator("b, img[src=x]")).to_have_count(0)
    track, fill, tick = [
        await card.locator(f".meter .{part}").bounding_box() for part in ("track", "fill", "tick")
    ]
    offsets = [(x - track["x"]) / track["width"] for x in (fill["x"], fill["x"] + fill["width"], tick["x"])]
    assert offsets == pytest.approx([0.25, 0.5, 0.75], abs=0.01)

    await page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    await chat_page.get_button("Copy").click()
    await expect(page.get_by_role("status")).to_contain_text("Copied")
    assert await page.evaluate("navigator.clipboard.readText()") == MARKUP
    await page.evaluate("navigator.share = undefined")
    await chat_page.get_button("Share").click()
    assert "25%" in await page.evaluate("navigator.clipboard.readText()")
    async with page.expect_download() as download_info:
        await chat_page.get_button("Download report.html").click()
    download = await download_info.value
    assert (download.suggested_filename, Path.read_text(await download.path())) == ("report.html", MARKUP)


async def test_chart_follows_the_system_theme_until_the_theme_is_switched(stub_commands, phone_page):
    async def is_chart_dark():
        source = await phone_page.page.get_by_role("img", name="plot").get_attribute("src")
        return imread(io.BytesIO(base64.b64decode(source.partition(",")[2])))[0, 0, 0] < 0.5

    await phone_page.run_command("/showcase plot")
    assert not await is_chart_dark()
    await phone_page.page.emulate_media(color_scheme="dark")
    assert await is_chart_dark()
    await expect(phone_page.page.locator("body")).to_have_css("background-color", "rgb(23, 24, 27)")
    await phone_page.press_button("Switch between light and dark")
    await phone_page.reload_page()
    assert not await is_chart_dark()
    await expect(phone_page.page.locator("body")).to_have_css("background-color", "rgb(250, 248, 245)")


async def test_control_appends_or_replaces_a_card_and_a_failure_keeps_it(stub_commands, chat_page):
    card = await chat_page.run_command("/showcase first")
    await chat_page.get_button("Add").click()
    await expect(chat_page.cards.locator("h2")).to_have_text(["first", "Counted"])
    await chat_page.get_button("Break").click()
    await expect(chat_page.cards.last).to_contain_text("Out of dough.")
    await card.get_by_role("checkbox").click()
    await expect(chat_page.cards).to_have_count(4)
    await expect(card.get_by_role("checkbox")).not_to_be_checked()
    await chat_page.get_button("Replace").click()
    await expect(chat_page.cards.locator("h2")).to_have_text(["Counted"] * 2 + ["That didn't work"] * 2)
    await expect(chat_page.input).to_be_focused()


async def test_job_shows_progress_survives_a_reload_and_can_be_cancelled(stub_commands, phone_page):
    card = await phone_page.run_command("/job")
    await expect(card.get_by_role("meter")).to_have_attribute("aria-valuenow", "0.4")
    await phone_page.reload_page()
    await phone_page.press_button("Retry")
    await expect(card).to_contain_text("Baking")
    stub_commands.release_event.set()
    await expect(phone_page.cards).to_have_text(["Baked"])
    await expect(phone_page.page.get_by_role("status")).to_have_text("Baked")

    stub_commands.release_event.clear()
    card = await phone_page.run_command("/job")
    await phone_page.press_button("Cancel")
    await expect(phone_page.cards.locator("h2")).to_have_text(["Baked", "Cancelled"])
    await expect(card).to_have_class("card plain")
    await expect(phone_page.input).to_have_value("")


async def test_form_keeps_its_draft_after_escape_reload_and_failure(stub_commands, phone_page):
    dialog, keyboard = phone_page.dialog, phone_page.keyboard
    await phone_page.send_line("/ask")
    await expect(dialog.get_by_label("First")).to_be_focused()
    await keyboard.type("one two three")
    await expect(dialog.get_by_role("meter")).to_contain_text("3 words")
    await keyboard.press("Escape")
    await keyboard.type("/ask")
    await expect(phone_page.input).to_have_value("/ask")
    await keyboard.press("Enter")
    await expect(dialog.get_by_label("First")).to_have_value("one two three")
    await phone_page.reload_page()
    await expect(dialog.get_by_label("First")).to_have_value("one two three")

    await keyboard.press("Tab")
    await keyboard.type("4\n")
    await expect(dialog.get_by_role("alert")).to_have_text("The second should be letters.")
    await keyboard.press("Backspace")
    await keyboard.press("Enter")
    await expect(phone_page.cards).to_contain_text(["3 words"])
    await keyboard.type("still typing")
    await expect(phone_page.input).to_have_value("still typing")
    await phone_page.send_line("/ask")
    await expect(dialog.get_by_label("First")).to_have_value("")


async def test_pizza_request_gets_a_hint_and_its_restored_card_is_editable(phone_page):
    await phone_page.send_line("we had pizza yesterday")
    await phone_page.send_line(REQUEST)
    await expect(phone_page.cards).to_contain_text(["/pizza rates"])
    await phone_page.press_button("Rate it")
    await expect(phone_page.cards.locator("h2")).to_have_text([re.compile("chance of pizza")])

    card = await phone_page.run_command(f"/pizza {REQUEST} karma: 1,200")
    await phone_page.reload_page()
    await phone_page.press_button("Edit")
    await expect(phone_page.dialog.get_by_label("Karma")).to_have_value("1200")
    await phone_page.keyboard.press("Tab")
    await phone_page.keyboard.press("End")
    await phone_page.keyboard.type(" Thanks!")
    await expect(phone_page.dialog.get_by_label("Your request")).to_be_in_viewport()
    await expect(phone_page.dialog.get_by_role("heading", name="Worth adding")).to_be_in_viewport()
    await phone_page.press_button("Submit", "Tab")
    await expect(card.get_by_text(re.compile(r"Before \d+%, after"))).to_be_in_viewport()
    await expect(card.get_by_role("heading", name="chance of pizza")).to_be_in_viewport()


async def test_card_and_form_show_the_same_time_in_the_servers_zone(phone_page, web_services):
    await web_services.server_settings.update_settings(
        LOCAL_ID, lambda old: replace(old, time_zone="America/Chicago")
    )
    await phone_page.reload_page()
    card = await phone_page.run_command("/food add donuts when: tomorrow 5pm place: Lobby")
    await expect(card.locator("h2")).to_have_text(re.compile("Free donuts$"))
    await expect(card).to_contain_text("17:00 Chicago Time")
    await phone_page.press_button("Edit")
    await expect(phone_page.dialog.get_by_label("When (Chicago Time)")).to_have_value(re.compile("5:00pm"))
