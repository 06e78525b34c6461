import pytest
from hypothesis import given

from common.slack_text import decode_text
from handlers.adapters.slack.blocks import Renderer
from handlers.commands.registry import REGISTRY
from tests.fakes.slack.rules import list_mentions, list_message_violations
from tests.support.card_strategies import card_lists

RENDERER = Renderer(REGISTRY)


@given(card_lists)
def test_any_cards_fit_limits_and_notify_nobody(cards):
    payload = RENDERER.render_cards(cards).to_payload()
    assert list_message_violations(payload) == []
    assert list_mentions(payload) == []


@pytest.mark.parametrize(
    ("encoded", "expected"),
    [
        ("mac &amp; cheese &lt;3 &amp;lt;", "mac & cheese <3 &lt;"),
        (":pizza::pizza: :+1::skin-tone-3: :-1: :thinking_face: :100:", "🍕🍕 👍 👎 🤔 💯"),
        ("at 12:30:45 or 5:100: :party-parrot:", "at 12:30:45 or 5:100: <:party_parrot:0>"),
        (
            "<https://a.example/?x=1&amp;y=2|RSVP here> <https://b.example/:pizza:>",
            "RSVP here https://a.example/?x=1&y=2 https://b.example/:pizza:",
        ),
        ("<http://club.example|club.example> <mailto:a@b.example|a@b.example>", "club.example a@b.example"),
        ("<@U1> <#C1|general> <#C2|> <!here> <!subteam^S1|@cooks>", "<@U1> <#general> <#C2> @here <@&S1>"),
        ("<!date^1900000000^{time}|5pm>", "<t:1900000000>"),
        ("~5pm~ 6pm, ~5 or ~6", "~~5pm~~ 6pm, ~5 or ~6"),
    ],
)
def test_decode_text_returns_neutral_markup(encoded, expected):
    assert decode_text(encoded) == expected
