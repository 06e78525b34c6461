import asyncio
import importlib
import pkgutil
from dataclasses import replace

import pytest

import handlers.commands
from handlers.commands.registry import REGISTRY
from handlers.core.cards import Card
from handlers.core.command import Access, Command, define_command
from handlers.core.dispatch import format_error
from handlers.core.platform import Capability
from handlers.core.registry import Registry
from handlers.core.runtime import RESTARTING_MESSAGE
from tests.support.chat import MANAGER, get_card_text
from tests.support.waiting import wait_until


@pytest.mark.parametrize(
    ("command", "arguments", "expected_message"),
    [
        ("pineapple", {}, "Unknown command"),
        ("sentiment", {}, "Option text is required"),
        ("sentiment", {"text": "a" * 6001}, "has 6,001 characters: the limit is 6,000"),
        ("sentiment", {"text": "a", "crust": "thin"}, "no option named crust"),
        ("mood", {"messages": "many"}, "Option messages should be a valid integer"),
        ("mood", {"messages": 3}, "Option messages should be greater than or equal to 20, but is 3"),
    ],
)
async def test_invalid_invocation_gets_an_error_message(chat, command, arguments, expected_message):
    assert expected_message in get_card_text(await chat.run_command(command, **arguments))


@pytest.mark.parametrize("command", ["pizza", "sentiment", "topics"])
@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("No tengo dinero para comer esta semana, por favor ayuda", "English"),
        ("https://example.com/a", "no words"),
    ],
)
async def test_unsupported_text_gets_no_prediction(chat, command, text, expected_message):
    card = await chat.run_command(command, text=text)
    assert expected_message in get_card_text(card)
    assert card.meter is None


async def test_manager_cannot_run_admin_commands(chat):
    admin_commands = [command for command in REGISTRY.commands.values() if command.group_name == "admin"]
    assert {command.access for command in admin_commands} == {Access.OPERATOR}
    for command in admin_commands:
        assert "restricted to the bot's operators" in get_card_text(
            await chat.run_command(command.name, MANAGER)
        )


async def test_missing_capability_hides_commands_and_controls(chat):
    assert "/mood" in get_card_text(await chat.run_command("help"))
    assert "Edit…" in [control.label for control in (await chat.run_command("next", text="I want")).controls]
    chat.capabilities = Capability.NONE
    assert "/mood" not in get_card_text(await chat.run_command("help"))
    assert "Edit…" not in [
        control.label for control in (await chat.run_command("next", text="I want")).controls
    ]
    assert "needs forms" in get_card_text(await chat.run_command("next.edit", text="I want"))


async def test_disabled_command_says_that_it_is_disabled(chat):
    await chat.services.server_settings.update_settings(
        chat.server.id, lambda settings: replace(settings, disabled_commands=frozenset({"topics"}))
    )
    assert "/topics is disabled" in get_card_text(await chat.run_command("topics", text="hello"))


async def test_shutdown_interrupts_slow_commands_and_rejects_new_ones(chat):
    @define_command("wait")
    async def wait_forever(context) -> Card:
        await asyncio.Event().wait()

    chat.runtime.registry = Registry([wait_forever])
    task = asyncio.create_task(chat.run_command("wait"))
    await wait_until(lambda: chat.services.admission.in_flight)
    await chat.runtime.requests.drain_requests(timeout_seconds=0)
    assert (await task).text == (await chat.run_command("wait")).text == RESTARTING_MESSAGE


def test_registry_lists_every_defined_command():
    modules = pkgutil.walk_packages(handlers.commands.__path__, "handlers.commands.")
    values = (value for module in modules for value in vars(importlib.import_module(module.name)).values())
    assert {value.name for value in values if isinstance(value, Command)} - set(REGISTRY.commands) == set()


def test_unexpected_error_is_not_disclosed():
    assert "secret" not in format_error(KeyError("/secret/path"))
