"""The adapter against `aiogram.test`, a fake Telegram that aiogram's authors maintain."""

from types import SimpleNamespace

import pytest
from aiogram import Dispatcher, methods
from aiogram.test import Blueprint, BotTestEnvironment

from handlers.adapters.telegram import api
from handlers.adapters.telegram.adapter import TelegramAdapter
from handlers.adapters.telegram.settings import TelegramSettings
from handlers.core.cards import Card, File
from tests.support.platforms import ANNOUNCEMENT
from tests.support.waiting import wait_until


@pytest.fixture
async def world(runtime, monkeypatch):
    """The fake replaces the HTTP session, and passes its updates to the adapter's router."""
    blueprint = Blueprint(bot_group_privacy=False)
    admin, member = blueprint.add_user("Ada"), blueprint.add_user("Max")
    blueprint.add_private_chat(member)
    group = blueprint.add_supergroup(
        "Campus", members={admin: "creator", member: "member"}, bot_status="member"
    )

    async def route_update(_handler, update, _data):
        await adapter._router.route_update(update)
        await adapter._router.tasks.wait_for_tasks()

    dispatcher = Dispatcher()
    dispatcher.update.outer_middleware(route_update)
    environment = BotTestEnvironment(blueprint, dispatcher)
    monkeypatch.setattr(api, "Bot", lambda *_: environment.bot)
    settings = TelegramSettings(
        _env_file=None,
        TELEGRAM_TOKEN=blueprint.token,
        telegram_api_url="http://127.0.0.1:9",
        telegram_rate_factor=100,
    )
    adapter = runtime.adapters["telegram"] = TelegramAdapter(runtime, settings)
    await adapter.connect()
    yield SimpleNamespace(
        adapter=adapter,
        environment=environment,
        group=environment.chat(group),
        admin=environment.user(admin).in_(group),
        member=environment.user(member).in_(group),
    )
    await adapter.disconnect()
    await environment.dispose()


def get_answer(actor):
    return actor.chat.ephemeral_messages(actor.user)[-1]


async def press_button(actor, label):
    message = get_answer(actor)
    button = next(
        entry for row in message.reply_markup.inline_keyboard for entry in row if label in entry.text
    )
    await actor.click(button, message=message)


async def test_answer_is_ephemeral_until_shared(world):
    await world.member.send("/sentiment I love this, @ada", ephemeral=True)
    assert ("Positive" in get_answer(world.member).text, list(world.group.messages)) == (True, [])
    await press_button(world.member, "Share")
    assert "Shared by Max" in world.group.messages[-1].text


async def test_button_edits_ephemeral_message_and_prompt_takes_reply(world):
    await world.member.send("/next Thank you so", ephemeral=True)
    await press_button(world.member, "much")
    assert "Thank you so much" in get_answer(world.member).text
    assert len(world.group.ephemeral_messages(world.member.user)) == 1
    await press_button(world.member, "Edit")
    await world.member.send("See you next", ephemeral=True)
    assert "See you next" in get_answer(world.member).text


async def test_visible_command_is_answered_in_private_chat(world):
    await world.member.send("/sentiment I love this")
    assert "Positive" in world.environment.chat(world.member.user.id).messages[-1].text
    assert len(world.group.messages) == 1


async def test_admin_enables_listener_and_announcement_gets_reaction(world):
    await world.member.send("/settings", ephemeral=True)
    assert "restricted" in get_answer(world.member).text
    await world.admin.send("/settings", ephemeral=True)
    await press_button(world.admin, "List free food")
    await world.member.send(ANNOUNCEMENT)
    await wait_until(lambda: world.environment.calls.count(methods.SetMessageReaction))
    await world.member.send("/food_list", ephemeral=True)
    assert "Room 181" in get_answer(world.member).text


async def test_inline_query_is_answered(world):
    await world.member.inline_query("Thank you so ")
    assert "much" in world.environment.calls.last(methods.AnswerInlineQuery).results[0].title


async def test_background_context_posts_edits_and_sends_direct_message_once(world):
    context = await world.adapter.build_context(f"telegram:{world.group.id}")
    message_id = await context.channel.send_card(Card("Board"), pin=True)  # the bot may not pin
    for _ in range(2):
        await context.channel.edit_card(message_id, Card("Updated"))
        card = Card("Reminder", download=File("event.ics", b"BEGIN:VCALENDAR"))
        await world.adapter.send_direct_message(f"telegram:{world.member.user.id}", card, "key")
    assert world.group.messages[-1].text == "Updated"
    assert [message.text for message in world.environment.chat(world.member.user.id).messages] == [
        None,
        "Reminder",
    ]
