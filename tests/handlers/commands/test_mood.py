from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from handlers.commands.mood import commands as mood
from handlers.core import dispatch
from handlers.core.cards import CommandInvocation
from handlers.core.messages import Upload
from tests.support.chat import MEMBER, get_card_text
from tests.support.chat_logs import CHAT_PATH, run_jobs_in_process


@pytest.fixture(autouse=True)
def in_process_jobs(chat, monkeypatch):
    run_jobs_in_process(chat, monkeypatch)


def add_messages(chat, text, authors="abc"):
    for author in authors:
        chat.channel.add_message(text, author)


async def test_mood_excludes_bot_and_link_only_messages(chat):
    add_messages(chat, "thanks, I love this", "abc" * 3)
    add_messages(chat, "this is awful")
    add_messages(chat, "https://a.example")
    chat.channel.add_message("I hate it", "bot", from_bot=True)
    card = await chat.run_command("mood")
    assert card.title == "The mood in #general leans positive"
    assert [bar.share for bar in card.fields[0].bars] == [0.75, 0, 0.25]
    assert "Gratitude" in get_card_text(card)
    assert card.footer == "From 12 messages. Left out 3 with no English words."
    assert card.chart.content.startswith(b"\x89PNG")


async def test_mood_does_not_count_authors_of_unscored_messages(chat):
    add_messages(chat, "this is awful", "a" * 5)
    add_messages(chat, "https://a.example", "bcd" * 5)
    assert "Too few people" in get_card_text(await chat.run_command("mood"))


async def test_mood_skips_anonymity_check_for_single_user_channel(chat):
    add_messages(chat, "this is awful", [MEMBER.id])
    card = await dispatch.invoke_command(
        replace(chat.create_context(), is_single_user=True), CommandInvocation("mood")
    )
    assert "leans negative" in card.title


async def test_mood_drops_oldest_messages_over_character_limit(chat, monkeypatch):
    monkeypatch.setattr(mood, "MAX_TOTAL_CHARACTERS", 30)
    add_messages(chat, "I hate it")
    add_messages(chat, "I love it")
    card = await chat.run_command("mood")
    assert "leans positive" in card.title
    assert "oldest 3" in card.footer


async def test_mood_rejects_empty_channel_invalid_count_and_missing_intent(chat):
    assert "no messages" in get_card_text(await chat.run_command("mood"))
    assert "1000" in get_card_text(await chat.run_command("mood", messages=1001))
    chat.channel.has_intent = False
    assert "Intent" in get_card_text(await chat.run_command("mood"))


async def test_mood_since_names_the_conversations_that_drove_it(chat):
    conversations = {
        30: ["the picnic was wonderful", "best picnic ever", "loved the picnic"],
        5: ["the printer is broken again", "I hate that printer", "awful printer", "useless printer"],
        2: ["we won the robotics final!", "amazing robotics result", "so proud of the robotics team"],
    }
    for hours_ago, texts in conversations.items():
        for index, text in enumerate(texts * 2):
            sent_at = datetime.now(UTC) - timedelta(hours=hours_ago, seconds=-20 * index)
            chat.channel.add_message(text, "abc"[index % 3], sent_at=sent_at)
    text = get_card_text(await chat.run_command("mood", since="6h"))
    assert "Negative: Printer is broken (8 messages)" in text
    assert "Positive: Won the robotics" in text
    assert "From 14 messages" in text


async def test_mood_reads_an_uploaded_file(chat):
    card = await chat.run_command("mood", file=Upload("chat.jsonl", CHAT_PATH.read_bytes()))
    assert card.title.startswith("The mood in chat.jsonl")
    assert card.fields[-1].name == "Conversations that drove it"
