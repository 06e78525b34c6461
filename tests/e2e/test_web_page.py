"""The page as a whole in Chromium: layout, signing in and accessibility."""

import re
from importlib.resources import files

from playwright.async_api import expect

from tests.support.web_page import ChatPage

AXE_SOURCE = (files("axe_playwright_python") / "axe.min.js").read_text(encoding="utf-8")
FORWARDED_HEADERS = {"X-Forwarded-For": "192.0.2.1"}


async def assert_accessible(page):
    """Run axe-core in both themes. Only the contrast rules depend on the theme."""
    if not await page.evaluate("'axe' in window"):
        await page.evaluate(AXE_SOURCE)
    for theme, options in (("light", {}), ("dark", {"runOnly": ["color-contrast", "link-in-text-block"]})):
        await page.emulate_media(color_scheme=theme)
        violations = await page.evaluate("async options => (await axe.run(options)).violations", options)
        assert [(theme, rule["id"], node["html"]) for rule in violations for node in rule["nodes"]] == []


async def test_narrow_touch_screen_has_no_horizontal_overflow(stub_commands, open_page, web_adapter):
    options = {"viewport": {"width": 320, "height": 568}, "is_mobile": True, "has_touch": True}
    chat_page = await ChatPage(await open_page(web_adapter.address, **options)).wait_until_ready()
    await chat_page.send_line("w" * 300)
    card = await chat_page.run_command(f"/showcase {'w' * 300}")
    await expect(card.locator("h2")).to_be_in_viewport()
    await chat_page.get_button("Commands").tap()
    await chat_page.choices.filter(has_text="/order").tap()
    await expect(chat_page.get_button("Send")).to_be_in_viewport(ratio=1)
    overflow = "nodes => nodes.map(node => node.scrollWidth - node.clientWidth)"
    assert await chat_page.page.locator("html, #scroller").evaluate_all(overflow) == [0, 0]


async def test_printed_address_signs_in_and_adopts_the_browsers_time_zone(open_page, web_adapter):
    page = await open_page(web_adapter.sign_in_url, timezone_id="America/Chicago")
    chat_page = await ChatPage(page).wait_until_ready()
    assert page.url == f"{web_adapter.address}/"
    card = await chat_page.run_command("/settings")
    await expect(card).to_contain_text("America/Chicago")
    await expect(card.get_by_label("Analyse")).to_be_checked()
    await expect(card).not_to_contain_text("/message")
    await card.get_by_label("/topics").press("Space")
    await expect(page.locator(".example", has_text="/topics")).to_have_count(0)
    await expect(card.get_by_label("/topics")).to_be_focused()
    await assert_accessible(page)


async def test_operator_command_asks_for_the_token_and_then_runs(phone_page, web_services):
    card = await phone_page.run_command("/admin retrain sentiment x.csv")
    await phone_page.press_button("Enter the admin token")
    await phone_page.keyboard.type(f"{web_services.admin_token}\n")
    await expect(card).to_contain_text("dataset")
    await expect(phone_page.get_button("Enter the admin token")).to_have_count(0)
    assert web_services.admin_token not in await phone_page.page.evaluate("JSON.stringify(localStorage)")
    await phone_page.press_button("Sign out")
    await expect(phone_page.get_button("Admin")).to_be_visible()


async def test_forwarded_browser_gets_an_accessible_sign_in_page(open_page, web_adapter, web_services):
    page = await open_page(web_adapter.address, extra_http_headers=FORWARDED_HEADERS)
    await page.get_by_label("Admin token").fill("wrong")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("alert")).to_contain_text("not the admin token")
    await assert_accessible(page)
    await page.get_by_label("Admin token").fill(web_services.admin_token)
    await page.keyboard.press("Enter")
    chat_page = await ChatPage(page).wait_until_ready()
    await expect(await chat_page.run_command("/help")).to_contain_text("/admin retrain")


async def test_chat_is_accessible_in_each_state(stub_commands, phone_page):
    page = phone_page.page
    await assert_accessible(page)
    await phone_page.send_line("pizza time")
    await phone_page.run_command("/showcase hello")
    await phone_page.run_command("/calzone")
    await phone_page.input.fill("/")
    await assert_accessible(page)
    await phone_page.input.fill("/order ")
    await assert_accessible(page)
    await phone_page.keyboard.press("Backspace")
    await phone_page.send_line("/ask")
    await phone_page.dialog.get_by_label("First").fill("one two")
    await expect(phone_page.dialog.get_by_role("meter")).to_be_visible()
    await assert_accessible(page)


async def test_board_is_accessible_and_links_back_to_the_message(phone_page, web_adapter):
    page = phone_page.page
    await phone_page.send_line("Leftover baklava in Room 18, help yourselves")
    await expect(page.get_by_role("log")).to_contain_text("🍕")
    await page.goto(f"{web_adapter.address}/board")
    await assert_accessible(page)
    await page.get_by_role("link", name=re.compile("^Message")).press("Enter")
    await expect(page.locator(".entry:focus")).to_contain_text("Leftover baklava")
    await page.goto(f"{web_adapter.address}/board/unknown")
    await assert_accessible(page)
