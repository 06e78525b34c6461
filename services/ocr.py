"""Text recognition in images, as a job. No image is stored."""

import asyncio
import hashlib
import io
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING

from cachetools import TTLCache

from common.errors import OverloadedError, UnsupportedError, UserError
from common.files.images import check_image_size, is_image
from services.jobs.protocol import ProgressCallback

if TYPE_CHECKING:
    from services.jobs.runner import JobRunner

MAX_PENDING_IMAGES = 10
_CACHE_SIZE, _CACHE_TTL_SECONDS = 256, 600  # Edits and retries of a message reuse its text.


@dataclass(frozen=True)
class OcrRequest:
    """The input of `run_ocr_job`."""

    image: bytes


@cache
def is_ocr_installed() -> bool:
    """Return whether the `ocr` extra is installed."""
    return find_spec("rapidocr") is not None


def extract_image_text(image: bytes) -> str:
    """Return the text in `image`, in this process. Raises `UserError` for an invalid image."""
    _check_request(image)
    from models.ocr import extract_text  # start-up boundary: the optional extra

    return extract_text(image)


def run_ocr_job(request: OcrRequest, report_progress: ProgressCallback) -> str:
    """Call `extract_image_text` in a process whose memory is released when it ends."""
    return extract_image_text(request.image)


class OcrService:
    """Runs one recognition job at a time, which bounds memory and leaves a job slot for other work."""

    def __init__(self, jobs: JobRunner) -> None:
        self._jobs, self._lock, self._pending_count = jobs, asyncio.Lock(), 0
        self._texts = TTLCache[bytes, str](_CACHE_SIZE, _CACHE_TTL_SECONDS)

    async def extract_text(self, image: bytes) -> str:
        """Return the text in `image`. Raises `OverloadedError` above `MAX_PENDING_IMAGES`."""
        _check_request(image)
        digest = hashlib.sha256(image).digest()
        if (text := self._texts.get(digest)) is not None:
            return text
        if self._pending_count >= MAX_PENDING_IMAGES:
            raise OverloadedError
        self._pending_count += 1
        try:
            async with self._lock:
                if (
                    text := self._texts.get(digest)
                ) is None:  # A cross-post may have been ahead in the queue.
                    text = await self._jobs.run_job(run_ocr_job, OcrRequest(image), _discard_progress)
                    self._texts[digest] = text
                return text
        finally:
            self._pending_count -= 1


def _check_request(image: bytes) -> None:
    if not is_ocr_installed():
        raise UnsupportedError('Reading images requires the ocr extra. Install it with: pip install ".[ocr]"')
    check_image_size(len(image))
    if not is_image(io.BytesIO(image)):
        raise UserError("The file is not a PNG, JPEG, WebP or GIF image.")


async def _discard_progress(fraction: float, step: str) -> None:
    pass
