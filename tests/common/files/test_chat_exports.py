"""Every chat export format yields the same messages, without system notices or bot messages."""

import io
import json
import zipfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from common.dates import DateOrder
from common.errors import UserError
from common.files import ReadOptions, read_rows
from common.files.values import parse_datetime

QUESTION, ANSWER = "Pizza at 5?\nRoom 4: upstairs", "yes & thanks 🍕"
SENT_AT = datetime(2027, 3, 14, 15, 9, tzinfo=UTC)
UNIX_TIME = int(SENT_AT.timestamp())


def build_discord_message(message_id, name, content, **fields):
    author = {"id": f"id-{name}", "name": name.lower(), "nickname": name, "isBot": name == "Levels"}
    message = {"id": message_id, "type": "Default", "timestamp": SENT_AT.isoformat(), "author": author}
    return message | {"content": content} | fields


def build_telegram_message(message_id, name, text, **fields):
    times = {"date": "2027-03-14T15:09:00", "date_unixtime": str(UNIX_TIME)}
    return {"id": message_id, "type": "message", "from": name, "from_id": name, "text": text} | times | fields


def build_slack_message(sequence, user, text, **fields):
    return {"type": "message", "ts": f"{UNIX_TIME}.00000{sequence}", "user": user, "text": text} | fields


def build_zip(members):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return output.getvalue()


def read_export(name, content, **options):
    content = content if isinstance(content, str | bytes) else json.dumps(content, indent=1)
    content = content.encode() if isinstance(content, str) else content
    return [row.fields for row in read_rows(Path(name), ReadOptions(**options), content)]


