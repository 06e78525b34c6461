import pytest

from common.errors import TransientError
from common.files.images import MAX_IMAGE_BYTES
from handlers.core.messages import Attachment, Upload
from services.ocr import is_ocr_installed
from tests.support.chat import get_card_text
from tests.support.posters import SINGLE_EVENT, encode_png, render_poster

pytestmark = pytest.mark.skipif(not is_ocr_installed(), reason="requires the ocr extra")


def make_attachment(content, content_type="image/png", size_bytes=1000):
    async def download_content():
        if isinstance(content, BaseException):
            raise content
        return content

    return Attachment("poster", content_type, size_bytes, download_content)


async def test_message_menu_and_food_check_read_image(board):
    poster = encode_png(render_poster(SINGLE_EVENT))  # Its text is cached, so only one job runs.
    message = board.add_message("", attachments=[make_attachment(poster)])
    menu_card = await board.run_command("message.analyse", text="", message_id=message.id)
    assert "Maple Hall 204" in get_card_text(menu_card)
    caption = "Free pizza tomorrow at 6:30pm!"
    card = await board.run_command("food check", text=caption, image=Upload("poster.png", poster))
    await board.click_control(card, "Add to the board")
    assert await board.list_events() == ["Thu 04 18:30 Maple Hall 204"]


async def test_listener_skips_invalid_oversized_and_non_image_attachments(board):
    unexpected_download = AssertionError("must not be downloaded")
    attachments = [
        make_attachment(b"not an image"),
        make_attachment(unexpected_download, "application/pdf"),
        make_attachment(unexpected_download, size_bytes=MAX_IMAGE_BYTES + 1),
    ]
    await board.post_message("Free pizza tomorrow at 5pm in Room 4", attachments=attachments)
    assert await board.list_events() == ["Thu 04 17:00 Room 4"]


async def test_listener_propagates_transient_download_error_for_retry(board):
    with pytest.raises(TransientError):
        await board.post_message("", attachments=[make_attachment(TransientError("Unavailable."))])


async def test_food_check_names_extra_if_it_is_not_installed(board, monkeypatch):
    monkeypatch.setattr("services.ocr.is_ocr_installed", lambda: False)
    card = await board.run_command("food check", image=Upload("poster.png", b"\xff\xd8\xff"))
    assert "requires the ocr extra" in get_card_text(card)
