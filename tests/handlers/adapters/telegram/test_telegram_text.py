from datetime import UTC, datetime

from aiogram import types
from hypothesis import given

from handlers.adapters.telegram.messages import convert_text
from handlers.adapters.telegram.render import Renderer
from handlers.commands.registry import REGISTRY
from handlers.core.cards import Card
from tests.fakes.telegram.rules import list_mentions, list_violations
from tests.support.card_strategies import card_lists

RENDERER = Renderer(REGISTRY)


@given(card_lists)
def test_any_cards_fit_limits_and_notify_nobody(cards):
    message = RENDERER.render_cards(cards)
    entities = [entity.model_dump(exclude_none=True) for entity in message.entities]
    keyboard = {"reply_markup": message.keyboard.model_dump(exclude_none=True)} if message.keyboard else {}
    assert list_violations("sendMessage", {"text": message.text, "entities": entities, **keyboard}) == []
    assert list_mentions(message.text, entities) == []


def test_convert_text_applies_entities_at_utf16_offsets():
    entities = [
        types.MessageEntity(type="mention", offset=3, length=4),
        types.MessageEntity(type="strikethrough", offset=8, length=3),
        types.MessageEntity(type="date_time", offset=12, length=3, unix_time=1900000000),
        types.MessageEntity(type="text_link", offset=16, length=4, url="https://a.example/"),
        types.MessageEntity(type="code", offset=21, length=1),
    ]
    chat = types.Chat(id=1, type="private")
    message = types.Message(
        message_id=1, date=datetime.now(UTC), chat=chat, text="🍕 @ann 5pm 6pm RSVP x", entities=entities
    )
    assert convert_text(message) == "🍕 <@ann> ~~5pm~~ <t:1900000000> RSVP https://a.example/ `x`"


def test_echoed_addresses_are_marked_as_code():
    message = RENDERER.render_cards(
        [Card("Title", quote="🍕 at https://a.example/x or b.example, 3.50 each. Ok")]
    )
    code_texts = [entity.extract_from(message.text) for entity in message.entities if entity.type == "code"]
    assert code_texts == ["https://a.example/x", "b.example,"]
