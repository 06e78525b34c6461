"""Telegram and Slack beside each other and Discord: isolation, every command, start-up and shutdown."""

import asyncio
import re
import subprocess
import sys

from handlers.commands.registry import REGISTRY
from handlers.core.platform import Capability
from tests.fakes.discord import fixtures as discord_fixtures
from tests.fakes.slack import api as slack_api
from tests.fakes.slack.server import FakeSlackServer
from tests.fakes.telegram.server import ADMIN_ID, OPERATOR_ID, FakeTelegramServer
from tests.support.platforms import ANNOUNCEMENT, wait_until_ready
from tests.support.process import BotProcess
from tests.support.waiting import wait_until

# Each history command starts a job process, so each platform's own tests run only /mood.
EXAMPLES = [
    command.example
    for command in REGISTRY.commands.values()
    if command.is_listed and Capability.HISTORY not in command.requires
]
MAX_CLICK_DEPTH = 3


async def run_every_control(run_command, list_labels, click_control):
    """Run each command's example, and each distinct button that it leads to. Return the answers."""
    answers, visited = [], set()

    async def visit_answer(answer, depth):
        answers.append(answer)
        for label in list_labels(answer) if depth < MAX_CLICK_DEPTH else ():
            if (key := (example, re.sub(r"^\d+\. .*|^[a-z'…].*", "", label))) not in visited:
                visited.add(key)
                await visit_answer(await click_control(answer, label), depth + 1)

    for example in EXAMPLES:
        await visit_answer(await run_command(example), 0)
    return answers


async def test_command_examples_and_their_buttons_work_on_telegram(telegram):
    telegram.chat.statuses[OPERATOR_ID] = "administrator"
    telegram.open_private_chat(OPERATOR_ID)
    answers = await run_every_control(
        lambda example: telegram.run_command(example, by=OPERATOR_ID),
        lambda answer: [label for label in answer.labels if label[0] not in "✅⬜▾"],
        lambda answer, label: telegram.press_button(answer, label, by=OPERATOR_ID),
    )
    assert len(answers) > 2 * len(EXAMPLES)
    assert [answer.text for answer in answers if re.search("went wrong|Telegram rejected", answer.text)] == []


async def test_command_examples_and_their_buttons_work_on_slack(slack):
    async def click_button(answer, label):
        result = await slack.click_control(answer, label, by=user_id)
        if result.is_modal:
            inputs = [block["element"] for block in result.payload["blocks"] if not block["optional"]]
            return await slack.submit_modal(
                result, {entry["action_id"]: entry.get("initial_value", "UTC") for entry in inputs}
            )
        return result

    user_id = slack_api.OPERATOR_ID
    slack.users[user_id] = {"is_admin": True}
    slack.create_channel(is_private=True, member_ids={slack_api.BOT_ID, user_id})
    answers = await run_every_control(
        lambda example: slack.run_command(example.removeprefix("/"), by=user_id),
        lambda answer: [label for label, _, element in answer.controls if element["type"] == "button"],
        click_button,
    )
    assert len(answers) > 2 * len(EXAMPLES)
    assert [answer.text for answer in answers if re.search("went wrong|Slack rejected", answer.text)] == []


async def test_equal_raw_ids_are_distinct_users(multiplatform_bot, telegram, slack):
    discord, person = multiplatform_bot.discord, discord_fixtures.create_person(77)
    await telegram.press_button(
        await telegram.run_command("/completions", by=int(person.id)), "Stop offering"
    )
    answers = await asyncio.gather(
        telegram.run_command("/completions", by=int(person.id)),
        slack.run_command("completions", by=person.id),
        discord.run_command("completions", by=person),
    )
    assert ["are off" in answer.text for answer in answers] == [True, False, False]
    assert "restricted" in (await slack.run_command("admin status", by=str(OPERATOR_ID))).text
    metrics = (await multiplatform_bot.fetch_page("/metrics"))[1]
    assert all(
        f'pizzabot_adapter_up{{platform="{name}"}} 1.0' in metrics
        for name in ("discord", "telegram", "slack")
    )


async def test_privacy_mode_uninstall_and_shutdown(tmp_path):
    """One process for the scenarios that the shared one cannot run."""
    async with FakeTelegramServer() as telegram, FakeSlackServer() as slack:
        telegram.has_privacy_mode = True
        telegram.create_group(), slack.create_channel()
        async with BotProcess(tmp_path, **telegram.get_settings(), **slack.get_settings()) as bot:
            await wait_until_ready(bot)
            panel = await telegram.run_command("/settings", by=ADMIN_ID)
            assert "Privacy mode" in (await telegram.press_button(panel, "List free food")).text
            telegram.set_bot_status("administrator")
            assert "Privacy mode" not in (await telegram.press_button(panel, "List free food")).text

            await slack.click_control(
                await slack.run_command("settings", by=slack_api.ADMIN_ID), "Passive", ["food"]
            )
            message = await slack.post_message(ANNOUNCEMENT)
            await wait_until(lambda: slack.has_reaction(message))
            await slack.send_event({"type": "app_uninstalled"})
            await bot.wait_for_output("Slack app was uninstalled")
            assert "Positive" in (await telegram.run_command("/sentiment I love this")).text
            assert await bot.stop() == 0
    assert telegram.updates == []  # all are confirmed, so a restart repeats none
    assert telegram.list_violations() == slack.list_violations() == []
    stored_bytes = b"".join(path.read_bytes() for path in tmp_path.glob("*.sqlite3*"))
    assert (b"telegram:" in stored_bytes, b"slack:T" in stored_bytes) == (True, False)


def test_sdks_are_not_imported_without_tokens():
    code = "import sys, bot; sys.exit(bool({'aiogram', 'slack_sdk', 'discord'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
