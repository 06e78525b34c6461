import pytest

from handlers.core.platform import Capability
from tests.support.board import EVENTS, GENERAL, MANAGER, SERVER_ID, STAFF, BoardDriver, ChannelState
from tests.support.chat import get_card_text


@pytest.fixture
def driver(runtime):
    return BoardDriver(runtime)


async def get_settings(driver):
    return await driver.services.server_settings.get_settings(SERVER_ID)


async def test_old_panel_applies_only_what_its_user_changed(driver):
    old_panel = await driver.run_command("settings", MANAGER)
    names = [choice.value for choice in old_panel.controls[0].choices]
    for disabled_name, listener_name in (("pizza", "food"), ("topics", "next")):
        chosen = [name for name in names if name != disabled_name]
        await driver.click_control(old_panel, "Commands that are on", MANAGER, chosen=chosen)
        await driver.click_control(old_panel, "Passive features", MANAGER, chosen=[listener_name])
    settings = await get_settings(driver)
    assert (settings.disabled_commands, settings.listeners) == (
        {"pizza", "topics"},
        {GENERAL: {"food", "next"}},
    )
    assert "disabled in this server" in get_card_text(await driver.run_command("topics", text="hello"))


async def test_panel_names_analyse_and_only_supported_listeners(driver):
    driver.capabilities = Capability.NONE
    commands, listeners, *_ = (await driver.run_command("settings", MANAGER)).controls
    labels = [choice.label for choice in commands.choices]
    assert ("Analyse" in labels, "/message" in labels) == (True, False)
    registered = driver.runtime.registry.listeners
    assert {registered[choice.value].requires for choice in listeners.choices} == {Capability.NONE}


async def test_watched_channels_are_listed_and_edited_from_any_channel(driver):
    page = await driver.click_control(await driver.run_command("settings", MANAGER), "Edit watched", MANAGER)
    page = await driver.click_control(page, "List free food", MANAGER, chosen=[f"+{EVENTS}", f"+{STAFF}"])
    del driver.channels[STAFF]
    text = get_card_text(await driver.run_command("settings", MANAGER))
    assert "#events: List free food on the board\nhidden or deleted channel 12" in text
    await driver.click_control(page, "List free food", MANAGER, chosen=[f"-{STAFF}"])
    rejection = await driver.click_control(page, "List free food", MANAGER, chosen=["+test:999"])
    assert "only in channels" in get_card_text(rejection)
    assert (await get_settings(driver)).listeners == {EVENTS: {"food"}, STAFF: set()}


async def test_channel_page_reaches_every_channel_of_a_large_server(driver):
    driver.channels |= {f"test:{number}": ChannelState(f"#room{number}") for number in range(200, 240)}
    page = await driver.click_control(await driver.run_command("settings.channels", MANAGER), "More", MANAGER)
    assert page.controls[0].choices[-1].label == "Start in #room239"


async def test_ambiguous_time_zone_is_set_only_after_a_choice(driver):
    candidates = await driver.run_command("settings.zone", MANAGER, zone="IST")
    assert (await get_settings(driver)).time_zone is None
    await driver.click_control(candidates, "Europe/Dublin", MANAGER)
    assert (await get_settings(driver)).time_zone == "Europe/Dublin"
