"""Renders posters, and simulates photos of them."""

import io

import numpy as np
from PIL import ExifTags, Image, ImageDraw, ImageFilter, ImageFont

# Each line is (x, y, font size, text), centered on x, on a page 900 pixels wide.
SINGLE_EVENT = [
    (450, 90, 64, "GAMES NIGHT"),
    (450, 210, 90, "FREE PIZZA"),
    (450, 330, 40, "Tomorrow at 6:30 PM"),
    (450, 400, 40, "Maple Hall 204"),
]
TWO_COLUMNS = [
    (450, 80, 64, "WELCOME WEEK"),
    *(
        (230, 200 + 60 * row, 36, text)
        for row, text in enumerate(["Free tacos", "March 8 at 5pm", "Room 12"])
    ),
    *(
        (670, 200 + 60 * row, 36, text)
        for row, text in enumerate(["Free bagels", "March 9 at 9am", "Elm Hall"])
    ),
]


def render_poster(lines, height=480):
    poster = Image.new("RGB", (900, height), "#fdf3d8")
    for x, y, size, text in lines:
        ImageDraw.Draw(poster).text((x, y), text, "#402020", ImageFont.load_default(size), "mm")
    return poster


def encode_png(image):
    output = io.BytesIO()
    image.save(output, "PNG")
    return output.getvalue()


def simulate_photo(poster, degrees=6):
    """Return a tilted, blurred and noisy JPEG, stored sideways with an EXIF orientation as phones do."""
    photo = poster.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="#6b5b4b")
    pixels = np.asarray(photo.filter(ImageFilter.GaussianBlur(1)), float)
    pixels = pixels * np.linspace(0.6, 1, photo.width)[:, None] + np.random.default_rng(0).normal(
        0, 6, pixels.shape
    )
    photo = Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).rotate(90, expand=True)
    exif, output = Image.Exif(), io.BytesIO()
    exif[ExifTags.Base.Orientation] = 6
    photo.save(output, "JPEG", quality=60, exif=exif)
    return output.getvalue()
