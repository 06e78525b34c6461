"""Adds the text of a message's images to the message, so that a poster is analyzed like any announcement."""

import logging
from dataclasses import replace

from common.errors import TransientError, UserError
from common.files.images import IMAGE_CONTENT_TYPES, MAX_IMAGE_BYTES
from handlers.core.context import Context
from handlers.core.messages import Attachment, Message, Upload
from services.ocr import is_ocr_installed

log = logging.getLogger(__name__)

MAX_IMAGES_PER_MESSAGE = 3


def list_images(message: Message) -> list[Attachment]:
    """Return the attachments to recognize: none without the `ocr` extra."""
    images = [
        attachment
        for attachment in message.attachments
        if attachment.content_type in IMAGE_CONTENT_TYPES and attachment.size_bytes <= MAX_IMAGE_BYTES
    ]
    return images[:MAX_IMAGES_PER_MESSAGE] if images and is_ocr_installed() else []


async def add_poster_text(context: Context, message: Message) -> Message:
    """Return `message` with its images' text before its own. An invalid image is skipped.

    Raises `TransientError` if a download or the job can be retried.
    """
    texts = []
    for attachment in list_images(message):
        try:
            texts.append(await context.services.ocr.extract_text(await attachment.download()))
        except TransientError:
            raise
        except UserError as error:
            log.info("Skipped an image of message %s: %s", message.id, error)
    return replace(message, text="\n\n".join(filter(None, [*texts, message.text]))) if texts else message


async def read_poster(context: Context, upload: Upload) -> str:
    """Return the text in `upload`. Raises `UserError` if it is not a valid image or has no text."""
    if not (text := await context.services.ocr.extract_text(upload.content)):
        raise UserError("No text was recognized in the image.")
    return text
