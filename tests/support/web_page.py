"""Page object for the web chat."""

from playwright.async_api import expect

PHONE_SCREEN = {"viewport": {"width": 360, "height": 640}, "is_mobile": True}
MAX_TAB_PRESSES = 60


class ChatPage:
    def __init__(self, page):
        self.page, self.keyboard = page, page.keyboard
        self.input, self.inline_completion = page.locator("#input"), page.locator("#inline-completion")
        self.cards, self.dialog = page.get_by_role("article"), page.get_by_role("dialog")
        self.messages = page.locator(".entry:not(.command) .content")
        self.choices = page.get_by_role("listbox").get_by_role("option")
        self.suggested_words = page.get_by_role("group", name="Suggested words").get_by_role("button")

    async def wait_until_ready(self):
        await self.page.locator("#input[placeholder]").wait_for()
        return self

    async def reload_page(self):
        await self.page.reload()
        await self.wait_until_ready()

    async def type_keys(self, text):
        """Type `text` into the focused element, pressing Tab for each tab character."""
        for index, part in enumerate(text.split("\t")):
            if index:
                await self.keyboard.press("Tab")
            await self.keyboard.type(part)

    async def send_line(self, line):
        await self.input.fill(line)
        await self.input.press("Enter")

    async def run_command(self, line):
        """Return the first card of the reply."""
        card = self.cards.nth(await self.cards.count())
        await self.send_line(line)
        await card.wait_for()
        return card

    def get_button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    async def press_button(self, name, key="Shift+Tab"):
        """Reach the last button called `name` by pressing `key`, and activate it, without a pointer."""
        button = self.get_button(name).last
        await expect(button).to_be_attached()
        for _ in range(MAX_TAB_PRESSES):
            if await button.evaluate("node => node === document.activeElement"):
                return await self.keyboard.press("Enter")
            await self.keyboard.press(key)
        raise AssertionError(f"{key} does not reach the button {name!r} in {MAX_TAB_PRESSES} presses")
