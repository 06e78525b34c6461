import pytest
from PIL import Image

from common.errors import UserError
from tests.support.posters import SINGLE_EVENT, TWO_COLUMNS, encode_png, render_poster, simulate_photo

ocr = pytest.importorskip("models.ocr", reason="requires the ocr extra")


def test_extract_text_separates_columns_in_tilted_photo():
    assert ocr.extract_text(simulate_photo(render_poster(TWO_COLUMNS))) == (
        "WELCOME WEEK\n\nFree tacos\nMarch 8 at 5pm\nRoom 12\n\nFree bagels\nMarch 9 at 9am\nElm Hall"
    )


def test_extract_text_returns_empty_text_for_blank_narrow_image():
    assert ocr.extract_text(encode_png(Image.new("LA", (1, 5000)))) == ""


def test_extract_text_rejects_image_above_pixel_limit():
    with pytest.raises(UserError, match="the limit is 52,000,000 pixels"):
        ocr.extract_text(encode_png(Image.new("1", (8000, 7000))))


def test_extract_text_rejects_truncated_image():
    with pytest.raises(UserError, match="damaged"):
        ocr.extract_text(encode_png(render_poster(SINGLE_EVENT))[:2000])
