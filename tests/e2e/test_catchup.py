"""/catchup on each chat platform, and `pizzabot catchup` and `pizzabot report` on chat exports."""

import json

from tests.fakes.discord.fixtures import STAFF_CHANNEL_ID, VIEW_CHANNEL, create_person
from tests.fakes.telegram.server import ADMIN_ID, MEMBER_ID
from tests.support.chat_logs import CHAT_PATH, CHAT_RECORDS
from tests.support.process import run_pizzabot
from tests.support.waiting import wait_until


async def test_catchup_replies_privately_with_linked_quotes(discord):
    await discord.post_message("the old telescope is for sale", by=create_person(2))
    await discord.post_message("see you all later", by=create_person(1))
    await discord.post_message("Heads up: the library is closed tomorrow", by=create_person(2))
    await discord.post_message("thanks for the warning", by=create_person(3))
    invocation = await discord.start_command("catchup", {}, by=create_person(1))
    response = await invocation.wait_for_text("Library is closed tomorrow")
    assert response.private
    assert "https://discord.com/channels/" in response.text
    assert "telescope" not in response.text


async def test_catchup_requires_read_message_history(discord):
    member = create_person(1, permissions=VIEW_CHANNEL)
    response = await discord.run_command("catchup", by=member, channel_id=STAFF_CHANNEL_ID)
    assert "Read Message History" in response.text


def test_catchup_json_has_one_assignment_per_row_and_reports_an_invalid_row(tmp_path):
    lines = [json.dumps(record) for record in CHAT_RECORDS]
    lines.insert(1, "{oops")
    process = run_pizzabot(
        tmp_path, "catchup", "-i", "-", "--json", "--member", "dana", stdin="\n".join(lines)
    )
    result = json.loads(process.stdout)
    assert (process.returncode, process.stderr[:6]) == (1, "Row 2:")
    assert len(result["assignments"]) == len(lines)
    for index, conversation in enumerate(result["conversations"]):
        assert conversation["size"] == result["assignments"].count(index)
    quotes = [quote for conversation in result["conversations"] for quote in conversation["quotes"]]
    assert all(quote["text"] == json.loads(lines[quote["row"] - 1])["text"] for quote in quotes)
    assert min(quote["sent_at"] for quote in quotes) > "2027-01-05T16:55"  # Dana's last message.


def test_report_on_a_chat_has_every_section_and_no_author(tmp_path):
    content = CHAT_PATH.read_text("utf-8").replace("i need to talk about it", "<script>alert(1)</script>")
    (tmp_path / "chat.jsonl").write_text(content, "utf-8")
    process = run_pizzabot(tmp_path, "report", "chat.jsonl")
    assert process.returncode == 0, process.stderr
    page = (tmp_path / "chat-report.html").read_text("utf-8")
    assert (page.count("<svg"), page.count("<script")) == (2, 0)
    assert all(text in page for text in ("Topics over time", "Largest conversations", "&lt;script"))
    assert "Priya" not in page


async def test_catchup_in_slack_keeps_a_thread_in_one_conversation(slack):
    slack.store_message("see you all later", age_seconds=900)
    root = slack.store_message("which projector should we rent?", by="U1", age_seconds=800)
    slack.store_message("the parking garage floods every spring", by="U2", age_seconds=700)
    slack.store_message("the cheaper one", by="U3", age_seconds=100, thread_ts=root["ts"])
    response = await slack.run_command("catchup")
    assert "Since your last message" in response.text
    assert response.text.index("projector should we rent") < response.text.index("the cheaper one")


async def test_catchup_in_telegram_reads_the_enabled_buffer(telegram):
    assert "Keep 48 hours" in (await telegram.run_command("/catchup")).text
    await telegram.press_button(await telegram.run_command("/settings", by=ADMIN_ID), "Keep 48 hours")
    telegram.post_message("Heads up: the library is closed tomorrow", by=21)

    async def fetch_summary():
        response = await telegram.run_command("/catchup 3h")
        return "Library is closed tomorrow" in response.text and response

    assert (await wait_until(fetch_summary, timeout_seconds=120)).viewer_id == MEMBER_ID
