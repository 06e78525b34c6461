"""Text recognition in images, with the models in the rapidocr package. Requires the `ocr` extra."""

import io
import warnings
from functools import cache
from pathlib import Path

import rapidocr
from PIL import Image, ImageOps

from common.errors import UserError
from common.files.images import MAX_IMAGE_PIXELS
from nlp.text.reading_order import TextBox, format_in_reading_order

MAX_SIDE_PIXELS = 1280  # A larger image is scaled down; detection time and memory grow with the area.
MIN_SIDE_PIXELS = 64  # A narrower image is padded, because rapidocr would scale up both sides.
MAX_TEXT_BOXES = 300
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF")


def extract_text(content: bytes) -> str:
    """Return the text in an image file, in reading order. Raises `UserError` for an invalid image."""
    return format_in_reading_order(detect_text_boxes(content))


def detect_text_boxes(content: bytes) -> list[TextBox]:
    """Return each line of text in an image file, in the recognizer's order."""
    result = _load_engine()(_decode_image(content))
    if not getattr(result, "txts", None):  # The result's type depends on the stage that found nothing.
        return []
    return [
        TextBox(text, [complex(x, y) for x, y in corners])
        for text, corners in zip(result.txts, result.boxes, strict=True)
        if text.strip() not in ("", "O", "o", "0")  # A round decoration is read as one of these.
    ]


def _decode_image(content: bytes) -> Image.Image:
    """Return the image upright, opaque, and with sides from `MIN_SIDE_PIXELS` to `MAX_SIDE_PIXELS`."""
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(content), formats=_FORMATS) as file,
        ):
            if file.width * file.height > MAX_IMAGE_PIXELS:
                raise Image.DecompressionBombError
            file.draft("RGB", (MAX_SIDE_PIXELS, MAX_SIDE_PIXELS))  # JPEG decodes at a reduced scale.
            has_true_color = file.mode in ("RGB", "RGBA")  # These are scaled without a full-size copy.
            image = file if has_true_color else file.convert("RGBA")
            image.thumbnail((MAX_SIDE_PIXELS, MAX_SIDE_PIXELS))
            image = ImageOps.exif_transpose(image).convert("RGBA")
    except Image.DecompressionBombError:
        raise UserError(f"The image is too large: the limit is {MAX_IMAGE_PIXELS:,} pixels.") from None
    except (OSError, ValueError, SyntaxError) as error:
        raise UserError("The image is damaged or truncated.") from error
    # Gray contrasts with both dark and light text on a transparent background.
    background = Image.new(
        "RGB", (max(image.width, MIN_SIDE_PIXELS), max(image.height, MIN_SIDE_PIXELS)), "gray"
    )
    background.paste(image, (0, 0), image)
    return background


@cache
def _load_engine() -> rapidocr.RapidOCR:
    # With explicit paths, rapidocr never attempts a download.
    model_directory = Path(rapidocr.__file__).parent / "models"
    return rapidocr.RapidOCR(
        params={
            "Global.log_level": "critical",
            "Global.use_cls": False,
            "Det.model_path": str(next(model_directory.glob("*_det_*.onnx"))),
            "Det.limit_type": "max",  # The default enlarges the shorter side, without bound on the longer.
            "Det.limit_side_len": MAX_SIDE_PIXELS,
            "Det.max_candidates": MAX_TEXT_BOXES,
            "Rec.model_path": str(next(model_directory.glob("*_rec_*.onnx"))),
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            "EngineConfig.onnxruntime.inter_op_num_threads": 1,
        }
    )
