"""The real process, answering in the fake Discord server."""

import asyncio
import re

import pytest

from tests.fakes.discord import fixtures
from tests.fakes.discord.fixtures import DM_ID, MANAGER, build_message

REQUEST = "Lost my job last week and rent took the rest. A pizza would mean a lot, and I'll pay it forward."
TEXT_COMMANDS = ["pizza", "sentiment", "topics", "next"]
EXPECTED_CONTENT = {
    "pizza": "%|request",
    "sentiment": "Neutral",
    "topics": "Key phrases",
    "next": "Likeliest words",
}
ERROR_TITLE = "That didn't work"


@pytest.mark.parametrize("name", TEXT_COMMANDS)
@pytest.mark.parametrize(
    "where", [{}, {"channel_id": DM_ID}, {"user_app": True}], ids=["server", "dm", "user app"]
)
async def test_commands_reply_privately_in_every_context(discord, name, where):
    response = await discord.run_command(name, {"text": REQUEST}, **where)
    assert response.private
    assert "%" in response.text
    assert "Share" in response.labels


@pytest.mark.parametrize("name", TEXT_COMMANDS)
@pytest.mark.parametrize(
    "text",
    ["send *_* pizza " * 400, "pizza 😀 " * 750, "I want a pizza.\n" * 375],
    ids=["markup", "emoji", "lines"],
)
async def test_maximum_length_text_gets_a_result_within_discord_limits(discord, name, text):
    response = await discord.run_command(name, {"text": text})
    (embed,) = response.last.data["embeds"]
    assert embed["title"] != ERROR_TITLE
    assert re.search(EXPECTED_CONTENT[name], response.text)


async def test_echoed_text_is_escaped(discord):
    response = await discord.run_command(
        "sentiment", {"text": "so **good** @everyone <@1> [win](https://a.example)"}
    )
    assert response.last.data["allowed_mentions"] == {"parse": []}
    for escaped in (r"\*\*", r"\@everyone", r"\<@1>", r"https\://"):
        assert escaped in response.text


async def test_blank_text_gets_an_error_message(discord):
    assert "blank" in (await discord.run_command("sentiment", {"text": "  "})).text


async def test_share_posts_the_same_embeds_publicly(discord):
    private = await discord.run_command("topics", {"text": "we lost the final in extra time"})
    shared = await discord.click_control(private.message, "Share")
    assert not shared.private
    assert shared.message["embeds"] == private.message["embeds"]
    assert shared.last.data["allowed_mentions"] == {"parse": []}


async def test_share_requires_send_permission(discord):
    muted = fixtures.create_person(1, permissions=fixtures.EVERYONE & ~fixtures.SEND_MESSAGES)
    assert (
        "Share" not in (await discord.run_command("topics", {"text": "we lost the final"}, by=muted)).labels
    )
    earlier = await discord.run_command("topics", {"text": "we lost the final"})
    rejection = await discord.click_control(earlier.message, "Share", by=muted)
    assert rejection.private
    assert "needs Send Messages" in rejection.text


async def test_context_menu_analyzes_a_forwarded_message(discord):
    forwarded = build_message({"content": "I love this band, the concert was wonderful"})
    forward = build_message({}) | {"message_snapshots": [{"message": forwarded}]}
    forward["message_reference"] = {
        "type": 1,
        "message_id": forwarded["id"],
        "channel_id": fixtures.CHANNEL_ID,
    }
    response = await discord.run_context_menu(forward)
    assert response.private
    assert "positive" in response.text.lower()
    assert "Music" in response.text


async def test_context_menu_reports_a_message_without_text(discord):
    assert "no text" in (await discord.run_context_menu(build_message({}))).text


async def test_help_has_an_example_per_command(discord):
    shown = (await discord.run_command("help")).text
    assert all(f"Try: **/{name}" in shown for name in TEXT_COMMANDS)


async def test_autocomplete_extends_the_draft(discord):
    choices = await discord.request_autocomplete("next", "text", "thank you so mu")
    assert "thank you so much" in choices


async def test_autocomplete_omits_choices_over_the_length_limit(discord):
    assert await discord.request_autocomplete("next", "text", "we talked for a while and " * 5) == []


async def test_autocomplete_answers_the_last_of_concurrent_keystrokes(discord):
    draft = "see you tomorrow mor"
    requests = [
        discord.request_autocomplete("next", "text", draft[:size]) for size in range(1, len(draft) + 1)
    ]
    assert "see you tomorrow morning" in (await asyncio.gather(*requests))[-1]


async def test_settings_check_the_permission_at_run_time(discord):
    assert "restricted to the managers" in (await discord.run_command("settings")).text
    panel = await discord.run_command("settings", by=MANAGER)
    assert (
        "restricted to the managers"
        in (await discord.click_control(panel.message, "Commands that are on", [])).text
    )
    assert (
        "restricted to the managers"
        in (await discord.run_command("settings", by=MANAGER, user_app=True)).text
    )


async def test_form_updates_the_panel_and_an_error_leaves_it_intact(discord):
    panel = await discord.run_command("settings", by=MANAGER)
    form = await discord.click_control(panel.message, "Set time zone", by=MANAGER)
    mistake = await discord.submit_form(form, {"zone": "qqqq"}, by=MANAGER)
    assert "time zone" in mistake.text
    assert ERROR_TITLE in mistake.text
    assert "Settings for this server" in fixtures.get_message_text(panel.message)
    await discord.submit_form(form, {"zone": "chicago"}, by=MANAGER)
    assert "America/Chicago" in fixtures.get_message_text(panel.message)
