"""/trending and `pizzabot discover`, through each adapter."""

import csv
import json

from playwright.async_api import expect

from tests.fakes.discord.fixtures import STAFF_CHANNEL_ID, VIEW_CHANNEL, create_person
from tests.support.chatter import MESSAGES
from tests.support.process import run_pizzabot


async def test_trending_returns_labelled_topics_links_and_a_chart(discord):
    for number, text in enumerate(MESSAGES):
        await discord.post_message(text, by=create_person(0 if "bread" in text else number % 5))
    response = await (await discord.start_command("trending", {"topics": 3})).wait_for_text(
        "3 topics in 60 messages"
    )
    assert "Cancel" in str(response.replies[0].data)
    assert response.private
    assert response.text.count("https://discord.com/channels/") == 3
    assert response.text.count("too few writers") == 1  # One author wrote every message about bread.
    assert response.last.files["chart0.png"].startswith(b"\x89PNG")


async def test_trending_requires_read_message_history(discord):
    response = await discord.run_command(
        "trending", by=create_person(1, permissions=VIEW_CHANNEL), channel_id=STAFF_CHANNEL_ID
    )
    assert "Read Message History" in response.text


async def test_trending_reads_an_upload_in_the_web_chat(chat_page, tmp_path):
    (tmp_path / "chat.txt").write_text("\n".join(MESSAGES))
    await chat_page.type_keys("/trending ")
    await chat_page.page.get_by_label("topics", exact=True).fill("3")
    await chat_page.page.locator("input[name=file]").set_input_files(tmp_path / "chat.txt")
    await chat_page.get_button("Send").click()
    await expect(chat_page.cards.last).to_contain_text("3 topics in 60 messages")
    await expect(chat_page.cards.last.get_by_role("button", name="topics.html")).to_be_visible()


def test_discover_writes_a_table_and_a_report_with_escaped_text(tmp_path):
    def build_message(number, text, **overrides):
        author = {"id": str(number % 4), "isBot": False}
        return {"id": str(number), "type": "Default", "content": text, "author": author} | overrides

    messages = [build_message(*numbered) for numbered in enumerate(MESSAGES)] + [
        build_message(100, "yes", type="Reply", reference={"messageId": "0"}),
        build_message(101, "Pinned a message.", type="ChannelPinnedMessage"),
        build_message(102, "=1+1 <script>the football match</script>"),
    ]
    (tmp_path / "export.json").write_text(json.dumps({"channel": {"name": "general"}, "messages": messages}))
    process = run_pizzabot(tmp_path, "discover", "--input", "export.json")
    assert process.returncode == 0, process.stderr
    with (tmp_path / "export-topics.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 62  # Without the pin notice.
    assert rows[60]["topic"] == rows[0]["topic"] != ""
    assert rows[-1]["text"].startswith("'=")
    page = (tmp_path / "export-topics.html").read_text("utf-8")
    assert (page.count("<circle"), page.count("<script")) == (61, 0)


def test_discover_json_keeps_the_index_of_an_invalid_row_and_writes_no_file(tmp_path):
    lines = [json.dumps({"text": text}) for text in MESSAGES]
    process = run_pizzabot(
        tmp_path,
        "discover",
        "--input",
        "-",
        "--topics",
        3,
        "--json",
        stdin="\n".join([*lines[:2], "{oops", *lines[2:]]),
    )
    result = json.loads(process.stdout)
    assert (process.returncode, process.stderr[:6]) == (1, "Row 3:")
    assert [topic == -1 for topic in result["assignments"]] == [row == 2 for row in range(61)]
    assert [topic["size"] for topic in result["topics"]] == [20, 20, 20]
    assert not list(tmp_path.iterdir())


def test_discover_rejects_an_output_path_equal_to_the_input(tmp_path):
    (tmp_path / "chat.csv").write_text("text\nhello")
    assert (
        "is the input" in run_pizzabot(tmp_path, "discover", "-i", "chat.csv", "--table", "chat.csv").stderr
    )
    assert (tmp_path / "chat.csv").read_text() == "text\nhello"
