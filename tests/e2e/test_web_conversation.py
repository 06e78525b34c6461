"""Messages in Chromium: delivery to listeners, persistence and deletion."""

from playwright.async_api import expect
from yarl import URL

from common.ids import LOCAL_ID
from handlers.core.cards import Card
from tests.support.waiting import wait_until
from tests.support.web_page import ChatPage
from tests.support.web_server import build_runtime, run_web_adapter

STORED_TEXT = "Object.values(localStorage).join('')"


async def test_replies_edits_and_deletions_reach_listeners(stub_commands, chat_page):
    page = chat_page.page
    await page.clock.install()
    await chat_page.send_line("I want pizza and...")
    await expect(page.get_by_role("img", name="Pizzabot reacted with 🍕")).to_be_visible()
    await expect(chat_page.cards).to_have_text(["Go on?"])
    await page.clock.fast_forward(121_000)
    await expect(chat_page.cards).to_have_count(0)

    await chat_page.get_button("Reply").click()
    await chat_page.send_line("second")
    await chat_page.input.fill("a draft")
    await chat_page.get_button("Edit message").last.click()
    await chat_page.send_line("changed")
    await expect(chat_page.input).to_have_value("a draft")
    await chat_page.messages.first.hover()
    await chat_page.get_button("Delete message").first.click()
    await expect(chat_page.messages).to_have_count(1)
    (_, first), (_, second), (kind, edited), deletion = stub_commands.received_events
    assert (second.reply_to, kind, edited.id) == (first.id, "edited", second.id)
    assert deletion == ("deleted", first.id)

    links = (await chat_page.run_command("/recall")).get_by_role("link")
    await expect(links).to_have_text(["changed"])
    await links.click()
    await expect(page.locator(f"#message-{second.id}")).to_be_focused()


async def test_conversation_and_draft_survive_reloads_tabs_and_restarts(
    stub_commands, phone_page, web_adapter, web_services
):
    await phone_page.send_line("first")
    await phone_page.type_keys("/order small\tolive")
    await phone_page.reload_page()
    await expect(phone_page.input).to_have_value("small")
    await expect(phone_page.page.get_by_label("topping", exact=True)).to_have_value("olive")
    await phone_page.keyboard.press("Escape")

    other_tab = ChatPage(await phone_page.page.context.new_page())
    await other_tab.page.goto(web_adapter.address)
    await expect(other_tab.input).to_have_value("small")
    await other_tab.send_line("second")
    await expect(phone_page.messages).to_have_text(["first", "second"])
    await wait_until(lambda: stub_commands.received_events[-1][1].text == "second")
    await other_tab.page.close()

    port = URL(web_adapter.address).port
    await web_adapter.disconnect()
    await phone_page.send_line("pizza while the server is down")
    await expect(phone_page.page.get_by_role("log")).to_contain_text("Not processed")
    async with run_web_adapter(build_runtime(web_services, port=port)):
        await phone_page.reload_page()
        await expect(phone_page.page.get_by_role("img", name="Pizzabot reacted with 🍕")).to_be_visible()
        links = (await phone_page.run_command("/recall")).get_by_role("link")
        await expect(links).to_have_text(["first", "second", "pizza while the server is down"])


async def test_storage_evicts_attachments_before_messages(chat_page):
    async def add_entries(count, entry_type, fields):
        await chat_page.page.evaluate(
            """async ([count, type, fields]) => {
                const { createEntry, saveEntry } = await import("/chat/storage.js");
                for (let index = 0; index < count; index++) saveEntry(createEntry(type, fields));
            }""",
            [count, entry_type, fields],
        )

    await chat_page.send_line("the oldest message")
    download = {"name": "report.html", "content": "A" * 300_000}
    await add_entries(10, "card", {"card": {"title": "Report", "footer": "", "download": download}})
    await chat_page.reload_page()
    await expect(chat_page.messages).to_have_text(["the oldest message"])
    await expect(chat_page.cards).to_have_count(10)
    await expect(chat_page.get_button("Download report.html")).to_have_count(6)
    await add_entries(8, "filler", {"text": "x" * 300_000})
    await expect(chat_page.messages).to_have_count(0)
    assert 1_700_000 < await chat_page.page.evaluate(f"{STORED_TEXT}.length") < 2_001_000


async def test_clearing_asks_first_and_privacy_deletes_everything(phone_page):
    await phone_page.send_line("something private")
    await phone_page.press_button("Clear the conversation")
    await phone_page.keyboard.press("Enter")  # the default is to keep it
    await expect(phone_page.dialog).to_have_count(0)
    await expect(phone_page.messages).to_have_count(1)
    await phone_page.press_button("Clear the conversation")
    await phone_page.press_button("Clear", "Tab")
    await expect(phone_page.messages).to_have_count(0)
    assert await phone_page.page.evaluate(STORED_TEXT) == ""

    await phone_page.send_line("something private")
    await phone_page.run_command("/privacy")
    await phone_page.input.fill("a private draft")
    await phone_page.press_button("Delete my data")
    await phone_page.press_button("Delete")
    await expect(phone_page.cards).to_contain_text(["deleted"])
    await expect(phone_page.input).to_have_value("")
    assert "private" not in await phone_page.page.evaluate(STORED_TEXT)


async def test_direct_message_waits_for_a_closed_tab_and_appears_once(open_page, web_adapter, web_services):
    await web_adapter.send_direct_message(LOCAL_ID, Card("Reminder: Free bagels"), "closed tab")
    chat_page = ChatPage(await open_page(web_adapter.sign_in_url))
    await expect(chat_page.cards).to_have_text(["Reminder: Free bagels"])

    async def is_acknowledged():
        return not await web_services.inbox.list_payloads({LOCAL_ID})

    await wait_until(is_acknowledged)
    await chat_page.reload_page()
    await expect(chat_page.cards).to_have_text(["Reminder: Free bagels"])
