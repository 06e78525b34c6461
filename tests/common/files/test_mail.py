import gzip
from datetime import UTC, datetime
from email.message import EmailMessage
from pathlib import Path

import pytest

from common.errors import UserError
from common.files import read_rows

MAILBOX = b"""From club@example.com Wed Mar 11 09:30:00 2026
From: The Club <club@example.com>
Date: Wed, 11 Mar 2026 09:30:00 -0500
Subject: =?utf-8?q?Caf=C3=A9_night?=

Free tacos at 5.
-- 
Sent from Room 99

From member@example.com Wed Mar 11 10:00:00 2026
Subject: Re: night

Thanks!
> Free tacos at 5.
"""  # noqa: W291  # The signature delimiter ends in a space.


def test_read_mailbox_removes_signatures_and_quotes(tmp_path):
    (path := tmp_path / "list.mbox.gz").write_bytes(gzip.compress(MAILBOX))
    first, second = (row.fields for row in read_rows(path))
    assert (first["text"], first["source"]) == ("Café night\n\nFree tacos at 5.", "club@example.com")
    assert first["sent_at"].isoformat() == "2026-03-11T09:30:00-05:00"
    assert second["text"] == "Re: night\n\nThanks!"


def test_read_page_returns_only_visible_text(tmp_path):
    (path := tmp_path / "page.html").write_text("<nav>Home</nav><script>x()</script><p>Free <b>tacos</b></p>")
    assert [row.fields["text"] for row in read_rows(path)] == ["Free tacos"]


def test_read_mailbox_rejects_file_without_from_line(tmp_path):
    (path := tmp_path / "notes.mbox").write_text("just notes")
    with pytest.raises(UserError, match="not an mbox"):
        list(read_rows(path))


ANNOUNCEMENT = "Free tacos tomorrow at 5pm."
APPLE_HEADER = "From: Club\nSubject: Taco night\nDate: March 2, 2027 at 9:05:00\u202fAM EST\nTo: All\n"
OUTLOOK_HEADER = (
    "From: Club <club@example.com>\nSent: Tuesday, March 2, 2027 9:05 AM\nTo: All\nSubject: Taco night\n"
)


def quote_text(text):
    return "".join(f"> {line}\n" for line in text.splitlines())


def convert_to_html(text):
    return text.replace("<", "&lt;").replace("\n", "<br>")


def build_message(subject, body, subtype="plain", date="Wed, 03 Mar 2027 10:15:00 -0500"):
    message = EmailMessage()
    message["Subject"], message["Date"] = subject, date
    message.set_content(body, subtype=subtype)
    return message


def read_fields(message):
    (row,) = read_rows(Path("a.eml"), content=bytes(message))
    return row.fields


FORWARDS = {
    "Apple Mail": "FYI\n\n" + quote_text(f"Begin forwarded message:\n\n{APPLE_HEADER}\n{ANNOUNCEMENT}"),
    "iOS Mail": "FYI\n\nBegin forwarded message:\n\n" + quote_text(f"{APPLE_HEADER}\n{ANNOUNCEMENT}"),
    "Apple Mail HTML": '<p>FYI</p><blockquote type="cite"><div>Begin forwarded message:</div><br>'
    f"{convert_to_html(APPLE_HEADER)}<div>{ANNOUNCEMENT}</div></blockquote>",
    "Gmail": "FYI\n-- \nAna, Room 99\n\n---------- Forwarded message ---------\nFrom: Club\n"
    f"Date: Tue, Mar 2, 2027 at 9:05 AM\nSubject: Taco night\n\n{ANNOUNCEMENT}\n\n"
    "On Monday Bo wrote:\n> Soup?",
    "Outlook": f"FYI\n\n{'_' * 32}\n{OUTLOOK_HEADER}\n{ANNOUNCEMENT}",
}


@pytest.mark.parametrize("client", FORWARDS)
def test_read_message_keeps_forwarded_body_and_its_date(client):
    subtype = "html" if client.endswith("HTML") else "plain"
    fields = read_fields(build_message("Fwd: Taco night", FORWARDS[client], subtype))
    assert fields["text"] == f"Fwd: Taco night\n\nFYI\n\n{ANNOUNCEMENT}"
    assert fields["original_sent_at"] == datetime(2027, 3, 2, 9, 5)


@pytest.mark.parametrize(
    ("subtype", "quoted"),
    [
        ("plain", f"-----Original Message-----\n{OUTLOOK_HEADER}\n{ANNOUNCEMENT}"),
        ("plain", f"{OUTLOOK_HEADER}\n{ANNOUNCEMENT}"),
        ("plain", f"On Tue, Mar 2, 2027 at 9:05 AM Club <club@example.com>\nwrote:\n\n> {ANNOUNCEMENT}"),
        ("html", f'<hr><div id="divRplyFwdMsg">{convert_to_html(OUTLOOK_HEADER)}</div><p>{ANNOUNCEMENT}</p>'),
        ("html", f'<blockquote type="cite">{ANNOUNCEMENT}</blockquote>'),
    ],
)
def test_read_message_removes_original_quoted_in_reply(subtype, quoted):
    assert (
        read_fields(build_message("RE: Hi", f"Thanks!\n\n{quoted}", subtype))["text"] == "RE: Hi\n\nThanks!"
    )


@pytest.mark.parametrize(
    "body", ["From: Chess Club\nTo: All\nDate: March 5", "From: 5pm\nTo: 7pm\nDate: March 5"]
)
def test_read_message_keeps_announcement_that_resembles_header(body):
    assert read_fields(build_message("Hi", f"{body}\nFree tacos"))["text"] == f"Hi\n\n{body}\nFree tacos"


def test_read_message_keeps_date_line_at_start_of_forwarded_body():
    fields = read_fields(build_message("FW: Taco night", f"{OUTLOOK_HEADER}\nDate: March 5\nFree tacos"))
    assert fields["text"] == "FW: Taco night\n\nDate: March 5\nFree tacos"


def test_read_message_keeps_text_after_inline_image_and_skips_attachments():
    message = build_message("Hi", "Look:")
    message.add_attachment(b"\x89PNG", "image", "png", disposition="inline")
    message.add_attachment(ANNOUNCEMENT, disposition="inline")
    message.add_attachment("Meeting minutes", filename="minutes.txt")
    assert read_fields(message)["text"] == f"Hi\n\nLook:\n\n{ANNOUNCEMENT}"


def test_read_message_includes_message_forwarded_as_attachment():
    message = build_message("FYI", "")
    message.add_attachment(build_message("Taco night", ANNOUNCEMENT))
    assert read_fields(message)["text"] == f"FYI\n\nTaco night\n\n{ANNOUNCEMENT}"


def test_read_message_parses_minus_zero_offset_as_utc():
    message = build_message("Hi", "Hello", date="Wed, 03 Mar 2027 01:15:00 -0000")
    assert read_fields(message)["sent_at"] == datetime(2027, 3, 3, 1, 15, tzinfo=UTC)
