"""Scans, photographs and screenshots, read by text recognition. Each frame of a TIFF file is a page."""

import io
import math

from PIL import Image, ImageOps

from search.core.blocks import Parsed
from search.messages import Problem
from search.messages import gettext_noop as _
from search.parsers import limits, ocr
from search.parsers.layout import page_blocks
from search.parsers.layout.margins import drop_running_text
from search.parsers.titles import choose_title
from search.parsers.unread import unread_pictures


def parse(data: bytes) -> Parsed:
    return read_image(open_image(data))


def open_image(data: bytes) -> Image.Image:
    Image.MAX_IMAGE_PIXELS = None  # checked for every frame, before it is decoded
    return Image.open(io.BytesIO(data), formats=["BMP", "GIF", "JPEG", "PNG", "TIFF", "WEBP"])


def read_image(image: Image.Image) -> Parsed:
    count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
    ocr.admit(count)
    readings = []
    for frame in range(count):
        image.seek(frame)
        if image.width * image.height > limits.MAX_PIXELS:
            raise Problem(
                _("The image has more than the limit of %(limit)s million pixels. Save it at a smaller size."),
                limit=limits.MAX_PIXELS // 10**6,
            )
        readings.append(ocr.read(_on_paper(image), frame + 1))
    pages = [reading.page for reading in readings]
    illegible = [reading.page.number for reading in readings if not reading.is_complete]
    drop_running_text(pages)
    blocks = page_blocks(pages)
    if illegible and not blocks:
        raise ocr.illegible()
    return Parsed(blocks, choose_title("", blocks), unread=tuple(unread_pictures(illegible)))


def _on_paper(image: Image.Image) -> Image.Image:
    """Upright, opaque, in eight bits, and no larger than the engine needs."""
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I;16"):
        image = image.convert("I").point(lambda value: value / 257)
    scale = min(1, ocr.SIDE / math.sqrt(image.width * image.height), ocr.LONGEST_SIDE / max(image.size))
    image = image.convert("RGBA").resize((math.ceil(image.width * scale), math.ceil(image.height * scale)))
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