DISCORD_MESSAGES = [
    build_discord_message("1", "Ana", "Joined the server.", type="GuildMemberJoin"),
    build_discord_message("2", "Ana", QUESTION, reactions=[{"count": 2}, {"count": 1}]),
    build_discord_message("3", "Levels", "You reached level 2!"),
    build_discord_message("4", "Ben", ANSWER, type="Reply", reference={"messageId": "2"}),
]
TELEGRAM_MESSAGES = [
    build_telegram_message(1, "Ana", "", type="service"),
    build_telegram_message(
        2, "Ana", [{"type": "bold", "text": "Pizza"}, QUESTION[5:]], reactions=[{"count": 3}]
    ),
    build_telegram_message(3, "Levels Bot", "You reached level 2!"),
    build_telegram_message(4, "Ben", ANSWER, reply_to_message_id=2),
    build_telegram_message(5, "Ben", "", photo="photos/1.jpg"),
]
SLACK_MESSAGES = [
    build_slack_message(1, "U1", "<@U1> has joined the channel", subtype="channel_join"),
    build_slack_message(2, "U1", QUESTION, user_profile={"real_name": "Ana"}, reactions=[{"count": 3}]),
    build_slack_message(3, "U3", "You reached level 2!", bot_id="B1"),
    build_slack_message(
        4,
        "U2",
        "yes &amp; thanks :pizza:",
        user_profile={"real_name": "Ben"},
        thread_ts=f"{UNIX_TIME}.000002",
    ),
]
SLACK_FILES = {
    "users.json": json.dumps([{"id": "U1", "name": "ana", "profile": {"display_name": "Ana"}}]),
    "channels.json": "[]",
    "general/2027-03-14.json": json.dumps(SLACK_MESSAGES[:2]),
    "general/2027-03-15.json": json.dumps(SLACK_MESSAGES[2:]),
}
RULE = "=" * 62
ANDROID = (
    '3/14/27, 3:09\u202fPM - Ana changed the group name from "Club" to "Club: 2027"\n'
    f"3/14/27, 3:09\u202fPM - Ana: {QUESTION}\n3/14/27, 3:09\u202fPM - Ben: <Media omitted>\n"
    f"3/14/27, 3:09\u202fPM - Ben: {ANSWER} <This message was edited>\n"
    "3/14/27, 3:09\u202fPM - Ben: This message was deleted\n"
)
IOS = (
    "[14.03.27, 15:09:00] Club: \u200eNachrichten und Anrufe sind Ende-zu-Ende-verschlüsselt.\r\n"
    f"[14.03.27, 15:09:00] Ana: {QUESTION}\r\n\u200e[14.03.27, 15:09:00] Ben: \u200eBild weggelassen\r\n"
    f"\u200e[14.03.27, 15:09:00] ~\u202fBen: {ANSWER} \u200e<Anhang: 01-PHOTO.jpg>\r\n"
)
EXPORTS_WITH_REPLIES = {
    "discord.json": {"guild": {"name": "Club"}, "channel": {"name": "general"}, "messages": DISCORD_MESSAGES},
    "discord without a suffix": {"channel": {"name": "general"}, "messages": DISCORD_MESSAGES},
    "result.json": {"name": "general", "type": "private_group", "messages": TELEGRAM_MESSAGES},
    "account.json": {
        "personal_information": {"first_name": "Ana"},
        "chats": {"list": [{"name": "general", "messages": TELEGRAM_MESSAGES}]},
    },
    "2027-03-14.json": SLACK_MESSAGES,
    "slack.zip": build_zip({f"Club export/{name}": content for name, content in SLACK_FILES.items()}),
}
EXPORTS = EXPORTS_WITH_REPLIES | {
    "discord.csv": "AuthorID,Author,Date,Content,Attachments,Reactions\n"
    + "".join(
        f'"1","{name}","{SENT_AT.isoformat()}","{text}","",""\n'
        for name, text in [
            ("Ana", "Pinned a message."),
            ("Ana", QUESTION),
            ("MEE6#4876", "GG"),
            ("Ben", ANSWER),
        ]
    ),
    "discord.txt": f"{RULE}\nGuild: Club\nChannel: Chat / general\n{RULE}\n\n"
    f"[3/14/2027 3:09 PM] Ana\nJoined the server.\n\n\n[3/14/2027 3:09 PM] Ana (pinned)\n{QUESTION}\n\n"
    "{Attachments}\nhttps://example.com/a.png\n\n{Reactions}\n🍕 (2) 👍\n\n[3/14/2027 3:09 PM] Ben\n\n\n"
    f"{{Forwarded Message}}\n{ANSWER}\nOriginally sent: 3/14/2027 1:00 PM\n\n"
    f"{RULE}\nExported 3 message(s)\n{RULE}\n",
    "android.txt": ANDROID,
    "ios.txt": IOS,
    "android.zip": build_zip({"WhatsApp Chat with Club.txt": ANDROID, "notes.txt": "a", "IMG-1.jpg": "b"}),
    "ios.zip": build_zip({"_chat.txt": IOS, "__MACOSX/.__chat.txt": "\0"}),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_read_rows_returns_only_member_messages_of_export(name):
    messages = read_export(name, EXPORTS[name])
    assert [(row["author_name"], row["text"]) for row in messages] == [("Ana", QUESTION), ("Ben", ANSWER)]
    assert {row["sent_at"].replace(tzinfo=UTC) for row in messages} == {SENT_AT}
    assert len({row["id"] for row in messages}) == 2


@pytest.mark.parametrize("name", EXPORTS_WITH_REPLIES)
def test_read_rows_returns_replies_reactions_and_requested_bot_messages(name):
    question, bot_message, answer = read_export(name, EXPORTS[name], include_bots=True)
    assert (question["reply_to"], answer["reply_to"]) == (None, question["id"])
    assert (question["reaction_count"], bot_message["is_bot"]) == (3, True)


def test_read_rows_reads_slack_directory_like_zip(tmp_path):
    (tmp_path / "general").mkdir()
    for name, content in SLACK_FILES.items():
        (tmp_path / name).write_text(content)
    assert [row.fields for row in read_rows(tmp_path)] == read_export("slack.zip", EXPORTS["slack.zip"])


def test_slack_markup_is_converted_with_user_names():
    text = "<!here> <@U1> see <#C1|food>, <https://example.com/a|the menu> &lt;3"
    day = json.dumps([build_slack_message(1, "U2", text)])
    (message,) = read_export(
        "a.zip", build_zip({"users.json": SLACK_FILES["users.json"], "a/2027-03-14.json": day})
    )
    assert message["text"] == "@here @Ana see <#food>, the menu https://example.com/a <3"
    assert (message["mentions"], message["mentions_everyone"]) == (["U1"], True)


def test_discord_embeds_and_forwards_are_included_without_link_previews():
    embed = {"title": "Games", "description": "Free tacos", "fields": [{"name": "When", "value": "6pm"}]}
    preview = {"url": "https://example.com/a", "title": "Free pizza recipes"}
    forwarded = {"content": "Join us", "embeds": [embed], "timestamp": "2027-03-01T09:00:00+00:00"}
    record = build_discord_message(
        "1", "Ana", preview["url"], embeds=[preview], forwardedMessage=forwarded, reference={"messageId": "9"}
    )
    (message,) = read_export("a.json", {"messages": [record]})
    assert message["text"] == "https://example.com/a\nJoin us\nGames\nFree tacos\nWhen: 6pm"
    assert (message["reply_to"], message["original_sent_at"].day) == (None, 1)


def test_malformed_export_message_is_reported_by_row_number():
    messages = [build_discord_message("1", "Ana", "hi", embeds=[7]), DISCORD_MESSAGES[1]]
    invalid, valid = read_rows(Path("a.json"), content=json.dumps(messages).encode())
    assert (invalid.number, valid.kind) == (1, "chat")
    assert "export format" in invalid.problem


@pytest.mark.parametrize(
    ("dates", "date_order", "expected_month"),
    [
        (["3/4/27", "13/4/27"], None, 4),
        (["3/4/27", "3/13/27"], DateOrder.DAY_FIRST, 3),
        (["3/4/27", "1/5/27"], None, 4),  # Only day first is chronological.
        (["3/4/27"], DateOrder.DAY_FIRST, 4),
        (["3/4/27"], DateOrder.MONTH_FIRST, 3),
        (["2027-03-04"], DateOrder.DAY_FIRST, 3),
    ],
)
def test_transcript_date_order_comes_from_dates_then_from_option(dates, date_order, expected_month):
    transcript = "".join(f"{date}, 10:15 - Ana: hi\n" for date in dates)
    assert read_export("a.txt", transcript, date_order=date_order)[0]["sent_at"].month == expected_month


@pytest.mark.parametrize(
    ("content", "expected_text"),
    [
        ("POLL:\nWhich pizza?\nOPTION: Ham (2 votes)", "Which pizza?"),
        ("IMG-1.jpg (file attached)\nlook", "look"),
        ("Free pizza \u200eimage omitted", "Free pizza"),
        ("hi @\u2068Ben\u2069", "hi @Ben"),
        ("<3 you all >", "<3 you all >"),
    ],
)
def test_whatsapp_generated_text_is_removed_and_member_text_is_kept(content, expected_text):
    assert read_export("a.txt", f"3/14/27, 10:15 - Ana: {content}")[0]["text"] == expected_text


def test_ambiguous_transcript_date_fails_only_when_parsed():
    (message,) = read_export("a.txt", "3/4/27, 10:15 - Ana: hi\n")
    assert message["text"] == "hi"
    with pytest.raises(UserError, match="--date-order"):
        parse_datetime(message["sent_at"], "sent_at")


HEADER_FORMATS = [
    "%m/%d/%y, %I:%M %p - ",
    "%d/%m/%Y, %H:%M - ",
    "%d-%m-%Y %H.%M - ",
    "[%d.%m.%Y klo %H.%M.%S] ",
    "[%Y-%m-%d, %I:%M:%S %p] ",
    "[%H:%M, %m/%d/%Y] ",
]


@given(st.datetimes(datetime(2010, 1, 1), datetime(2040, 1, 1)), st.sampled_from(HEADER_FORMATS))
def test_whatsapp_timestamps_round_trip_in_each_locale(start, header_format):
    times = [start.replace(second=0, microsecond=0) + timedelta(days=days) for days in range(0, 21, 5)]
    transcript = "".join(f"{sent_at.strftime(header_format)}Ana: hi\n" for sent_at in times)
    assert [message["sent_at"] for message in read_export("a.txt", transcript)] == times


def test_read_rows_rejects_html_chat_export():
    with pytest.raises(UserError, match="as JSON instead"):
        read_export("a.html", '<div class="chatlog__message">hi</div>')
