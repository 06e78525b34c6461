"""Tokens, diagnostics and the invitation of the Telegram and Slack adapters."""

import asyncio
import json

import jsonschema
import pytest

from common.errors import UserError
from handlers.adapters.slack.factory import SlackFactory
from handlers.adapters.telegram.factory import TelegramFactory
from handlers.core.lifecycle import run_adapters
from tests.fakes.slack.api import BOT_TOKEN
from tests.fakes.slack.rules import load_specification
from tests.fakes.slack.server import FakeSlackServer
from tests.fakes.telegram.server import FakeTelegramServer

FACTORIES = (TelegramFactory(), SlackFactory())


@pytest.fixture
async def fakes(monkeypatch):
    async with FakeTelegramServer() as telegram, FakeSlackServer() as slack:
        telegram.set_environment(monkeypatch)
        slack.set_environment(monkeypatch)
        yield telegram, slack


async def test_rejected_tokens_are_reported_once_without_retry(fakes, runtime, caplog):
    telegram, slack = fakes
    telegram.token, slack.tokens = "revoked", (BOT_TOKEN, "revoked")
    with pytest.raises(UserError) as last_failure:
        await run_adapters(runtime, FACTORIES, asyncio.Event())
    output = f"{caplog.text}\n{last_failure.value}"
    assert (output.count("rejected TELEGRAM_TOKEN"), output.count("rejected SLACK_APP_TOKEN")) == (1, 1)
    assert (len(telegram.requests), len(slack.list_requests("apps.connections.open"))) == (1, 1)
    assert "made-up" not in output


async def test_diagnostics_report_privacy_mode_and_missing_scope(fakes):
    telegram, slack = fakes
    telegram.has_privacy_mode = True
    slack.scopes.remove("reactions:write")
    results = {result.subject: result async for result in iter_diagnostics()}
    states = [results[subject].state for subject in ("Telegram token", "Privacy mode", "Slack scopes")]
    assert states == ["ok", "note", "problem"]
    assert results["Slack scopes"].detail.startswith("Missing reactions:write.")


async def iter_diagnostics():
    for factory in FACTORIES:
        async for result in factory.run_diagnostics():
            yield result


async def test_invitations_are_link_and_valid_manifest(fakes):
    link, manifest = [await factory.build_invite(None) for factory in FACTORIES]
    assert link == "https://t.me/pizza_test_bot?startgroup"
    jsonschema.validate(json.loads(manifest), load_specification("manifest.schema"))
