"""The behaviour that every adapter must have. Each `test_<platform>.py` supplies a `driver` fixture."""

import json
import re
from datetime import UTC, datetime, timedelta

from tests.contract.drivers import MANAGER, OPERATOR
from tests.support.waiting import wait_until


async def wait_for_board(driver, predicate):
    async def check_board():
        return predicate((await driver.run_command("food list")).text)

    await wait_until(check_board)


class AdapterContract:
    async def test_readiness_probe_passes(self, driver):
        async def fetch_checks():
            status, body = await driver.bot.fetch_page("/readyz")
            return status == 200 and json.loads(body)

        checks = await wait_until(fetch_checks)
        assert driver.platform == "web" or checks[driver.platform]

    async def test_help_shows_operator_commands_only_to_operators(self, driver):
        member_help = (await driver.run_command("help")).text
        assert "sentiment" in member_help
        assert "admin retrain" not in member_help
        assert "admin retrain" in (await driver.run_command("help", role=OPERATOR)).text

    async def test_reply_is_private_until_shared(self, driver):
        response = await driver.run_command("sentiment", {"text": "what a wonderful evening"})
        assert response.is_private
        assert "Positive" in response.text
        if driver.has_share_action:
            shared = await driver.click_control(response, "Share")
            assert not shared.is_private
            assert "Positive" in shared.text

    async def test_echoed_text_is_literal_and_notifies_nobody(self, driver):
        text = "meeting notes for @everyone and @somebody in **bold** <b>tags</b>"
        response = await driver.run_command("topics", {"text": text})
        assert "**bold** <b>tags</b>" in response.text
        assert not driver.can_notify(response)

    async def test_long_input_gets_a_result(self, driver):
        response = await driver.run_command("sentiment", {"text": "I love it 😀 & more.\n" * 140})
        assert "Positive" in response.text

    async def test_invalid_argument_gets_a_private_error(self, driver):
        response = await driver.run_command("topics", {"text": "hello there", "labels": "bug"})
        assert response.is_private
        assert "label" in response.text
        assert "hello there" not in response.text

    async def test_button_runs_its_action(self, driver):
        response = await driver.run_command("next", {"text": "Thank you so"})
        assert "Thank you so much" in (await driver.click_control(response, "much")).text

    async def test_form_submission_runs_its_action(self, driver):
        form = await driver.click_control(await driver.run_command("next", {"text": "I want a"}), "Edit")
        assert form.is_form
        assert "See you next" in (await driver.submit_form(form, {"text": "See you next"})).text

    async def test_member_cannot_run_restricted_commands(self, driver):
        assert "restricted to the managers" in (await driver.run_command("food publish")).text
        assert "restricted to the bot's operators" in (await driver.run_command("admin status")).text
        assert "Status of this process" in (await driver.run_command("admin status", role=OPERATOR)).text

    async def test_published_link_is_private_and_serves_the_board(self, driver):
        response = await driver.run_command("food publish", role=MANAGER)
        assert response.is_private
        assert "Share" not in response.labels
        (path,) = set(
            re.findall(re.escape(driver.bot.url.partition("/#")[0]) + r"(/board/[\w-]+)", response.text)
        )
        assert (await driver.bot.fetch_page(path))[0] == 200
        await driver.run_command("food unpublish", role=MANAGER)
        assert (await driver.bot.fetch_page(path))[0] == 404

    async def test_listener_follows_a_message_through_edit_and_deletion(self, driver):
        panel = await driver.run_command("settings", role=MANAGER)
        await driver.click_control(panel, "Passive features", ["food"], role=MANAGER)
        start = datetime.now(UTC) + timedelta(days=2)
        text = f"Free waffles for everyone on {start:%B} {start.day} at 5pm UTC in Room 181"
        message = await driver.post_message(text)
        await wait_until(lambda: driver.has_reaction(message))
        await wait_for_board(driver, lambda board: "Room 181" in board)
        await driver.edit_message(message, text.replace("181", "442"))
        await wait_for_board(driver, lambda board: "Room 442" in board and "Room 181" not in board)
        if driver.has_deletion_events:
            await driver.delete_message(message)
            await wait_for_board(driver, lambda board: "Room 442" not in board)
