from datetime import UTC, datetime, timedelta

import pytest

from handlers.commands.catchup import history
from handlers.core.messages import MessageKey, Upload
from tests.support.chat import MEMBER, MemoryChannel, get_card_text
from tests.support.chat_logs import CAMPUS_DOCUMENTS, CHAT_PATH, run_jobs_in_process


@pytest.fixture(autouse=True)
def in_process_jobs(chat, monkeypatch):
    run_jobs_in_process(chat, monkeypatch)


def get_past_time(**offset):
    return datetime.now(UTC) - timedelta(**offset)


def add_campus_messages(channel):
    """Post the campus chat so that it spans the last 15 hours."""
    offset = get_past_time(minutes=20).timestamp() - CAMPUS_DOCUMENTS[-1].sent_at
    for document in CAMPUS_DOCUMENTS:
        channel.add_message(
            document.text,
            f"test:{document.author}",
            author_name=document.author,
            sent_at=datetime.fromtimestamp(document.sent_at + offset, UTC),
            link=f"https://chat.example/{document.id}",
        )


def add_channel(chat, channel_id, parent_channel_id=None):
    channel = MemoryChannel(channel_id, parent_channel_id or channel_id, f"#{channel_id}")
    chat.server.channels.append(channel)
    return channel


async def fetch_missed(chat, since=None, *, all_channels=False):
    return await history.fetch_missed_messages(
        chat.create_context(), since, datetime.now(UTC), all_channels=all_channels
    )


async def test_catchup_pages_through_the_period_since_the_last_message(chat):
    chat.channel.add_message(
        "the robotics contest is postponed", "test:9", sent_at=get_past_time(hours=20, minutes=1)
    )
    chat.channel.add_message("bye", sent_at=get_past_time(hours=20))
    add_campus_messages(chat.channel)
    chat.channel.add_message(
        "<@1> can you bring the projector?", "test:9", mentioned_user_ids=frozenset({MEMBER.id})
    )
    first = await chat.run_command("catchup")
    assert first.fields[0].name.startswith("🔔")
    assert first.fields[1].name == "📣 Campus is closed today"
    assert [field.name for field in first.fields[4:]] == ["🍕 Free food", "❓ Unanswered"]
    assert "“@you can you bring the projector?”" in get_card_text(first)
    assert "in 61 messages. Page 1 of" in first.footer
    assert not first.shareable

    chat.channel.add_message("I am back")
    second = await chat.click_button(first, "More")
    assert second.footer == first.footer.replace("Page 1", "Page 2")
    assert not {field.name for field in first.fields} & {field.name for field in second.fields}
    assert "robotics" not in get_card_text([first, second])


async def test_catchup_offers_the_last_day_if_nothing_is_new(chat):
    chat.channel.add_message("hello")
    chat.channel.add_message("Level up", "test:bot", from_bot=True)
    card = await chat.run_command("catchup")
    assert (card.title, card.controls[0].call.arguments["since"]) == ("Nothing new in #general", "24h")


async def test_catchup_reads_an_uploaded_export_with_since(chat):
    card = await chat.run_command("catchup", file=Upload("chat.jsonl", CHAT_PATH.read_bytes()), since="1h")
    assert "Grandma's birthday" in get_card_text(card)
    assert "Campus is closed" not in get_card_text(card)


@pytest.mark.parametrize(
    ("command", "arguments", "expected_message"),
    [
        ("catchup", {"since": "whenever"}, "since option"),
        ("trending", {"since": "whenever"}, "since option"),
        ("catchup.page", {"page": 0, "until": 1e30, "all_channels": False}, "invalid page or period"),
    ],
)
async def test_commands_reject_an_invalid_period(chat, command, arguments, expected_message):
    assert expected_message in get_card_text(await chat.run_command(command, **arguments))


async def test_history_includes_threads_and_only_readable_channels(chat):
    root = chat.channel.add_message("main", "test:9")
    thread_root = MessageKey(chat.channel.id, root.id)
    add_channel(chat, "thread", chat.channel.id).add_message("thread", "test:9", thread_root=thread_root)
    add_channel(chat, "other").add_message("other", "test:9")
    add_channel(chat, "staff").add_message("staff", "test:9")
    add_channel(chat, "broken").has_intent = False
    chat.server.hidden.add("staff")
    assert [(document.text, document.reply_to) for document in (await fetch_missed(chat)).documents] == [
        ("main", ""),
        ("thread", root.id),
    ]
    missed = await fetch_missed(chat, all_channels=True)
    assert ([document.text for document in missed.documents], missed.skipped_channel_count) == (
        ["main", "thread", "other"],
        1,
    )


@pytest.mark.parametrize(
    ("message_count", "is_limit_reached"), [(15, False), (20, False), (21, True), (40, True)]
)
async def test_history_reports_the_message_limit(chat, monkeypatch, message_count, is_limit_reached):
    monkeypatch.setattr(history, "FIRST_PAGE_SIZE", 5)
    monkeypatch.setattr(history, "MAX_MESSAGES", 20)
    chat.channel.add_message("bye", sent_at=get_past_time(hours=2))
    for number in range(message_count):
        chat.channel.add_message(str(number), "test:9", sent_at=get_past_time(minutes=60 - number))
    missed = await fetch_missed(chat)
    assert missed.is_limit_reached is is_limit_reached
    assert sum(document.author == "test:9" for document in missed.documents) == min(message_count, 20)
    assert missed.documents[-1].text == str(message_count - 1)


async def test_history_counts_a_reply_with_the_same_timestamp_as_missed(chat):
    sent_at = get_past_time(minutes=5).replace(microsecond=0)
    for text, author in (("before", "test:9"), ("bye", MEMBER.id), ("after", "test:9")):
        chat.channel.add_message(text, author, sent_at=sent_at)
    missed = await fetch_missed(chat)
    assert [
        document.text for document in missed.documents if document.is_sent_after(missed.since.timestamp())
    ] == ["after"]


async def test_history_keeps_a_bot_message_only_if_it_addresses_the_member(chat):
    chat.channel.add_message("Level up", "test:bot", from_bot=True)
    chat.channel.add_message("Server maintenance at 5", "test:bot", from_bot=True, mentions_everyone=True)
    assert [document.is_automated for document in (await fetch_missed(chat)).documents] == [True, False]


async def test_trending_with_since_reads_only_that_period(chat):
    add_campus_messages(chat.channel)
    text = get_card_text(await chat.run_command("trending", since="10h"))
    assert "severance" in text
    assert "Campus" not in text
    assert "%" not in text.split("\n")[2]
