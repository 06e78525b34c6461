"""The completion listener, in the real process against the fake Discord server."""

import signal

from tests.fakes.discord.fixtures import CHANNEL_ID, MANAGER, list_controls
from tests.support.process import BotProcess
from tests.support.waiting import wait_until

SUPPRESS_NOTIFICATIONS = 1 << 12


async def test_offer_is_silent_and_restricted_to_its_author_after_a_restart(tmp_path, fake_discord):
    def list_offers():
        return [message for message in fake_discord.rest.messages.values() if list_controls(message)]

    async with BotProcess(tmp_path, fake_discord) as bot:
        panel = await fake_discord.run_command("settings", by=MANAGER)
        await fake_discord.click_control(panel.message, "Passive features", ["next"], by=MANAGER)
        await fake_discord.post_message("I guess we will never know...")
        message = await fake_discord.post_message("the zeppelin crew could do with a...")
        (offer,) = await wait_until(list_offers)
        (sent,) = fake_discord.list_sent_messages(CHANNEL_ID)
        assert str(sent["message_reference"]["message_id"]) == message["id"]
        assert sent["flags"] & SUPPRESS_NOTIFICATIONS

        await bot.restart_process(signal.SIGKILL)
        label = list_controls(offer)[0]["label"]
        picked = await fake_discord.click_control(offer, label)
        assert picked.private
        assert picked.last.kind == "message"
        assert f"the zeppelin crew could do with a {label.removeprefix('…')}" in picked.text
        assert {"Done", "Share"} <= set(picked.labels)
        assert "whoever wrote" in (await fake_discord.click_control(offer, label, by=MANAGER)).text

        await fake_discord.post_message("we should probably go to the", by=MANAGER)
        await wait_until(lambda: len(fake_discord.list_sent_messages(CHANNEL_ID)) == 2)
    assert not any(b"zeppelin" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
