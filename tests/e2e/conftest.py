from contextlib import AsyncExitStack

import pytest
from playwright.async_api import async_playwright, expect

from common.ids import LOCAL_ID
from services.container import open_services
from services.settings import Settings
from tests.support.servers import find_program
from tests.support.stub_commands import StubCommands
from tests.support.web_page import PHONE_SCREEN, ChatPage
from tests.support.web_server import build_runtime, run_web_adapter

_NO_EXTERNAL_SERVICES = dict.fromkeys(("REDIS_URL", "DATABASE_URL"))
TIMEOUT_MS = 120_000  # allows for a job's child process on a loaded machine
expect.set_options(timeout=TIMEOUT_MS)


@pytest.fixture(scope="session")
async def browser():
    async with (
        async_playwright() as playwright,
        await playwright.chromium.launch(
            executable_path=find_program("chromium"), args=["--disable-gpu"]
        ) as chromium,
    ):
        yield chromium


@pytest.fixture
async def open_page(browser):
    """`await open_page(url, **context_options)`. A script error or a CSP violation fails the test."""
    errors = []

    def record_violation(message):
        if "Content Security Policy" in message.text:
            errors.append(message.text)

    async with AsyncExitStack() as stack:

        async def open_url(url, **options):
            options = {"locale": "en-GB", "timezone_id": "Asia/Tokyo", "reduced_motion": "reduce"} | options
            context = await stack.enter_async_context(await browser.new_context(**options))
            context.set_default_timeout(TIMEOUT_MS)
            context.on("weberror", lambda event: errors.append(event.error))
            context.on("console", record_violation)
            page = await context.new_page()
            await page.goto(url)
            return page

        yield open_url
    assert errors == []


@pytest.fixture(scope="session")
async def web_services(tmp_path_factory):
    settings = Settings(_env_file=None, data_dir=tmp_path_factory.mktemp("web"), **_NO_EXTERNAL_SERVICES)
    async with open_services(settings) as services:
        yield services


@pytest.fixture
async def web_adapter(web_services):
    """A web adapter in this process, with default settings and an empty board. The models are shared."""
    async with run_web_adapter(build_runtime(web_services)) as adapter:
        yield adapter
    await web_services.delete_server_data(LOCAL_ID)


@pytest.fixture
def stub_commands(monkeypatch):
    """Adds the stub commands, and replaces the food listener. Request it before a page."""
    stubs = StubCommands().install_stubs(monkeypatch)
    yield stubs
    stubs.release_event.set()


@pytest.fixture
async def chat_page(open_page, web_adapter):
    """A visitor's chat on a desktop screen."""
    return await ChatPage(await open_page(web_adapter.address)).wait_until_ready()


@pytest.fixture
async def phone_page(open_page, web_adapter):
    """A visitor's chat on a phone-sized screen. Its tests use only the keyboard."""
    return await ChatPage(await open_page(web_adapter.address, **PHONE_SCREEN)).wait_until_ready()
