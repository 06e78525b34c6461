"""Signatures and limits of the image formats that text recognition accepts."""

import re
from typing import IO

from common.errors import UserError

MAX_IMAGE_BYTES = 12 << 20
MAX_IMAGE_PIXELS = 52_000_000  # admits a 50-megapixel phone photo
IMAGE_CONTENT_TYPES = ("image/png", "image/jpeg", "image/webp", "image/gif")

_SIGNATURE = re.compile(rb"\x89PNG\r\n\x1a\n|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP", re.DOTALL)


def is_image(file: IO[bytes]) -> bool:
    """Return whether `file` starts with the signature of a supported format, and rewind it."""
    prefix = file.read(12)
    file.seek(0)
    return bool(_SIGNATURE.match(prefix))


def check_image_size(size_bytes: int) -> None:
    """Raise `UserError` if `size_bytes` exceeds `MAX_IMAGE_BYTES`."""
    if size_bytes > MAX_IMAGE_BYTES:
        raise UserError(f"The image is too large: the limit is {MAX_IMAGE_BYTES >> 20} MB.")
